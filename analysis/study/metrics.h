/* The figures that a study's runs have had, each with a number. */
#ifndef ANALYSIS_STUDY_METRICS_H
#define ANALYSIS_STUDY_METRICS_H

#include "analysis/study/figures.h"

struct metric {
    struct figure figure;
    int number; /* in the order of first sight */
    int rank;   /* its place in `all`, once that is sorted */
};

/* Start from all zeroes. */
struct metrics {
    struct table by_path;
    LIST(struct metric *) by_number;
    LIST(struct metric *) all;
    LIST(struct slab) slabs; /* hold the samples */
    size_t room;             /* left in the last */
};

/* One run's figures. It holds only its own, since other points may have other jobs and users. */
struct sample {
    int *numbers; /* of their metrics, ascending */
    double *values;
    size_t count;
};

/* Whether a key of a summary holds a number that is no metric, such as its seed. */
bool is_label(const char *key);

/* Adds the metrics that are new. The sample lasts as long as they do, in this process alone. */
struct sample metrics_sample(struct metrics *metrics, json_t *summary);

/* Fills `all` in the order of a summary, whatever the order in which the runs ended. */
void metrics_sort(struct metrics *metrics);

/* NULL if no run has had it. */
const struct metric *metric_named(const struct metrics *metrics, const char *path);

/* NaN if it is null or missing. `metric` may be NULL. */
double sample_value(const struct sample *sample, const struct metric *metric);

void metrics_release(struct metrics *metrics);

#endif
