/* Expands Slurm's lists of nodes. */
#include "sim/trace/reading.h"

#include "support/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 9, MAX_BRACKETS = 8, MAX_LISTED_NODES = 65536 };

/* A name so far. Passed by value, so that each number in a bracket continues from the same one. */
struct stem {
    char text[MAX_NAME_BYTES + 1];
    int brackets;
};

static void extend(struct stem *stem, const char *text, size_t length)
{
    size_t used = strlen(stem->text);
    snprintf(stem->text + used, sizeof stem->text - used, "%.*s", (int)length, text);
}

/* Returns how many digits it has; 0 if too many. */
static int scan_index(const char **text, long *out)
{
    char *end;
    size_t digits = strspn(*text, "0123456789");
    *out = strtol(*text, &end, 10);
    *text = end;
    return digits <= MAX_DIGITS ? (int)digits : 0;
}

static const char *expand_name(GPtrArray *list, struct stem stem, const char *text);

/* `text` is at the bracket. Each number is as wide as the first of its range. */
static const char *expand_bracket(GPtrArray *list, struct stem stem, const char *text)
{
    const char *close = strchr(text, ']');
    const char *end = NULL;
    if (!close || ++stem.brackets > MAX_BRACKETS)
        return NULL;
    do {
        long first;
        text++;
        int width = scan_index(&text, &first);
        long last = first;
        if (*text == '-') {
            text++;
            width = scan_index(&text, &last) ? width : 0;
        }
        if (width == 0 || last < first)
            return NULL;
        for (long index = first; index <= last; index++) {
            char digits[32];
            struct stem longer = stem;
            extend(&longer, digits, snprintf(digits, sizeof digits, "%0*ld", width, index));
            end = expand_name(list, longer, close + 1);
            if (!end)
                return NULL;
        }
    } while (*text == ',');
    return text == close ? end : NULL;
}

/* Returns where the name ends, or NULL. */
static const char *expand_name(GPtrArray *list, struct stem stem, const char *text)
{
    size_t length = strcspn(text, "[],");
    extend(&stem, text, length);
    text += length;
    if (*text == '[')
        return expand_bracket(list, stem, text);
    if (*text == ']' || list->len == MAX_LISTED_NODES)
        return NULL;
    g_ptr_array_add(list, duplicate_text(stem.text));
    return text;
}

bool node_list_expand(GPtrArray *list, const char *text)
{
    while (text && text[strspn(text, ", ")])
        text = expand_name(list, (struct stem){0}, text + strspn(text, ", "));
    return text && list->len > 0;
}
