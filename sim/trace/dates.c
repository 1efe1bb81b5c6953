#include "sim/trace/dates.h"

#include "support/memory.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { DAY_S = 86400, UNIX_EPOCH_DAY = 719163, MONTH_LETTERS = 3 };

#define GAP "[-/., ]"
#define MONTH "((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))[a-z]*+" GAP "*+"
#define YEAR "(\\d{4}|\\d\\d)(?!\\d)"
#define NUMBER "(\\d{1,9}+)"
#define SIXTY "(0*(?:60|[0-5]?\\d))(?!\\d)"
#define FRACTION "(?:[.,](\\d{1,9}+)\\d*+)?"

/* The alternatives of a (?| share their groups. A mark tells the order of a day's three parts. */
enum { SEPARATOR = 1, PARTS, CLOCK = PARTS + 3, MERIDIEM = CLOCK + 4, ZONE };
static const char date_pattern[] =
    /* Most cells are plain numbers, which this refuses at once. */
    "^(?=\\d{0,4}+\\D|19|20)"
    "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+" GAP "*+)?(?=\\d*+(" GAP ")?)(?|"
    /* The years are few, so that few numbers pass for dates. */
    "^(19[7-9]\\d|20\\d\\d)(\\d\\d)(\\d\\d)-?(*:ymd)"
    "|(\\d{4})" GAP "++" NUMBER "\\1" NUMBER "(*:ymd)"
    /* Nobody who writes the month first writes points. */
    "|(\\d\\d?)\\." GAP "*+" NUMBER "\\." YEAR "(*:dmy)"
    "|(\\d\\d?)" GAP "++" NUMBER "\\1" YEAR "(*:??y)"
    "|(\\d\\d?)" GAP "++" MONTH YEAR "(*:dmy)"
    "|(\\d{4})" GAP "++" MONTH NUMBER "(*:ymd)"
    "|" MONTH "(\\d\\d?)" GAP "++" YEAR "(*:mdy)"
    "|" MONTH "(\\d{4})" GAP "++" NUMBER "(*:myd)"
    ")[t_, ]*+(?:"
    "(?|(2[0-4]|[01]?\\d):" SIXTY "(?::" SIXTY
    ")?|(2[0-4]|[01]\\d)([0-5]\\d)(60|[0-5]\\d)?)" FRACTION
    " *+(?:\u202f)?([ap]m)? *+(?:z|utc|gmt)?"
    "(?:([-+])(?|(2[0-4]|[01]\\d)([0-5]\\d)|(2[0-4]|[01]?\\d)(?::([0-5]\\d))?))?"
    ")?\\z";

enum { DAYS = 1, LENGTH_CLOCK };
static const char length_pattern[] =
    "^(?:" NUMBER "(?:-| days?+)[, ]*+)?" NUMBER ":" SIXTY "(?::" SIXTY ")?" FRACTION "\\z";

/* A pattern, compiled at its first use, and its last match. */
struct matcher {
    pcre2_code *code;
    pcre2_match_data *data;
    const char *text;
    const PCRE2_SIZE *offsets;
};

static bool matches(struct matcher *matcher, const char *pattern, const char *text)
{
    if (!matcher->code) {
        matcher->code = checked(pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                              PCRE2_CASELESS, &(int){0}, &(PCRE2_SIZE){0}, NULL));
        pcre2_jit_compile(matcher->code, PCRE2_JIT_COMPLETE);
        matcher->data = checked(pcre2_match_data_create_from_pattern(matcher->code, NULL));
        matcher->offsets = pcre2_get_ovector_pointer(matcher->data);
    }
    matcher->text = text;
    return pcre2_match(matcher->code, (PCRE2_SPTR)text, strlen(text), 0, 0, matcher->data, NULL) >
           0;
}

/* 0 for a group that took no part in the match. */
static size_t width(const struct matcher *match, int group)
{
    return match->offsets[2 * group + 1] - match->offsets[2 * group];
}

static const char *text_of(const struct matcher *match, int group)
{
    return width(match, group) > 0 ? match->text + match->offsets[2 * group] : "";
}

static int number(const struct matcher *match, int group)
{
    int value = 0;
    for (size_t i = 0; i < width(match, group); i++)
        value = 10 * value + text_of(match, group)[i] - '0';
    return value;
}

/* From four groups: two or three numbers, and the fraction of the last. */
static void read_clock(const struct matcher *match, int group, double parts[3])
{
    for (int i = 0; i < 3; i++)
        parts[i] = number(match, group + i);
    if (width(match, group + 3) > 0)
        parts[width(match, group + 2) > 0 ? 2 : 1] +=
            number(match, group + 3) / pow(10, (double)width(match, group + 3));
}

static int month_number(const struct matcher *match, int group)
{
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    const char *text = text_of(match, group);
    for (int i = 0; !g_ascii_isdigit(*text); i++)
        if (strncasecmp(text, names + MONTH_LETTERS * i, MONTH_LETTERS) == 0)
            return i + 1;
    return number(match, group);
}

/* NaN if there is no such day. A year of two digits is from 1969 to 2068, as in POSIX. */
static double midnight_s(const struct matcher *match, const char *order)
{
    int year_group = PARTS + (int)(strchr(order, 'y') - order);
    int year = number(match, year_group);
    if (width(match, year_group) == 2)
        year += year < 69 ? 2000 : 1900;
    int month = month_number(match, PARTS + (int)(strchr(order, 'm') - order));
    int day = number(match, PARTS + (int)(strchr(order, 'd') - order));
    if (day > 31 || !g_date_valid_dmy((GDateDay)day, month, (GDateYear)year))
        return NAN;
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, month, (GDateYear)year);
    return ((double)g_date_get_julian(&date) - UNIX_EPOCH_DAY) * DAY_S;
}

static double since_utc_midnight_s(const struct matcher *match)
{
    double parts[3];
    read_clock(match, CLOCK, parts);
    if (width(match, MERIDIEM) > 0)
        parts[0] = fmod(parts[0], 12) + 12 * (g_ascii_tolower(*text_of(match, MERIDIEM)) == 'p');
    double ahead_s = 3600.0 * number(match, ZONE + 1) + 60.0 * number(match, ZONE + 2);
    return 3600 * parts[0] + 60 * parts[1] + parts[2] -
           (*text_of(match, ZONE) == '-' ? -ahead_s : ahead_s);
}

bool date_read(const char *text, struct date *out)
{
    static struct matcher match;
    if (!matches(&match, date_pattern, text))
        return false;
    const char *order = (const char *)pcre2_get_mark(match.data);
    double time_s = since_utc_midnight_s(&match);
    out->needs_order = *order == '?';
    out->is_numeral = strspn(text, "0123456789") >= 8 && !text[strspn(text, "0123456789.,")];
    out->time_s[MONTH_FIRST] = midnight_s(&match, out->needs_order ? "mdy" : order) + time_s;
    out->time_s[DAY_FIRST] =
        out->needs_order ? midnight_s(&match, "dmy") + time_s : out->time_s[MONTH_FIRST];
    return !(isnan(out->time_s[MONTH_FIRST]) && isnan(out->time_s[DAY_FIRST]));
}

bool clock_read(const char *text, bool is_slurm, double *out)
{
    static struct matcher match;
    if (!matches(&match, length_pattern, text))
        return false;
    bool starts_with_hours = width(&match, DAYS) > 0 || width(&match, LENGTH_CLOCK + 2) > 0;
    if (!starts_with_hours && !is_slurm)
        return false;
    double parts[3];
    read_clock(&match, LENGTH_CLOCK, parts);
    double days_s = (double)number(&match, DAYS) * DAY_S;
    *out = starts_with_hours ? days_s + 3600 * parts[0] + 60 * parts[1] + parts[2]
                             : 60 * parts[0] + parts[1];
    return true;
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
