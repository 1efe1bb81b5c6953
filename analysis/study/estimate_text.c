#include "analysis/study/estimate_text.h"

#include <math.h>

/* Two digits are enough for an error. */
static double round_margin(double margin)
{
    double unit = pow(10, floor(log10(margin)) - 1);
    return round(margin / unit) * unit;
}

static struct short_text show_margin(const struct figure *figure, double margin)
{
    if (figure->kind == FIGURE_CHIP_TIME) {
        struct figure plain = {.kind = FIGURE_NUMBER};
        return figure_show(&plain, round_margin(margin / 3600));
    }
    if (figure->kind == FIGURE_FRACTION)
        return show_format("%.2g", fmin(100 * margin, 99));
    if (figure->kind == FIGURE_NUMBER || margin < 60)
        return figure_show(figure, round_margin(margin));
    if (margin < 3600)
        return show_format("%.2g min", margin / 60);
    return margin < 2 * 86400 ? show_format("%.2g h", margin / 3600)
                              : show_format("%g d", round_margin(margin / 86400));
}

struct short_text show_with_margin(struct short_text mean, const struct figure *figure,
                                   struct estimate estimate)
{
    double margin = half_width(estimate);
    if (isnan(margin) || margin <= FIGURE_ROUNDING * fabs(estimate.mean))
        return mean;
    return show_format("%s ± %s", mean.text, show_margin(figure, margin).text);
}

struct short_text show_estimate(const struct figure *figure, struct estimate estimate)
{
    return show_with_margin(figure_show(figure, estimate.mean), figure, estimate);
}

struct short_text show_change(const struct figure *figure, struct estimate change)
{
    /* Differences that cancel leave only their rounding. */
    if (fabs(change.mean) < FIGURE_ROUNDING * half_width(change))
        change.mean = 0;
    struct short_text size = figure->kind == FIGURE_FRACTION && !isnan(change.mean)
                                 ? show_format("%.3g pt", 100 * change.mean)
                                 : figure_show(figure, change.mean);
    return show_with_margin(show_format("%s%s", change.mean > 0 ? "+" : "", size.text), figure,
                            change);
}

struct short_text show_chance(struct estimate chance)
{
    if (chance.count == 0 || chance.low == chance.high)
        return show_share(chance.mean);
    return show_format("%s (%s to %s)", show_share(chance.mean).text, show_share(chance.low).text,
                       show_share(chance.high).text);
}

struct requirement_text show_requirement(const struct expectation *expectation,
                                         struct expectation_text words)
{
    struct requirement_text requirement;
    struct short_text share = show_format(" in %s of runs", show_share(expectation->chance).text);
    snprintf(requirement.text, sizeof requirement.text, "%s%s", words.limits,
             isnan(expectation->chance) ? "" : share.text);
    return requirement;
}
