#include "analysis/results/number_text.h"

#include <math.h>

struct short_text show_share(double fraction)
{
    return show_quantity(fraction, QUANTITY_FRACTION);
}

struct short_text show_part(double fraction)
{
    if (isnan(fraction))
        return show_format("-");
    return fraction > 0 && fraction < 0.0005 ? show_format("<0.1%%")
                                             : show_format("%.1f%%", 100 * fraction);
}

struct short_text show_dollars(double usd)
{
    if (isnan(usd))
        return show_format("-");
    if (usd < 100)
        return show_format(usd < 0.1 ? "$%.3g" : "$%.2f", usd);
    return show_format("$%s", show_count(usd).text);
}

static struct short_text show_plain(double value)
{
    return fabs(value) < 1000 ? show_format("%.4g", value) : show_count(value);
}

struct short_text show_metric(enum metric_unit unit, double value)
{
    if (unit == METRIC_SECONDS || !isfinite(value))
        return show_time(value);
    if (unit == METRIC_FRACTION)
        return show_share(value);
    if (unit == METRIC_WATTS)
        return show_quantity(value, QUANTITY_POWER);
    if (unit == METRIC_CHIP_SECONDS)
        return show_format("%s chip-h", show_plain(value / 3600).text);
    return show_plain(value);
}

struct short_text show_metric_fully(enum metric_unit unit, double value)
{
    const char *symbol = unit == METRIC_CHIP_SECONDS ? " chip-s" : "";
    return show_format("%.10g%s", value, unit == METRIC_SECONDS ? " s" : symbol);
}
