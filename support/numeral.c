#include "support/numeral.h"

#include "support/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { MAX_LENGTH = 64, MAX_EXACT_DIGITS = 15, GROUP = 3 };

/* The text in ASCII, with '_' for a space or an apostrophe. */
struct numeral {
    char text[MAX_LENGTH + 1];
};

static char plain_character(gunichar code)
{
    if (code == ' ' || code == '\'' || code == 0xa0 || code == 0x2009 || code == 0x202f)
        return '_';
    if (code == 0x2212) /* minus sign */
        return '-';
    if (code >= 0xff01 && code <= 0xff5e) /* full-width forms */
        return (char)(code - 0xff01 + '!');
    return (char)(code < 0x80 && code != '_' ? code : '?');
}

static bool make_plain(const char *text, struct numeral *out)
{
    *out = (struct numeral){0};
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    for (size_t used = 0; *text && used < MAX_LENGTH; text = g_utf8_next_char(text))
        out->text[used++] = plain_character(g_utf8_get_char(text));
    return !*text;
}

/* Drops the separators from a whole part such as 12,345,678. False if they part no thousands. */
static bool drop_separators(char *digits, char decimal_mark)
{
    size_t leading = strspn(digits, DIGITS);
    char *next = digits + leading;
    char separator = *next;
    if (!separator || separator == decimal_mark || !strchr(".,_", separator))
        return true;
    if (leading == 0 || leading > GROUP || *digits == '0')
        return false;
    for (; *next == separator; next += GROUP) {
        if (strspn(next + 1, DIGITS) != GROUP)
            return false;
        memmove(next, next + 1, strlen(next));
    }
    return true;
}

static bool read_with(struct numeral numeral, char decimal_mark, double *out)
{
    char *digits = numeral.text + (*numeral.text == '-' || *numeral.text == '+');
    if (!drop_separators(digits, decimal_mark))
        return false;
    char *mark = digits + strspn(digits, DIGITS);
    if (*mark == decimal_mark)
        *mark = '.';
    else if (*mark == '.')
        return false;
    return parse_number(numeral.text, out, NULL);
}

/* The usual case, many times faster than strtod, and as exact: both parts fit a double. */
static bool read_short(const char *text, double *out)
{
    const char *next = text + (*text == '-');
    double digits = 0;
    double scale = 1;
    int count = 0;
    for (; *next >= '0' && *next <= '9'; next++, count++)
        digits = 10 * digits + (*next - '0');
    if (*next == '.')
        for (next++; *next >= '0' && *next <= '9'; next++, count++) {
            digits = 10 * digits + (*next - '0');
            scale *= 10;
        }
    if (*next || count == 0 || count > MAX_EXACT_DIGITS)
        return false;
    *out = (*text == '-' ? -digits : digits) / scale;
    return true;
}

bool numeral_read(const char *text, char decimal_mark, double *out)
{
    if ((decimal_mark == '.' || !strchr(text, '.')) && read_short(text, out))
        return true;

    struct numeral numeral;
    if (!make_plain(text, &numeral))
        return false;
    double by_point = NAN;
    double by_comma = NAN;
    bool point_fits = read_with(numeral, '.', &by_point);
    bool comma_fits = read_with(numeral, ',', &by_comma);
    if (point_fits && comma_fits && by_point != by_comma && !decimal_mark)
        return false;
    if (point_fits || comma_fits)
        *out = comma_fits && (decimal_mark == ',' || !point_fits) ? by_comma : by_point;
    return point_fits || comma_fits;
}

char numeral_mark(const char *text)
{
    struct numeral numeral;
    if (!strpbrk(text, ".,") || !make_plain(text, &numeral))
        return 0;
    double value;
    bool point_fits = read_with(numeral, '.', &value);
    if (point_fits == read_with(numeral, ',', &value))
        return 0;
    return point_fits ? '.' : ',';
}
