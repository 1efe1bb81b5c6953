#include "analysis/study/grid.h"

#include "sim/scenario/scenario.h"
#include "support/names.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* The first `mark` outside brackets and double quotes, or the end. */
static const char *find_outside(const char *text, char mark)
{
    bool quoted = false;
    for (int depth = 0; *text && (*text != mark || quoted || depth > 0); text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    }
    return text;
}

static char *trimmed(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return g_strndup(start, end - start);
}

static bool add_value(const char *text, GPtrArray *values, struct podsim_error *err)
{
    if (!*text)
        return podsim_fail(err, PODSIM_INVALID, "a value is empty; null removes a key");
    if (is_range(text))
        return range_expand(text, MAX_POINTS, values, err) ||
               fail_at(err, "the range %s", sanitize(text).text);
    g_ptr_array_add(values, duplicate_text(text));
    return true;
}

static bool add_values(struct grid *grid, const char *list, struct podsim_error *err)
{
    GPtrArray *values = grid->variations.items[grid->variations.count - 1].values;
    for (const char *end = list; *end; list = end) {
        end = find_outside(list + 1, ',');
        g_autofree char *value = trimmed(list + 1, end);
        if (!add_value(value, values, err))
            return false;
        if (grid_points(grid) > MAX_POINTS)
            return podsim_fail(err, PODSIM_INVALID, "makes over %s points, which is the limit",
                               show_count(MAX_POINTS).text);
    }
    return true;
}

bool grid_add(struct grid *grid, const char *text, struct podsim_error *err)
{
    const char *equals = find_outside(text, '=');
    if (!*equals || equals == text)
        return podsim_fail(err, PODSIM_INVALID,
                           "write PATH=A,B,C or a range, as in pod.count=1..8");
    char *path = checked(strndup(text, equals - text));
    APPEND(grid->variations, (struct variation){path, g_ptr_array_new_with_free_func(free)});
    for (size_t i = 0; i + 1 < grid->variations.count; i++)
        if (strcmp(grid->variations.items[i].path, path) == 0)
            return podsim_fail(err, PODSIM_INVALID, "that path is varied twice; join the lists");
    return add_values(grid, equals, err);
}

void grid_release(struct grid *grid)
{
    for (size_t i = 0; i < grid->variations.count; i++) {
        free(grid->variations.items[i].path);
        g_ptr_array_unref(grid->variations.items[i].values);
    }
    free(grid->variations.items);
    *grid = (struct grid){0};
}

size_t grid_points(const struct grid *grid)
{
    size_t points = 1;
    for (size_t i = 0; i < grid->variations.count; i++)
        points *= grid->variations.items[i].values->len;
    return points;
}

size_t grid_line(const struct grid *grid)
{
    size_t count = grid->variations.count;
    return count > 0 ? grid->variations.items[count - 1].values->len : 1;
}

const char *grid_value(const struct grid *grid, size_t point, size_t variation)
{
    for (size_t i = grid->variations.count - 1; i > variation; i--)
        point /= grid->variations.items[i].values->len;
    const GPtrArray *values = grid->variations.items[variation].values;
    return values->pdata[point % values->len];
}

GPtrArray *grid_assignments(const struct grid *grid, size_t point)
{
    GPtrArray *assignments = g_ptr_array_new_with_free_func(free);
    for (size_t i = 0; i < grid->variations.count; i++)
        g_ptr_array_add(assignments, format_text("%s=%s", grid->variations.items[i].path,
                                                 grid_value(grid, point, i)));
    return assignments;
}

/* Null for a value that --set refuses, which it will when the point is opened. */
static json_t *value_document(const char *text)
{
    json_t *value = setting_value(text, NULL);
    return value ? value : json_null();
}

json_t *grid_settings(const struct grid *grid, size_t point)
{
    json_t *settings = checked(json_object());
    for (size_t i = 0; i < grid->variations.count; i++)
        json_object_set_new_nocheck(settings, grid->variations.items[i].path,
                                    value_document(grid_value(grid, point, i)));
    return settings;
}

void put_setting(json_t *settings, const char *assignment)
{
    const char *equals = find_outside(assignment, '=');
    if (*equals)
        json_object_setn_new_nocheck(settings, assignment, equals - assignment,
                                     value_document(equals + 1));
}

json_t *grid_document(const struct grid *grid)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < grid->variations.count; i++) {
        const struct variation *variation = &grid->variations.items[i];
        json_t *values = checked(json_array());
        for (size_t j = 0; j < variation->values->len; j++)
            json_array_append_new(values, value_document(variation->values->pdata[j]));
        json_array_append_new(
            list, checked(json_pack("{s:s, s:o}", "path", variation->path, "values", values)));
    }
    return list;
}
