/* The metrics that a study's runs have had, each with a number. */
#ifndef ANALYSIS_STUDY_METRIC_INDEX_H
#define ANALYSIS_STUDY_METRIC_INDEX_H

#include "analysis/results/metric_ref.h"

struct indexed_metric {
    struct metric_ref ref;
    int number; /* in the order of first sight */
    int rank;   /* its place in `all`, once that is sorted */
};

/* Start from all zeroes. */
struct metric_index {
    struct table by_path;
    LIST(struct indexed_metric *) by_number;
    LIST(struct indexed_metric *) all;
    LIST(struct slab) slabs; /* hold the samples */
    size_t room;             /* left in the last */
};

/* One run's values. It holds only its own, since other points may have other jobs and users. */
struct sample {
    int *numbers; /* of their metrics, ascending */
    double *values;
    size_t count;
};

/* Adds the metrics that are new. The sample lasts as long as they do, in this process alone. */
struct sample metric_index_sample(struct metric_index *metrics, json_t *summary);

/* Fills `all` in the order of a summary, whatever the order in which the runs ended. */
void metric_index_sort(struct metric_index *metrics);

/* NULL if no run has had it. */
const struct indexed_metric *metric_named(const struct metric_index *metrics, const char *path);

/* NaN if it is null or missing. `metric` may be NULL. */
double sample_value(const struct sample *sample, const struct indexed_metric *metric);

void metric_index_release(struct metric_index *metrics);

#endif
