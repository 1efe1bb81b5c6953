/* What the runs of a study's points say, once they have ended. */
#ifndef ANALYSIS_STUDY_ESTIMATES_H
#define ANALYSIS_STUDY_ESTIMATES_H

#include "analysis/study/statistics.h"
#include "analysis/study/study.h"

/* The ranks of the metrics that some replication of the point has, ascending. Free `items`. */
struct int_list point_metrics(const struct study *study, const struct point *point);

/* Over the replications that have the metric. */
struct estimate point_estimate(const struct study *study, const struct point *point,
                               const char *path);

/* The second point's less the first's, over the replications in which both have the metric. */
struct estimate paired_estimate(const struct study *study, const char *path);

/* One side's mean over those same replications or, if there are none, over its own. */
double paired_mean(const struct study *study, const struct point *side, const char *path);

/* Its replications that have results, and those that failed. */
size_t point_results(const struct point *point);
size_t point_failures(const struct point *point);

#endif
