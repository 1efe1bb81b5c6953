/* study.json, for a sweep, a plan and a comparison. podsim-results(5) lists the keys. */
#ifndef ANALYSIS_STUDY_DOCUMENTS_H
#define ANALYSIS_STUDY_DOCUMENTS_H

#include "analysis/study/estimates.h"
#include "analysis/study/grid.h"
#include "support/document.h"

enum { STUDY_HELD_METRICS = 2000 };

/* These three borrow the study. In memory they hold only the metrics that are shown or expected,
 * and so many of the first. */
struct large_document sweep_document(const struct study *study, const struct grid *grid);
struct large_document plan_document(const struct study *study, const struct grid *grid);

/* Without the keys that a replay adds. */
struct large_document comparison_document(const struct study *study);

/* How many the first `metrics` of such a document has in all. */
size_t first_metric_count(const struct study *study);

/* The keys that every study starts with. */
json_t *study_header(const struct study *study, const char *kind);

/* {"mean", "low", "high"}, and "replications" if it has fewer than `replications`. */
json_t *estimate_document(struct estimate estimate, size_t replications);

/* {"min", "max", "chance"} */
json_t *limits_document(const struct expectation *it);

/* Adds the point's "replications", "failures" and "starved", and "precise" if a precision was
 * asked. */
void put_runs(json_t *object, const struct study *study, const struct point *point);

#endif
