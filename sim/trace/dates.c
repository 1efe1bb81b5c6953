/* strptime reads each format, but not fractions of a second, Sept or GMT+1, and it takes 3 for a
 * year. So the choice among formats is made here. */
#include "sim/trace/dates.h"

#include "support/memory.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"

enum { DAY_S = 86400, UNIX_EPOCH_DAY = 719163, MAX_DATE_BYTES = 64 };

/* A pair has the month first, then the day first. Nobody who writes the month first writes
 * points. */
static const char *const day_formats[][ORDER_UNKNOWN] = {
    {"%Y-%m-%d"}, {"%m/%d/%Y", "%d/%m/%Y"},
    {"%Y/%m/%d"}, {"%m-%d-%Y", "%d-%m-%Y"},
    {"%d.%m.%Y"}, {"%Y.%m.%d"},
    {"%d %b %Y"}, {"%d-%b-%Y"},
    {"%d/%b/%Y"}, {"%d. %b %Y"},
    {"%b %d %Y"}, {"%b-%d-%Y"},
    {"%b %d,%Y"}, {"%b/%d/%Y"},
    {"%Y %b %d"}, {"%Y-%b-%d"},
    {"%Y%m%d"},
};
static const char *const clock_formats[] = {"%H:%M:%S", "%H:%M", "%H%M%S", "%H%M"};

/* strptime knows Sep, but not Sept or Sep., nor the commas and narrow spaces between the parts. */
static bool tidy(const char *text, char out[MAX_DATE_BYTES])
{
    size_t used = 0;
    for (int letters = 0; *text && used < MAX_DATE_BYTES - 1; text = g_utf8_next_char(text)) {
        bool is_extra = letters >= 3 && (g_ascii_isalpha(*text) || *text == '.');
        bool is_gap = *text & 0x80 ? g_unichar_isspace(g_utf8_get_char_validated(text, -1))
                                   : *text == ',' && !g_ascii_isdigit(text[1]);
        if (*text & 0x80 && !is_gap)
            return false;
        letters = g_ascii_isalpha(*text) ? letters + 1 : 0;
        if (!is_extra)
            out[used++] = (char)(is_gap ? ' ' : *text);
    }
    out[used] = '\0';
    return !*text;
}

/* The part of one that follows a point or a comma, if any does. */
static double take_fraction(const char **text)
{
    if ((**text != '.' && **text != ',') || !g_ascii_isdigit((*text)[1]))
        return 0;
    const char *digits = *text + 1;
    *text = digits + strspn(digits, DIGITS);
    double fraction = 0;
    for (const char *digit = *text; digit-- > digits;)
        fraction = (fraction + *digit - '0') / 10;
    return fraction;
}

/* How far the zone is ahead of UTC. NaN if the text is no zone. */
static double zone_s(const char *text)
{
    text += strspn(text, " ");
    text += strncasecmp(text, "utc", 3) == 0 || strncasecmp(text, "gmt", 3) == 0 ? 3 : 0;
    if (!*text || strcasecmp(text, "z") == 0)
        return 0;
    struct tm zone = {0};
    const char *rest = *text == '+' || *text == '-' ? strptime(text + 1, "%H", &zone) : NULL;
    if (rest && *rest)
        rest = strptime(rest + (*rest == ':'), "%M", &zone);
    double ahead_s = 3600.0 * zone.tm_hour + 60.0 * zone.tm_min;
    return !rest || *rest ? NAN : *text == '-' ? -ahead_s : ahead_s;
}

/* From the day's midnight in UTC. NaN if the text is no time of day. */
static double time_of_day_s(const char *text)
{
    text += strspn(text, "Tt_-, ");
    if (!*text)
        return 0;
    size_t digits = strspn(text, DIGITS);
    bool ends_day = strncmp(text, "24:00", 5) == 0;
    bool has_seconds = digits == 6 || (digits <= 2 && strspn(text, DIGITS ":") > digits + 3);
    struct tm clock = {.tm_hour = 24};
    const char *format = clock_formats[2 * (digits == 4 || digits == 6) + !has_seconds];
    text = ends_day ? strptime(text + 2, format + 2, &clock) : strptime(text, format, &clock);
    if (!text)
        return NAN;
    double fraction_s = take_fraction(&text) * (has_seconds ? 1 : 60);
    text += strspn(text, " ");
    if (*text && strchr("AaPp", *text) && g_ascii_tolower(text[1]) == 'm') {
        clock.tm_hour = clock.tm_hour % 12 + 12 * (g_ascii_tolower(*text) == 'p');
        text += 2;
    }
    return 3600.0 * clock.tm_hour + 60.0 * clock.tm_min + clock.tm_sec + fraction_s - zone_s(text);
}

/* NaN unless the text is a date in that format. %Y also takes two digits at the end, which mean
 * 1969 to 2068 as in POSIX. Compact dates have few years, so that few numbers pass for them. */
static double read_as(const char *text, const char *format)
{
    struct tm day = {0};
    const char *rest = strptime(text, format, &day);
    if (!rest)
        return NAN;
    int year = day.tm_year + 1900;
    if (format[1] != 'Y' && g_ascii_isdigit(rest[-2]) && !g_ascii_isdigit(rest[-3]))
        year += year < 69 ? 2000 : 1900;
    bool is_whole = format[2] == '%' ? rest - text == 8 && year >= 1970 && year < 2100
                                     : year >= 1000 && !g_ascii_isdigit(*rest);
    if (!is_whole || !g_date_valid_dmy((GDateDay)day.tm_mday, day.tm_mon + 1, (GDateYear)year))
        return NAN;
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day.tm_mday, day.tm_mon + 1, (GDateYear)year);
    return ((double)g_date_get_julian(&date) - UNIX_EPOCH_DAY) * DAY_S + time_of_day_s(rest);
}

bool date_read(const char *text, struct date *out)
{
    size_t digits = strspn(text, DIGITS);
    const char *after_number = text + digits;
    take_fraction(&after_number);
    out->is_numeral = !*after_number;
    /* Most cells are plain numbers, which this refuses at once. */
    char tidied[MAX_DATE_BYTES];
    if ((out->is_numeral && digits != 8 && digits < 12) || !tidy(text, tidied))
        return false;
    text = digits > 0 ? NULL : strptime(tidied, "%a ", &(struct tm){0});
    text = text ? text : tidied;
    for (size_t i = 0; i < LENGTH(day_formats); i++) {
        const char *const *formats = day_formats[i];
        out->needs_order = formats[DAY_FIRST];
        out->time_s[DAY_FIRST] = out->time_s[MONTH_FIRST] = read_as(text, formats[MONTH_FIRST]);
        if (out->needs_order)
            out->time_s[DAY_FIRST] = read_as(text, formats[DAY_FIRST]);
        if (!isnan(out->time_s[MONTH_FIRST]) || !isnan(out->time_s[DAY_FIRST]))
            return true;
    }
    return false;
}

bool clock_read(const char *text, bool is_slurm, double *out)
{
    char *rest = (char *)text;
    double first = g_ascii_isdigit(*text) ? (double)strtoull(text, &rest, 10) : NAN;
    bool has_days = *rest == '-' || strncasecmp(rest, " day", 4) == 0;
    double days_s = has_days ? first * DAY_S : 0;
    if (has_days) {
        rest += *rest == '-' ? 1 : 4 + strspn(rest + 4, "s, ");
        first = g_ascii_isdigit(*rest) ? (double)strtoull(rest, &rest, 10) : NAN;
    }
    struct tm clock = {0};
    bool has_three = *rest && strchr(rest + 1, ':');
    text = strptime(rest, has_three ? ":%M:%S" : ":%M", &clock);
    if (!text || isnan(days_s + first) || !(has_three || has_days || is_slurm))
        return false;
    double length = 60 * first + clock.tm_min;
    double fraction = take_fraction(&text);
    if (!*text)
        *out = days_s + (has_three ? 60 * length + clock.tm_sec + fraction
                                   : (length + fraction) * (has_days ? 60 : 1));
    return !*text;
}

double time_unit_named(const char *name)
{
    static const struct {
        double seconds;
        const char *names[6];
    } units[] = {
        {1e-9, {"ns", "nanosecond", "nanoseconds"}},
        {1e-6, {"us", "µs", "microsecond", "microseconds"}},
        {1e-3, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
        {1, {"s", "sec", "secs", "second", "seconds"}},
        {60, {"m", "min", "mins", "minute", "minutes"}},
        {3600, {"h", "hr", "hrs", "hour", "hours"}},
        {DAY_S, {"d", "day", "days"}},
    };
    for (size_t i = 0; i < LENGTH(units); i++)
        for (const char *const *known = units[i].names; *known; known++)
            if (strcasecmp(*known, name) == 0)
                return units[i].seconds;
    return 0;
}
