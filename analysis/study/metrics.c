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

struct numbered_value {
    int number; /* first, for compare_ints */
    double value;
};

struct sampler {
    struct metrics *metrics;
    LIST(struct numbered_value) readings;
    LIST(char) path;
    enum grouping grouping;
    const char *group;
    size_t within; /* where the path goes on after the group */
};

/* Memory that workers do not inherit. Each fork would otherwise take longer than the one before. */
static void *allocate_unforked(struct metrics *metrics, size_t size)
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

static struct metric *meet_metric(struct sampler *sampler)
{
    void **place =
        table_place(&sampler->metrics->by_path, sampler->path.items, sampler->path.count);
    if (*place)
        return *place;
    char *path = checked(strndup(sampler->path.items, sampler->path.count));
    const struct metric metric = {
        .figure = {path, figure_kind_of(path + sampler->within), sampler->grouping,
                   sampler->group ? duplicate_text(sampler->group) : NULL, path + sampler->within},
        .number = (int)sampler->metrics->by_number.count,
    };
    *place = duplicate(&metric, 1, sizeof metric);
    APPEND(sampler->metrics->by_number, *place);
    return *place;
}

static void extend_path(struct sampler *sampler, const char *key)
{
    if (sampler->path.count > 0)
        APPEND(sampler->path, '.');
    for (; *key; key++)
        APPEND(sampler->path, *key);
}

static void take_figures(struct sampler *sampler, const char *key, json_t *json)
{
    size_t before = sampler->path.count;
    extend_path(sampler, key);
    if (json_is_number(json) || json_is_null(json))
        APPEND(sampler->readings,
               (struct numbered_value){meet_metric(sampler)->number,
                                       json_is_null(json) ? NAN : json_number_value(json)});
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        take_figures(sampler, json_object_iter_key(at), json_object_iter_value(at));
    sampler->path.count = before;
}

static void take_groups(struct sampler *sampler, json_t *groups)
{
    extend_path(sampler, grouping_names[sampler->grouping]);
    for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at)) {
        sampler->group = json_object_iter_key(at);
        sampler->within = sampler->path.count + strlen(sampler->group) + strlen("..");
        take_figures(sampler, sampler->group, json_object_iter_value(at));
    }
    sampler->path.count = 0;
}

bool is_label(const char *key)
{
    return strcmp(key, "format") == 0 || strcmp(key, "seed") == 0;
}

struct sample metrics_sample(struct metrics *metrics, json_t *summary)
{
    struct sampler sampler = {.metrics = metrics, .grouping = GROUPINGS};
    for (void *at = json_object_iter(summary); at; at = json_object_iter_next(summary, at)) {
        const char *key = json_object_iter_key(at);
        if (!is_label(key) && find_name(grouping_names, key) < 0)
            take_figures(&sampler, key, json_object_iter_value(at));
    }
    for (sampler.grouping = BY_JOB; sampler.grouping < GROUPINGS; sampler.grouping++)
        take_groups(&sampler, json_object_get(summary, grouping_names[sampler.grouping]));
    free(sampler.path.items);

    size_t count = sampler.readings.count;
    struct sample sample = {allocate_unforked(metrics, count * sizeof(int)),
                            allocate_unforked(metrics, count * sizeof(double)), count};
    if (count > 0)
        qsort(sampler.readings.items, count, sizeof *sampler.readings.items, compare_ints);
    for (size_t i = 0; i < count; i++) {
        sample.numbers[i] = sampler.readings.items[i].number;
        sample.values[i] = sampler.readings.items[i].value;
    }
    free(sampler.readings.items);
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
