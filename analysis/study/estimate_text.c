#include "analysis/study/estimate_text.h"

#include <math.h>

/* Two digits are enough for an error. */
static double round_margin(double margin)
{
    double step = pow(10, floor(log10(margin)) - 1);
    return round(margin / step) * step;
}

static struct short_text show_margin(enum metric_unit unit, double margin)
{
    if (unit == METRIC_CHIP_SECONDS)
        return show_metric(METRIC_NUMBER, round_margin(margin / 3600));
    if (unit == METRIC_FRACTION)
        return show_format("%.2g", fmin(100 * margin, 99));
    if (unit != METRIC_SECONDS || margin < 60)
        return show_metric(unit, round_margin(margin));
    if (margin < 3600)
        return show_format("%.2g min", margin / 60);
    return margin < 2 * 86400 ? show_format("%.2g h", margin / 3600)
                              : show_format("%g d", round_margin(margin / 86400));
}

struct short_text show_with_margin(struct short_text mean, enum metric_unit unit,
                                   struct estimate estimate)
{
    double margin = half_width(estimate);
    if (isnan(margin) || margin <= METRIC_ROUNDING * fabs(estimate.mean))
        return mean;
    return show_format("%s ± %s", mean.text, show_margin(unit, margin).text);
}

struct short_text show_estimate(enum metric_unit unit, struct estimate estimate)
{
    return show_with_margin(show_metric(unit, estimate.mean), unit, estimate);
}

struct short_text show_change(enum metric_unit unit, struct estimate change)
{
    /* Differences that cancel leave only their rounding. */
    if (fabs(change.mean) < METRIC_ROUNDING * half_width(change))
        change.mean = 0;
    struct short_text size = unit == METRIC_FRACTION && !isnan(change.mean)
                                 ? show_format("%.3g pt", 100 * change.mean)
                                 : show_metric(unit, change.mean);
    return show_with_margin(show_format("%s%s", change.mean > 0 ? "+" : "", size.text), unit,
                            change);
}

struct short_text show_chance(struct estimate chance)
{
    if (chance.count == 0 || chance.low == chance.high)
        return show_share(chance.mean);
    return show_format("%s (%s to %s)", show_share(chance.mean).text, show_share(chance.low).text,
                       show_share(chance.high).text);
}
