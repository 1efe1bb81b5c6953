#include "analysis/study/metric_index.h"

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
    struct metric_index *metrics;
    LIST(struct numbered_value) readings;
};

/* Memory that workers do not inherit. Each fork would otherwise take longer than the one before. */
static void *allocate_unforked(struct metric_index *metrics, size_t size)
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

/* Takes over `ref`. */
static int number_of(struct metric_index *metrics, struct metric_ref ref)
{
    void **place = table_place(&metrics->by_path, ref.path, strlen(ref.path));
    if (*place) {
        metric_ref_release(&ref);
    } else {
        const struct indexed_metric metric = {ref, .number = (int)metrics->by_number.count};
        *place = duplicate(&metric, 1, sizeof metric);
        APPEND(metrics->by_number, *place);
    }
    return ((const struct indexed_metric *)*place)->number;
}

static void read_metrics(struct sampler *sampler, const json_t *object, enum grouping grouping,
                         const char *group)
{
    int number = -1;
    FOR_EACH_METRIC (row, IN(grouping)) {
        if (!row->get)
            continue;
        /* A group's metrics are numbered in a row, so a known group needs only one look-up. */
        if (number < 0 || (size_t)++number == sampler->metrics->by_number.count)
            number = number_of(sampler->metrics, metric_ref_of(&row->metric, grouping, group));
        double value = metric_read(object, metric_key(&row->metric, grouping));
        APPEND(sampler->readings, (struct numbered_value){number, value});
    }
}

struct sample metric_index_sample(struct metric_index *metrics, json_t *summary)
{
    struct sampler sampler = {.metrics = metrics};
    read_metrics(&sampler, summary, WHOLE_RUN, NULL);
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        json_t *groups = json_object_get(summary, grouping_names[grouping]);
        for (void *at = json_object_iter(groups); at; at = json_object_iter_next(groups, at))
            read_metrics(&sampler, json_object_iter_value(at), grouping, json_object_iter_key(at));
    }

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

/* Every run lists one group's metrics in the same order, so their numbers keep it. */
static int compare_metrics(const void *a, const void *b)
{
    const struct indexed_metric *first = *(struct indexed_metric *const *)a;
    const struct indexed_metric *second = *(struct indexed_metric *const *)b;
    const struct metric_ref *x = &first->ref;
    const struct metric_ref *y = &second->ref;
    if (!x->group != !y->group)
        return x->group ? 1 : -1;
    if (x->grouping != y->grouping)
        return (int)x->grouping - (int)y->grouping;
    int by_group = x->group ? strverscmp(x->group, y->group) : 0;
    return by_group ? by_group
                    : (first->number > second->number) - (first->number < second->number);
}

void metric_index_sort(struct metric_index *metrics)
{
    for (size_t i = metrics->all.count; i < metrics->by_number.count; i++)
        APPEND(metrics->all, metrics->by_number.items[i]);
    if (metrics->all.count > 0)
        qsort((void *)metrics->all.items, metrics->all.count, sizeof(struct indexed_metric *),
              compare_metrics);
    for (size_t i = 0; i < metrics->all.count; i++)
        metrics->all.items[i]->rank = (int)i;
}

const struct indexed_metric *metric_named(const struct metric_index *metrics, const char *path)
{
    return table_find(&metrics->by_path, path, strlen(path));
}

double sample_value(const struct sample *sample, const struct indexed_metric *metric)
{
    if (!metric || sample->count == 0)
        return NAN;
    const int *found =
        bsearch(&metric->number, sample->numbers, sample->count, sizeof(int), compare_ints);
    return found ? sample->values[found - sample->numbers] : NAN;
}

void metric_index_release(struct metric_index *metrics)
{
    for (size_t i = 0; i < metrics->by_number.count; i++)
        metric_ref_release(&metrics->by_number.items[i]->ref);
    for (size_t i = 0; i < metrics->slabs.count; i++)
        munmap(metrics->slabs.items[i].bytes, metrics->slabs.items[i].size);
    free(metrics->slabs.items);
    free((void *)metrics->by_number.items);
    table_release(&metrics->by_path, free);
    free((void *)metrics->all.items);
    *metrics = (struct metric_index){0};
}
