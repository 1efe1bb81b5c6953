/* The figures that a study's runs have had, each with a number, so that a run is an array. */
#ifndef ANALYSIS_STUDY_METRICS_H
#define ANALYSIS_STUDY_METRICS_H

#include "analysis/study/figures.h"

struct metric {
    struct figure figure;
    size_t number;
};

/* Start from all zeroes. */
struct metrics {
    struct table by_path;
    LIST(struct metric *) all;
};

/* One run's figures, by their metrics' numbers. */
struct sample {
    double *items;
    size_t count;
    size_t capacity;
};

/* Adds the metrics that are new. The caller frees the sample's items. */
struct sample metrics_sample(struct metrics *metrics, json_t *summary);

/* Puts `all` in the order of a summary, whatever the order in which the runs ended. */
void metrics_sort(struct metrics *metrics);

/* NULL if no run has had it. */
const struct metric *metric_named(const struct metrics *metrics, const char *path);

/* NaN if it is null or missing. `metric` may be NULL. */
double sample_value(const struct sample *sample, const struct metric *metric);

void metrics_release(struct metrics *metrics);

#endif
