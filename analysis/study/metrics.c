#include "analysis/study/metrics.h"

#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SLAB_BYTES = 1 << 22 };

struct slab {
    char *bytes;
    size_t size;
};

struct reading {
    int number; /* first, for compare_ints */
    double value;
};

struct walk {
    struct metrics *metrics;
    LIST(struct reading) readings;
    LIST(char) path;
    enum grouping grouping;
    const char *group;
    size_t within; /* where the path goes on after the group */
};

/* Memory that workers do not inherit. Each fork would otherwise take longer than the one before. */
static void *set_aside(struct metrics *metrics, size_t size)
{
    size += -size % sizeof(double);
    if (size >= metrics->room) {
        metrics->room = size + SLAB_BYTES;
        void *bytes =
            mmap(NULL, metrics->room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(checked(bytes == MAP_FAILED ? NULL : bytes), metrics->room, MADV_DONTFORK);
        APPEND(metrics->slabs, (struct slab){bytes, metrics->room});
    }
    const struct slab *last = &metrics->slabs.items[metrics->slabs.count - 1];
    char *place = last->bytes + last->size - metrics->room;
    metrics->room -= size;
    return place;
}

static struct metric *meet_metric(struct walk *walk)
{
    void **place = table_place(&walk->metrics->by_path, walk->path.items, walk->path.count);
    if (*place)
        return *place;
    char *path = checked(strndup(walk->path.items, walk->path.count));
    const struct metric metric = {
        .figure = {path, figure_kind_of(path + walk->within), walk->grouping,
                   walk->group ? duplicate_text(walk->group) : NULL, path + walk->within},
        .number = (int)walk->metrics->by_number.count,
    };
    *place = duplicate(&metric, 1, sizeof metric);
    APPEND(walk->metrics->by_number, *place);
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
    if (json_is_number(json) || json_is_null(json))
        APPEND(walk->readings,
               (struct reading){meet_metric(walk)->number,
                                json_is_null(json) ? NAN : json_number_value(json)});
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

    size_t count = walk.readings.count;
    struct sample sample = {set_aside(metrics, count * sizeof(int)),
                            set_aside(metrics, count * sizeof(double)), count};
    if (count > 0)
        qsort(walk.readings.items, count, sizeof *walk.readings.items, compare_ints);
    for (size_t i = 0; i < count; i++) {
        sample.numbers[i] = walk.readings.items[i].number;
        sample.values[i] = walk.readings.items[i].value;
    }
    free(walk.readings.items);
    return sample;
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
    for (size_t i = metrics->all.count; i < metrics->by_number.count; i++)
        APPEND(metrics->all, metrics->by_number.items[i]);
    if (metrics->all.count > 0)
        qsort((void *)metrics->all.items, metrics->all.count, sizeof(struct metric *),
              compare_metrics);
    for (size_t i = 0; i < metrics->all.count; i++)
        metrics->all.items[i]->rank = (int)i;
}

const struct metric *metric_named(const struct metrics *metrics, const char *path)
{
    return table_find(&metrics->by_path, path, strlen(path));
}

double sample_value(const struct sample *sample, const struct metric *metric)
{
    if (!metric || sample->count == 0)
        return NAN;
    const int *found =
        bsearch(&metric->number, sample->numbers, sample->count, sizeof(int), compare_ints);
    return found ? sample->values[found - sample->numbers] : NAN;
}

void metrics_release(struct metrics *metrics)
{
    for (size_t i = 0; i < metrics->by_number.count; i++)
        figure_release(&metrics->by_number.items[i]->figure);
    for (size_t i = 0; i < metrics->slabs.count; i++)
        munmap(metrics->slabs.items[i].bytes, metrics->slabs.items[i].size);
    free(metrics->slabs.items);
    free((void *)metrics->by_number.items);
    table_release(&metrics->by_path, free);
    free((void *)metrics->all.items);
    *metrics = (struct metrics){0};
}
