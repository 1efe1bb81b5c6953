/* The names come from the summary of a run in which nothing happened, so no list can go stale. */
#include "analysis/study/figures.h"

#include "analysis/results/summary.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const direction_names[] = {"lower", "higher", "neither", NULL};

/* NULL-terminated once it is complete. */
struct names {
    const char **items;
    size_t count;
    size_t capacity;
};

struct catalogue {
    struct names whole_run;
    struct names in_group[GROUPINGS];
    struct names groups[GROUPINGS]; /* no sizes: they depend on the chips that jobs get */
    struct table is_group[GROUPINGS];
};

static char *joined(const char *first, const char *second)
{
    return format_text("%s%s%s", first, *first ? "." : "", second);
}

static void list_numbers(json_t *object, const char *prefix, struct names *names)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *value = json_object_iter_value(at);
        char *path = joined(prefix, json_object_iter_key(at));
        if (json_is_number(value) || json_is_null(value)) {
            APPEND(*names, path);
            continue;
        }
        list_numbers(value, path, names);
        free(path);
    }
}

/* Takes over `document`. */
static void list_figures(json_t *document, struct names *names)
{
    list_numbers(document, "", names);
    APPEND(*names, NULL);
    json_decref(document);
}

static void add_group(struct catalogue *catalogue, enum grouping grouping, const char *name)
{
    void **place = table_place(&catalogue->is_group[grouping], name, strlen(name));
    if (!*place) {
        *place = duplicate_text(name);
        APPEND(catalogue->groups[grouping], *place);
    }
}

static void list_groups(struct catalogue *catalogue, const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->sources.count; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        add_group(catalogue, BY_JOB, source->name);
        for (int j = 0; j < source->template_count; j++)
            add_group(catalogue, BY_PRIORITY,
                      show_format("%d", source->job_templates[j].priority).text);
    }
    for (size_t i = 1; i < scenario->users.count; i++)
        add_group(catalogue, BY_USER, scenario->users.items[i]);
    for (int grouping = 0; grouping < GROUPINGS; grouping++)
        APPEND(catalogue->groups[grouping], NULL);
}

struct catalogue *catalogue_create(const struct scenario *scenario)
{
    struct catalogue *catalogue = allocate(1, sizeof *catalogue);
    const struct summary empty = {.scenario = scenario, .outcome = &(struct outcome){0}};
    list_figures(summary_document(&empty), &catalogue->whole_run);
    for (enum grouping grouping = BY_JOB; grouping < GROUPINGS; grouping++)
        list_figures(group_document(&empty.groups.all, grouping), &catalogue->in_group[grouping]);
    list_groups(catalogue, scenario);
    return catalogue;
}

static void release_names(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free((void *)names->items[i]);
    free((void *)names->items);
}

void catalogue_destroy(struct catalogue *catalogue)
{
    if (!catalogue)
        return;
    release_names(&catalogue->whole_run);
    for (int grouping = 0; grouping < GROUPINGS; grouping++) {
        release_names(&catalogue->in_group[grouping]);
        release_names(&catalogue->groups[grouping]);
        table_release(&catalogue->is_group[grouping], NULL);
    }
    free(catalogue);
}

enum figure_kind figure_kind_of(const char *within)
{
    const char *result = strrchr(within, '_');
    if (strstr(within, "chip_s."))
        return FIGURE_CHIP_TIME;
    if (strstr(within, "_s.") || (result && strcmp(result, "_s") == 0))
        return FIGURE_TIME;
    return strcmp(within, "utilization") == 0 || strstr(within, "goodput") ? FIGURE_FRACTION
                                                                           : FIGURE_NUMBER;
}

static bool is_size(const char *text, size_t length)
{
    return length > 0 && strspn(text, "0123456789") == length && (*text != '0' || length == 1);
}

static bool is_group(const struct catalogue *catalogue, enum grouping grouping, const char *name,
                     size_t length)
{
    return grouping == BY_SIZE ? is_size(name, length)
                               : table_find(&catalogue->is_group[grouping], name, length) != NULL;
}

static bool no_such_group(const struct catalogue *catalogue, enum grouping grouping,
                          const char *name, struct podsim_error *err)
{
    static const char *const complaints[] = {
        [BY_JOB] = "no job is named",
        [BY_SIZE] = "a size is a number of chips, not",
        [BY_PRIORITY] = "no job has the priority",
        [BY_USER] = "no job has the user",
    };
    const char *nearest = nearest_name(catalogue->groups[grouping].items, name);
    if (nearest)
        return podsim_fail(err, PODSIM_INVALID, "%s \"%s\"; did you mean \"%s\"?",
                           complaints[grouping], sanitize(name).text, sanitize(nearest).text);
    return podsim_fail(err, PODSIM_INVALID, "%s \"%s\"", complaints[grouping], sanitize(name).text);
}

/* The dot that ends the group's name in NAME.FIGURE, where both may hold dots. It comes before a
 * known figure or, failing that, after a known name. NULL if there is no dot. */
static const char *end_of_group(const struct catalogue *catalogue, enum grouping grouping,
                                const char *text)
{
    const char *best = strchr(text, '.');
    for (const char *dot = best; dot; dot = strchr(dot + 1, '.')) {
        if (find_name(catalogue->in_group[grouping].items, dot + 1) >= 0)
            return dot;
        if (is_group(catalogue, grouping, text, dot - text))
            best = dot;
    }
    return best;
}

static bool find_in_group(const struct catalogue *catalogue, const char *text, struct figure *out,
                          struct podsim_error *err)
{
    const char *const *figures = catalogue->in_group[out->grouping].items;
    const char *dot = end_of_group(catalogue, out->grouping, text);
    if (!dot)
        return podsim_fail(err, PODSIM_INVALID, "needs a group and a figure, as in %s.%s.completed",
                           grouping_names[out->grouping], *text ? sanitize(text).text : "NAME");
    out->group = checked(strndup(text, dot - text));
    if (!is_group(catalogue, out->grouping, out->group, strlen(out->group)))
        return no_such_group(catalogue, out->grouping, out->group, err);
    int index;
    if (!choose_name(figures, dot + 1, "figure", &index, err))
        return false;
    char *prefix = joined(grouping_names[out->grouping], out->group);
    out->path = joined(prefix, figures[index]);
    out->within = out->path + strlen(prefix) + 1;
    free(prefix);
    return true;
}

static bool find_in_whole_run(const struct catalogue *catalogue, const char *path, const char *head,
                              struct figure *out, struct podsim_error *err)
{
    int index;
    if (starts_with(head, "by"))
        return choose_name(grouping_names, head, "grouping", &index, err);
    if (!choose_name(catalogue->whole_run.items, path, "figure", &index, err))
        return false;
    out->within = out->path = duplicate_text(catalogue->whole_run.items[index]);
    return true;
}

bool catalogue_find(const struct catalogue *catalogue, const char *path, struct figure *out,
                    struct podsim_error *err)
{
    size_t length = strcspn(path, ".");
    char *head = checked(strndup(path, length));
    int grouping = find_name(grouping_names, head);
    *out = (struct figure){.grouping = grouping >= 0 ? (enum grouping)grouping : GROUPINGS};
    bool found = grouping >= 0
                     ? find_in_group(catalogue, path + length + (path[length] == '.'), out, err)
                     : find_in_whole_run(catalogue, path, head, out, err);
    free(head);
    if (found && out->within)
        out->kind = figure_kind_of(out->within);
    else
        figure_release(out);
    return found;
}

struct figure figure_copy(const struct figure *figure)
{
    struct figure copy = *figure;
    copy.path = duplicate_text(figure->path);
    copy.group = figure->group ? duplicate_text(figure->group) : NULL;
    copy.within = copy.path + (figure->within - figure->path);
    return copy;
}

void figure_release(struct figure *figure)
{
    free(figure->path);
    free(figure->group);
    *figure = (struct figure){0};
}

double figure_value(const struct figure *figure, const json_t *summary)
{
    const json_t *json = summary;
    if (figure->group)
        json =
            json_object_get(json_object_get(json, grouping_names[figure->grouping]), figure->group);
    for (const char *key = figure->within; *key;) {
        size_t length = strcspn(key, ".");
        json = json_object_getn(json, key, length);
        key += length + (key[length] == '.');
    }
    return json_is_number(json) ? json_number_value(json) : NAN;
}

static struct short_text show_plain(double value)
{
    return fabs(value) < 1000 ? show_format("%.4g", value) : show_count(value);
}

struct short_text figure_show(const struct figure *figure, double value)
{
    if (figure->kind == FIGURE_TIME || !isfinite(value))
        return show_time(value);
    if (figure->kind == FIGURE_FRACTION)
        return show_quantity(value, QUANTITY_FRACTION);
    if (figure->kind == FIGURE_CHIP_TIME)
        return show_format("%s chip-h", show_plain(value / 3600).text);
    return show_plain(value);
}

struct short_text figure_show_fully(const struct figure *figure, double value)
{
    static const char *const units[FIGURE_FRACTION + 1] = {"", " s", " chip-s", ""};
    return show_format("%.10g%s", value, units[figure->kind]);
}

static bool ends_in_any(const char *within, const char *const *names)
{
    const char *dot = strrchr(within, '.');
    return find_name(names, dot ? dot + 1 : within) >= 0;
}

enum direction figure_direction(const struct figure *figure)
{
    static const char *const gains[] = {"completed",       "productive",    "utilization",
                                        "runtime_goodput", "fleet_goodput", NULL};
    static const char *const neutral[] = {"chips", "submitted", "total", "idle", NULL};
    if (ends_in_any(figure->within, gains))
        return BETTER_HIGHER;
    return ends_in_any(figure->within, neutral) ? BETTER_NEITHER : BETTER_LOWER;
}
