#include "analysis/results/metric_ref.h"

#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where the part begins that a user has named: in by_period_pool, after the period. */
static size_t name_offset(enum grouping grouping, const char *group)
{
    const char *dot = grouping == BY_PERIOD_POOL ? strchr(group, '.') : NULL;
    return dot ? dot + 1 - group : 0;
}

/* A * after any backslashes. A path gives such a name one more, so that a bare * is never one. */
static bool ends_in_star(const char *name)
{
    return strcmp(name + strspn(name, "\\"), "*") == 0;
}

static struct metric_ref new_ref(const struct metric *spec, enum grouping grouping,
                                 const char *group, bool any_name)
{
    if (grouping == WHOLE_RUN)
        return (struct metric_ref){duplicate_text(spec->path), spec, .grouping = grouping};
    int offset = (int)name_offset(grouping, group);
    const char *escape = !any_name && ends_in_star(group + offset) ? "\\" : "";
    char *path = format_text("%s.%.*s%s%s.%s", grouping_names[grouping], offset, group, escape,
                             group + offset, metric_key(spec, grouping));
    return (struct metric_ref){
        path, spec, grouping, duplicate_text(group), any_name, spec->better == BETTER_HIGHER};
}

struct metric_ref metric_ref_of(const struct metric *spec, enum grouping grouping,
                                const char *group)
{
    return new_ref(spec, grouping, group, false);
}

struct metric_ref metric_ref_copy(const struct metric_ref *ref)
{
    struct metric_ref copy = new_ref(ref->spec, ref->grouping, ref->group, ref->any_name);
    copy.lowest_is_worst = ref->lowest_is_worst;
    return copy;
}

char *group_of_spelling(enum grouping grouping, const char *spelling, size_t length)
{
    char *group = format_text("%.*s", (int)length, spelling);
    char *name = group + name_offset(grouping, group);
    if (*name == '\\' && ends_in_star(name))
        memmove(name, name + 1, strlen(name));
    return group;
}

static bool any_period(const struct metric_ref *ref)
{
    return ref->grouping == BY_PERIOD_POOL && *ref->group == '*';
}

bool has_star(const struct metric_ref *ref)
{
    return ref->any_name || any_period(ref);
}

bool star_covers(const struct metric_ref *ref, const char *group)
{
    size_t own = name_offset(ref->grouping, ref->group);
    return (any_period(ref) || strncmp(ref->group, group, own) == 0) &&
           (ref->any_name ||
            strcmp(ref->group + own, group + name_offset(ref->grouping, group)) == 0);
}

void metric_ref_release(struct metric_ref *ref)
{
    free(ref->path);
    free(ref->group);
    *ref = (struct metric_ref){0};
}

double metric_read(const json_t *json, const char *key)
{
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1)
        json = json_object_getn(json, key, dot - key);
    json = json_object_get(json, key);
    return json_is_number(json) ? json_number_value(json) : NAN;
}

double metric_ref_value(const struct metric_ref *ref, const json_t *json)
{
    if (ref->group)
        json = json_object_get(json_object_get(json, grouping_names[ref->grouping]), ref->group);
    return metric_read(json, metric_key(ref->spec, ref->grouping));
}

/* The lists end in NULL. */
struct metric_names {
    LIST(const char *) keys[WHOLE_RUN + 1];
    LIST(const char *) groups[GROUPINGS]; /* no sizes or periods: they depend on the run */
    struct table is_group[GROUPINGS];     /* owns those names */
    double period_count;                  /* at most */
};

static void add_group(struct metric_names *names, enum grouping grouping, const char *name)
{
    void **place = table_place(&names->is_group[grouping], name, strlen(name));
    if (!*place) {
        *place = duplicate_text(name);
        APPEND(names->groups[grouping], *place);
    }
}

static void list_groups(struct metric_names *names, const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->sources.count; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        add_group(names, BY_JOB, source->name);
        for (int j = 0; j < source->template_count; j++)
            add_group(names, BY_PRIORITY,
                      show_format("%d", source->job_templates[j].priority).text);
    }
    for (size_t i = 1; i < scenario->users.count; i++)
        add_group(names, BY_USER, scenario->users.items[i]);
    for (size_t i = 0; i < scenario->teams.all.count; i++)
        add_group(names, BY_TEAM, scenario->teams.all.items[i].name);
    names->period_count =
        isinf(scenario->period_s)
            ? 0
            : fmin(ceil(scenario->until_s / scenario->period_s * (1 - 1e-12)), MAX_PERIODS);
    for (int i = 0; i < scenario->pods.kind_count; i++) {
        add_group(names, BY_POOL, scenario->pods.kinds[i].name);
        add_group(names, BY_DEVICE, scenario->pods.kinds[i].model->name);
    }
    for (int grouping = 0; grouping < GROUPINGS; grouping++)
        APPEND(names->groups[grouping], NULL);
}

struct metric_names *metric_names_create(const struct scenario *scenario)
{
    struct metric_names *names = allocate(1, sizeof *names);
    for (enum grouping grouping = 0; grouping <= WHOLE_RUN; grouping++) {
        FOR_EACH_METRIC (row, IN(grouping))
            APPEND(names->keys[grouping], metric_key(&row->metric, grouping));
        APPEND(names->keys[grouping], NULL);
    }
    list_groups(names, scenario);
    return names;
}

void metric_names_destroy(struct metric_names *names)
{
    for (int grouping = 0; grouping <= WHOLE_RUN; grouping++)
        free((void *)names->keys[grouping].items);
    for (int grouping = 0; grouping < GROUPINGS; grouping++) {
        free((void *)names->groups[grouping].items);
        table_release(&names->is_group[grouping], free);
    }
    free(names);
}

static bool is_size(const char *text, size_t length)
{
    return length > 0 && strspn(text, "0123456789") == length && (*text != '0' || length == 1);
}

/* For a name as a path spells it. */
static bool is_group(const struct metric_names *names, enum grouping grouping, const char *name,
                     size_t length)
{
    if (length == 1 && *name == '*')
        return true;
    if (grouping == BY_PERIOD_POOL) {
        size_t digits = strcspn(name, ".");
        return digits < length && names->groups[BY_POOL].count > 2 &&
               is_group(names, BY_PERIOD, name, digits) &&
               is_group(names, BY_POOL, name + digits + 1, length - digits - 1);
    }
    if (grouping == BY_SIZE || grouping == BY_PERIOD)
        return is_size(name, length) &&
               (grouping == BY_SIZE || (double)strtoll(name, NULL, 10) < names->period_count);
    g_autofree char *group = group_of_spelling(grouping, name, length);
    return table_find(&names->is_group[grouping], group, strlen(group));
}

static bool no_such_group(const struct metric_names *names, enum grouping grouping,
                          const char *name, struct podsim_error *err)
{
    static const char *const messages[] = {
        [BY_JOB] = "no job is named",
        [BY_SIZE] = "a size is a number of chips, not",
        [BY_PRIORITY] = "no job has the priority",
        [BY_USER] = "no job has the user",
        [BY_POOL] = "no pool is named",
        [BY_DEVICE] = "no pool has the device",
        [BY_TEAM] = "no team is named",
        [BY_PERIOD] = "the scenario's period and until, counting from 0, give no period",
        [BY_PERIOD_POOL] = "it takes a period and one of several pools, as in 0.v5p, and not",
    };
    const char *nearest = nearest_name(names->groups[grouping].items, name);
    if (nearest)
        return podsim_fail(err, PODSIM_INVALID, "%s \"%s\"; did you mean \"%s\"?",
                           messages[grouping], sanitize(name).text, sanitize(nearest).text);
    return podsim_fail(err, PODSIM_INVALID, "%s \"%s\"", messages[grouping], sanitize(name).text);
}

/* The dot that ends the group's name in NAME.KEY, where both may hold dots. It comes before a
 * known key or, failing that, after a known name. NULL if there is no dot. */
static const char *end_of_group(const struct metric_names *names, enum grouping grouping,
                                const char *text)
{
    const char *best = strchr(text, '.');
    bool follows_name = false;
    for (const char *dot = best; dot; dot = strchr(dot + 1, '.')) {
        bool is_key = find_name(names->keys[grouping].items, dot + 1) >= 0;
        bool is_name = is_group(names, grouping, text, dot - text);
        /* As in by_size.8.jobs.completed, where the mistake is in the key. */
        bool repeats_jobs = follows_name && starts_with(best, ".jobs.");
        if (is_key && (is_name || !repeats_jobs))
            return dot;
        follows_name |= is_name;
        best = is_name ? dot : best;
    }
    return best;
}

static bool find_key(const struct metric_names *names, enum grouping grouping, const char *spelling,
                     const char *key, struct metric_ref *out, struct podsim_error *err)
{
    const char *const *keys = names->keys[grouping].items;
    int index;
    if (!choose_name(keys, key, "metric", &index, err))
        return false;
    g_autofree char *group = group_of_spelling(grouping, spelling, strlen(spelling));
    *out = new_ref(&metric_find(keys[index], grouping)->metric, grouping, group,
                   strcmp(spelling + name_offset(grouping, spelling), "*") == 0);
    return true;
}

static bool find_in_group(const struct metric_names *names, enum grouping grouping,
                          const char *text, struct metric_ref *out, struct podsim_error *err)
{
    const char *dot = end_of_group(names, grouping, text);
    if (!dot)
        return podsim_fail(err, PODSIM_INVALID, "needs a group and a metric, as in %s.%s.completed",
                           grouping_names[grouping], *text ? sanitize(text).text : "NAME");
    g_autofree char *group = g_strndup(text, dot - text);
    return is_group(names, grouping, group, strlen(group))
               ? find_key(names, grouping, group, dot + 1, out, err)
               : no_such_group(names, grouping, group, err);
}

bool metric_names_find(const struct metric_names *names, const char *path, struct metric_ref *out,
                       struct podsim_error *err)
{
    size_t length = strcspn(path, ".");
    g_autofree char *head = g_strndup(path, length);
    int grouping = 0;
    if (!starts_with(head, "by") && find_name(grouping_names, head) < 0)
        return find_key(names, WHOLE_RUN, "", path, out, err);
    return choose_name(grouping_names, head, "grouping", &grouping, err) &&
           find_in_group(names, grouping, path + length + (path[length] == '.'), out, err);
}
