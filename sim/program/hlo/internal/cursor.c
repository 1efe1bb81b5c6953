#include "sim/program/hlo/internal/cursor.h"

#include "support/names.h"

#include <glib.h>
#include <string.h>

bool take_text(const char **at, const char *text)
{
    while (g_ascii_isspace(**at))
        ++*at;
    if (!starts_with(*at, text))
        return false;
    *at += strlen(text);
    return true;
}

bool take_integer(const char **at, double *out)
{
    double sign = take_text(at, "-") ? -1 : 1;
    double value = 0;
    const char *start = *at;
    for (; g_ascii_isdigit(**at) && value <= HLO_MAX_ELEMENTS; ++*at)
        value = value * 10 + (**at - '0');
    *out = sign * value;
    return *at > start && value <= HLO_MAX_ELEMENTS;
}

bool take_dimensions(const char **at, const char *brackets, struct dimensions *out)
{
    out->count = 0;
    if (!take_text(at, (const char[]){brackets[0], 0}))
        return false;
    while (!take_text(at, brackets + 1)) {
        if (out->count == HLO_MAX_RANK || (out->count > 0 && !take_text(at, ",")))
            return false;
        take_text(at, "<="); /* a dynamic size counts as its bound */
        if (!take_integer(at, &out->items[out->count]) || out->items[out->count++] < 0)
            return false;
    }
    return true;
}

double dimensions_product(const struct dimensions *dimensions)
{
    double product = 1;
    for (int i = 0; i < dimensions->count; i++)
        product *= dimensions->items[i];
    return product;
}

const char *find_json_value(const char *text, const char *key)
{
    const char *found = text ? strstr(text, key) : NULL;
    if (!found)
        return NULL;
    found += strlen(key);
    return found + strspn(found, "\\\": ");
}
