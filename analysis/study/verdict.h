/* Judges expectations over a point's replications. */
#ifndef ANALYSIS_STUDY_VERDICT_H
#define ANALYSIS_STUDY_VERDICT_H

#include "analysis/study/estimates.h"

/* From best to worst: the whole interval meets the limits, some of it does, or none does. A point
 * has failed if one of its replications has. A search leaves one that is dearer unjudged. */
enum study_verdict { VERDICT_MET, VERDICT_UNSURE, VERDICT_MISSED, VERDICT_FAILED, VERDICT_DEARER };

extern const char *const verdict_names[];

struct expectation_result {
    struct estimate value;
    struct estimate chance; /* that one replication is within the limits */
    size_t missing;         /* replications that have results, but not this metric */
    size_t stuck;           /* those that got stuck, if it limits when a run ends */
    bool holds;             /* for the mean or the share itself, whatever its interval */
    enum study_verdict verdict;

    /* Of a * that does not hold: the first entry that misses alone or, if none does, the first of
     * those that miss in the most replications. Otherwise it has no group. */
    struct indexed_metric first_miss;
    bool misses_alone;
};

struct expectation_result judge_expectation(const struct study *study, const struct point *point,
                                            const struct expectation *expectation);

/* The path of the first miss, or null. */
json_t *first_miss_document(const struct expectation_result *result);

/* Whether jobs starved at the point, and `expect` does not allow for that. */
bool point_starves(const struct point *point);

/* "3 jobs starved" */
struct short_text show_starved(const struct point *point);

/* The worst of its expectations' verdicts; a miss if it starves jobs. */
enum study_verdict judge_point(const struct study *study, const struct point *point);

/* That one replication meets all the expectations at once, and starves no job. */
struct estimate point_chance(const struct study *study, const struct point *point);

/* Whether the point has too few replications for any outcome to show the expectation's chance. */
bool is_too_few(const struct study *study, const struct point *point,
                const struct expectation *expectation);

/* In a comparison: why the side that looks better may not be, as in "b starves more jobs"; or
 * NULL. Jobs that are never served make the others quicker, and wasted work keeps chips busy. */
const char *comparison_caveat(const struct study *study, const struct metric_ref *metric);

/* The first point from `first` on, of `count`, that is met; or NULL. */
const struct point *first_met(const struct study *study, size_t first, size_t count);

#endif
