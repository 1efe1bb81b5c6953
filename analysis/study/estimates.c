#include "analysis/study/estimates.h"

#include <glib.h>
#include <math.h>

struct int_list point_metrics(const struct study *study, const struct point *point)
{
    struct int_list ranks = {0};
    for (size_t i = 0, distinct = 0; i < point->runs.count; i++) {
        const struct sample *sample = &point->runs.items[i].sample;
        for (size_t j = 0; j < sample->count; j++)
            APPEND(ranks, study->metrics.by_number.items[sample->numbers[j]]->rank);
        if (ranks.count > 2 * distinct || i + 1 == point->runs.count) {
            sort_unique(&ranks);
            distinct = ranks.count;
        }
    }
    return ranks;
}

/* `base` may be NULL. One run is exact if nothing is random. */
static struct estimate estimate_over(const struct study *study, const struct point *point,
                                     const struct point *base, const char *path)
{
    const struct indexed_metric *metric = metric_named(&study->metrics, path);
    g_autofree double *values = allocate(point->runs.count, sizeof *values);
    for (size_t i = 0; i < point->runs.count; i++)
        values[i] = sample_value(&point->runs.items[i].sample, metric) -
                    (base ? sample_value(&base->runs.items[i].sample, metric) : 0);
    struct estimate estimate = estimate_mean(values, point->runs.count, study->options.confidence);
    if (estimate.count == 1 && !point->is_random && !(base && base->is_random))
        estimate.low = estimate.high = estimate.mean;
    return estimate;
}

struct estimate point_estimate(const struct study *study, const struct point *point,
                               const char *path)
{
    return estimate_over(study, point, NULL, path);
}

struct estimate paired_estimate(const struct study *study, const char *path)
{
    return estimate_over(study, &study->points.items[1], &study->points.items[0], path);
}

double paired_mean(const struct study *study, const struct point *side, const char *path)
{
    const struct indexed_metric *metric = metric_named(&study->metrics, path);
    const struct point *other = &study->points.items[side == study->points.items];
    g_autofree double *values = allocate(side->runs.count, sizeof *values);
    for (size_t i = 0; i < side->runs.count; i++)
        values[i] = isnan(sample_value(&other->runs.items[i].sample, metric))
                        ? NAN
                        : sample_value(&side->runs.items[i].sample, metric);
    double mean = estimate_mean(values, side->runs.count, study->options.confidence).mean;
    return isnan(mean) ? point_estimate(study, side, path).mean : mean;
}

size_t point_results(const struct point *point)
{
    size_t count = 0;
    for (size_t i = 0; i < point->runs.count; i++)
        count += point->runs.items[i].has_results;
    return count;
}

size_t point_failures(const struct point *point)
{
    size_t count = 0;
    for (size_t i = 0; i < point->runs.count; i++)
        count += point->runs.items[i].error != NULL;
    return count;
}
