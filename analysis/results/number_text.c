#include "analysis/results/number_text.h"

#include <math.h>

struct short_text show_counted(size_t count, const char *noun)
{
    return show_format("%s %s%s", show_count((double)count).text, noun, count == 1 ? "" : "s");
}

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
