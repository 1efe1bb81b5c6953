/* Numbers for people. */
#include "support/quantity.h"

#include "support/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct short_text show_format(const char *format, ...)
{
    struct short_text shown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shown.text, sizeof shown.text, format, arguments);
    va_end(arguments);
    return shown;
}

/* Three significant digits, or four where that spares an exponent. */
static struct short_text show_digits(double value)
{
    return show_format(value >= 999.5 && value < 9999.5 ? "%.0f" : "%.3g", value);
}

/* Each of the NULL-terminated `prefixes` is `step` times the one before. */
static struct short_text show_scaled(double value, double step, const char *const *prefixes,
                                     const char *unit)
{
    for (; round(value) >= step && prefixes[1]; prefixes++)
        value /= step;
    return show_format("%s %s%s", show_digits(value).text, *prefixes, unit);
}

static struct short_text show_metric(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E", "Z", "Y", NULL};
    return show_scaled(value, 1000, prefixes, unit);
}

static struct short_text show_size(double bytes)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL};
    return show_scaled(bytes, 1024, prefixes, "B");
}

/* A minute or more, in two neighbouring units. */
static struct short_text show_long_time(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"y", 365 * 86400}};

    size_t large = 1;
    double rounded = round(seconds);
    for (; large + 1 < LENGTH(units) && rounded >= units[large + 1].seconds; large++)
        rounded = round(seconds / units[large].seconds) * units[large].seconds;

    double whole = floor(rounded / units[large].seconds);
    double rest = fmod(rounded, units[large].seconds) / units[large - 1].seconds;
    if (rest == 0 || whole >= 100)
        return show_format("%s %s", show_count(rounded / units[large].seconds).text,
                           units[large].name);
    return show_format("%.0f %s %.0f %s", whole, units[large].name, rest, units[large - 1].name);
}

static struct short_text show_duration(double seconds)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", NULL};
    if (seconds == 0)
        return show_format("0 s");
    if (seconds >= 59.95)
        return show_long_time(seconds);
    return show_scaled(seconds * 1e9, 1000, prefixes, "s");
}

/* Nearly all and nearly none never look like all and none. */
static struct short_text show_percent(double fraction)
{
    double percent = 100 * fraction;
    if (percent >= 99.95 && percent < 100 - 1e-9)
        return show_format("%.2f%%", fmin(percent, 99.99));
    if (percent > 0 && percent < 0.001)
        return show_format("<0.001%%");
    return show_format("%s%%", show_digits(percent).text);
}

static struct short_text show_magnitude(double value, enum quantity kind)
{
    switch (kind) {
    case QUANTITY_TIME:
        return show_duration(value);
    case QUANTITY_SIZE:
        return show_size(value);
    case QUANTITY_RATE:
        return show_metric(value, "B/s");
    case QUANTITY_WORK:
        return show_metric(value, "FLOP");
    case QUANTITY_FLOP_RATE:
        return show_metric(value, "FLOP/s");
    case QUANTITY_POWER:
        return show_metric(value, "W");
    case QUANTITY_FRACTION:
        break;
    }
    return show_percent(value);
}

struct short_text show_quantity(double value, enum quantity kind)
{
    if (!isfinite(value))
        return show_format("-");
    return show_format("%s%s", value < 0 ? "-" : "", show_magnitude(fabs(value), kind).text);
}

struct short_text show_time(double seconds)
{
    return show_quantity(seconds, QUANTITY_TIME);
}

struct short_text show_count(double count)
{
    if (!isfinite(count))
        return show_format("-");
    if (fabs(count) >= 1e21)
        return show_format("%.3g", count);

    struct short_text digits = show_format("%.0f", round(fabs(count)));
    struct short_text shown = {0};
    char *out = shown.text;
    if (round(count) < 0)
        *out++ = '-';
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *out++ = ',';
        *out++ = *digit;
    }
    return shown;
}

struct short_text show_counted(size_t count, const char *noun)
{
    return show_format("%s %s%s", show_count((double)count).text, noun, count == 1 ? "" : "s");
}

struct short_text show_shape(const struct podsim_shape *shape)
{
    struct short_text shown = show_format("%d", shape->size[0]);
    for (int axis = 1; axis < shape->axes; axis++)
        shown = show_format("%sx%d", shown.text, shape->size[axis]);
    return shown;
}
