#include "support/names.h"

#include "support/sanitize.h"

#include <ctype.h>
#include <glib.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LETTERS = 64, MIN_ABBREVIATION = 3, FAR = INT_MAX };

static const char *skip_separators(const char *name)
{
    while (*name == '-' || *name == '_')
        name++;
    return name;
}

static char lower(char letter)
{
    return (char)tolower((unsigned char)letter);
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_separators(a);
        b = skip_separators(b);
        if (lower(*a) != lower(*b))
            return false;
        if (!*a)
            return true;
    }
}

int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (same_name(names[i], name))
            return i;
    return -1;
}

/* The start of a name, without its case and separators. */
struct letters {
    char at[MAX_LETTERS];
    int count;
};

static struct letters letters_of(const char *name)
{
    struct letters letters = {0};
    for (name = skip_separators(name); *name && letters.count < MAX_LETTERS;
         name = skip_separators(name + 1))
        letters.at[letters.count++] = lower(*name);
    return letters;
}

/* How many letters must be added, dropped, changed or swapped with the next to turn a into b. */
static int edit_distance(const struct letters *a, const struct letters *b)
{
    int edits[MAX_LETTERS + 1][MAX_LETTERS + 1] = {0};
    for (int i = 0; i <= MAX_LETTERS; i++)
        edits[i][0] = edits[0][i] = i;

    for (int i = 1; i <= a->count; i++) {
        for (int j = 1; j <= b->count; j++) {
            int best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + (a->at[i - 1] != b->at[j - 1]));
            if (i > 1 && j > 1 && a->at[i - 1] == b->at[j - 2] && a->at[i - 2] == b->at[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a->count][b->count];
}

/* Two names are close if at most a third of their letters differ, or if one starts the other. */
static int distance_if_close(const struct letters *a, const struct letters *b)
{
    int distance = edit_distance(a, b);
    int shorter = MIN(a->count, b->count);
    int longer = MAX(a->count, b->count);
    bool abbreviated = shorter >= MIN_ABBREVIATION && memcmp(a->at, b->at, shorter) == 0;
    return abbreviated || 3 * distance <= longer ? distance : FAR;
}

const char *nearest_name(const char *const *names, const char *wrong)
{
    struct letters typed = letters_of(wrong);
    const char *nearest = NULL;
    int best = FAR;
    for (; *names; names++) {
        struct letters known = letters_of(*names);
        int distance = distance_if_close(&typed, &known);
        if (distance < best) {
            best = distance;
            nearest = *names;
        }
    }
    return nearest;
}

bool choose_name(const char *const *names, const char *name, const char *what, int *index,
                 struct podsim_error *err)
{
    int found = find_name(names, name);
    if (found >= 0) {
        *index = found;
        return true;
    }

    const char *nearest = nearest_name(names, name);
    if (nearest)
        return podsim_fail(err, PODSIM_INVALID, "unknown %s \"%s\"; did you mean \"%s\"?", what,
                           sanitize(name).text, sanitize(nearest).text);

    g_autoptr(GString) all = g_string_new(names[0]);
    for (size_t i = 1; names[0] && names[i]; i++) {
        g_string_append(all, names[i + 1] ? ", " : " or ");
        g_string_append(all, names[i]);
    }
    char fitting[sizeof err->message * 3 / 4];
    copy_printable(fitting, sizeof fitting, all->str);
    return podsim_fail(err, PODSIM_INVALID, "unknown %s \"%s\"%s%s", what, sanitize(name).text,
                       names[0] ? "; choose from " : "", fitting);
}

bool fail_at(struct podsim_error *err, const char *format, ...)
{
    if (!err)
        return false;
    char place[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    char whole[2 * sizeof err->message];
    snprintf(whole, sizeof whole, "%s: %s", place, err->message);
    copy_printable(err->message, sizeof err->message, whole);
    return false;
}
