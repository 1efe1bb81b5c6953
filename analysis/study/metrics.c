#include "analysis/study/metrics.h"

#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct walk {
    struct metrics *metrics;
    struct sample sample;
    LIST(char) path;
    enum grouping grouping;
    const char *group;
    size_t within; /* where the path goes on after the group */
};

static struct metric *meet_metric(struct walk *walk)
{
    void **place = table_place(&walk->metrics->by_path, walk->path.items, walk->path.count);
    if (*place)
        return *place;
    char *path = checked(strndup(walk->path.items, walk->path.count));
    const struct metric metric = {
        .figure = {path, figure_kind_of(path + walk->within), walk->grouping,
                   walk->group ? duplicate_text(walk->group) : NULL, path + walk->within},
        .number = walk->metrics->all.count,
    };
    *place = duplicate(&metric, 1, sizeof metric);
    APPEND(walk->metrics->all, *place);
    return *place;
}

static void extend_path(struct walk *walk, const char *key)
{
    if (walk->path.count > 0)
        APPEND(walk->path, '.');
    for (; *key; key++)
        APPEND(walk->path, *key);
}

static void take_figures(struct walk *walk, const char *key, json_t *json)
{
    size_t before = walk->path.count;
    extend_path(walk, key);
    if (json_is_number(json) || json_is_null(json)) {
        size_t number = meet_metric(walk)->number;
        while (walk->sample.count <= number)
            APPEND(walk->sample, NAN);
        walk->sample.items[number] = json_is_null(json) ? NAN : json_number_value(json);
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        take_figures(walk, json_object_iter_key(at), json_object_iter_value(at));
    walk->path.count = before;
}

static void take_groups(struct walk *walk, json_t *groups)
{
    extend_path(walk, grouping_names[walk->grouping]);
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        walk->group = json_object_iter_key(at);
        walk->within = walk->path.count + strlen(walk->group) + strlen("..");
        take_figures(walk, walk->group, json_object_iter_value(at));
    }
    walk->path.count = 0;
}

struct sample metrics_sample(struct metrics *metrics, json_t *summary)
{
    static const char *const labels[] = {"format", "seed", NULL};
    struct walk walk = {.metrics = metrics, .grouping = GROUPINGS};
    for (void *at = json_object_iter(summary); at; at = json_object_iter_next(summary, at)) {
        const char *key = json_object_iter_key(at);
        if (find_name(labels, key) < 0 && find_name(grouping_names, key) < 0)
            take_figures(&walk, key, json_object_iter_value(at));
    }
    for (walk.grouping = BY_JOB; walk.grouping < GROUPINGS; walk.grouping++)
        take_groups(&walk, json_object_get(summary, grouping_names[walk.grouping]));
    free(walk.path.items);
    struct sample fitted = {duplicate(walk.sample.items, walk.sample.count, sizeof(double)),
                            walk.sample.count, walk.sample.count};
    free(walk.sample.items);
    return fitted;
}

/* Every run lists one group's figures in the same order, so their numbers keep it. */
static int compare_metrics(const void *a, const void *b)
{
    const struct metric *first = *(struct metric *const *)a;
    const struct metric *second = *(struct metric *const *)b;
    const struct figure *x = &first->figure;
    const struct figure *y = &second->figure;
    if (!x->group != !y->group)
        return x->group ? 1 : -1;
    if (x->grouping != y->grouping)
        return (int)x->grouping - (int)y->grouping;
    int by_group = x->group ? strverscmp(x->group, y->group) : 0;
    return by_group ? by_group
                    : (first->number > second->number) - (first->number < second->number);
}

void metrics_sort(struct metrics *metrics)
{
    if (metrics->all.count > 0)
        qsort((void *)metrics->all.items, metrics->all.count, sizeof(struct metric *),
              compare_metrics);
}

const struct metric *metric_named(const struct metrics *metrics, const char *path)
{
    return table_find(&metrics->by_path, path, strlen(path));
}

double sample_value(const struct sample *sample, const struct metric *metric)
{
    return metric && metric->number < sample->count ? sample->items[metric->number] : NAN;
}

void metrics_release(struct metrics *metrics)
{
    for (size_t i = 0; i < metrics->all.count; i++)
        figure_release(&metrics->all.items[i]->figure);
    table_release(&metrics->by_path, free);
    free((void *)metrics->all.items);
    *metrics = (struct metrics){0};
}
