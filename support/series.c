#include "support/series.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct series *series_add(struct series_list *list, struct series_owner owner, const char *metric,
                          enum series_merge merge)
{
    if (!list)
        return NULL;
    struct series *series = allocate(1, sizeof *series);
    *series = (struct series){owner, metric, .merge = merge};
    APPEND(*list, series);
    return series;
}

static void add_step(struct series *series, double from_s, double value)
{
    if (series->steps.count > 0 && series->steps.items[series->steps.count - 1].from_s >= from_s)
        from_s = series->steps.items[--series->steps.count].from_s;
    double last = series->steps.count > 0 ? series->steps.items[series->steps.count - 1].value : 0;
    if (series->steps.count == 0 || !(value == last || (isnan(value) && isnan(last))))
        APPEND(series->steps, (struct series_step){from_s, value});
}

/* Of the steps from `first` on, between two times. */
static double merged_value(const struct series *series, size_t first, double from_s, double to_s)
{
    const struct series_step *steps = series->steps.items;
    double least = INFINITY;
    double most = -INFINITY;
    double sum = 0;
    double known_s = 0;
    for (size_t i = first; i < series->steps.count && steps[i].from_s < to_s; i++) {
        if (isnan(steps[i].value))
            continue;
        double end_s = i + 1 < series->steps.count ? MIN(steps[i + 1].from_s, to_s) : to_s;
        double length_s = end_s - MAX(steps[i].from_s, from_s);
        least = MIN(least, steps[i].value);
        most = MAX(most, steps[i].value);
        sum += length_s * steps[i].value;
        known_s += length_s;
    }
    if (least > most)
        return NAN;
    if (series->merge == MERGE_MEAN && least < most)
        return sum / known_s;
    return series->merge == MERGE_MIN ? least : most;
}

/* Leaves at most so many steps up to `until_s`. A span is an hour times a power of two, so that it
 * holds earlier spans whole. */
static void merge_steps(struct series *series, double until_s, int most)
{
    const struct series before = *series;
    const struct series_step *steps = before.steps.items;
    double start_s = steps[0].from_s;
    double span_s = 3600 * exp2(ceil(log2((until_s - start_s) / (most - 1) / 3600)));
    *series = (struct series){before.owner, before.metric, before.merge,
                              .span_s = fmax(span_s, before.span_s)};
    size_t at = 0;
    for (int i = 0; i < most && start_s < until_s; i++) {
        double end_s =
            fmin((floor(steps[0].from_s / series->span_s) + i + 1) * series->span_s, until_s);
        while (at + 1 < before.steps.count && steps[at + 1].from_s <= start_s)
            at++;
        add_step(series, start_s, merged_value(&before, at, start_s, end_s));
        start_s = end_s;
    }
    free(before.steps.items);
}

void series_set(struct series *series, double from_s, double value)
{
    if (!series)
        return;
    if (series->steps.count == MAX_SERIES_STEPS &&
        from_s > series->steps.items[MAX_SERIES_STEPS - 1].from_s &&
        value != series->steps.items[MAX_SERIES_STEPS - 1].value)
        merge_steps(series, from_s, MAX_SERIES_STEPS * 3 / 4);
    add_step(series, from_s, value);
}

void series_list_close(const struct series_list *list, double end_s)
{
    for (size_t i = 0; i < list->count; i++) {
        struct series *series = list->items[i];
        while (series->steps.count > 0 &&
               series->steps.items[series->steps.count - 1].from_s >= end_s)
            series->steps.count--;
        if (series->span_s > 0 && series->steps.count > 0)
            merge_steps(series, end_s, MAX_SERIES_STEPS * 3 / 4);
    }
}

void series_list_release(struct series_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]->steps.items);
        free(list->items[i]);
    }
    free(list->items);
    *list = (struct series_list){0};
}
