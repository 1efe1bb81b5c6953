/* What `podsim step` says of one kind of job, and the two ways to show it. */
#ifndef ANALYSIS_STEP_APPRAISAL_H
#define ANALYSIS_STEP_APPRAISAL_H

#include "analysis/step/search.h"
#include "sim/cluster/outlook.h"

#include <stdio.h>

struct step_question {
    double time_s; /* of the events to play; NaN for none */
    double tokens; /* NaN for each job's own steps */
    int places;    /* in a ranking of shardings; 0 for none */
};

struct appraisal {
    const struct job_template *job_template;
    char *name;
    char *path; /* of its entry, as --set takes it */
    struct trial_placement placed;
    double steps;
    struct breakdown healthy; /* only if it runs */
    struct breakdown current; /* only if events were played, and it still advances */
    struct ranking ranking;
};

/* Release `out` even after a failure. */
bool appraise(struct dry_run *dry_run, const struct step_question *question, size_t source,
              int job_template, struct appraisal *out, struct podsim_error *err);
void appraisal_release(struct appraisal *appraisal);

static inline bool appraisal_runs(const struct appraisal *appraisal)
{
    return appraisal->placed.rejection.status == PODSIM_OK;
}

static inline bool trial_placement_advances(const struct trial_placement *placed)
{
    return placed->kind && !placed->is_broken && placed->speed > 1e-30;
}

/* What follows from a step time. Figures of tokens are NaN without `train`. */
struct yield {
    double time_s; /* of all the steps */
    double cost_usd;
    double tokens;
    double tokens_per_s;
    double flop_per_s; /* of the model's, on one chip */
    double mfu;
};

struct yield yield_of(const struct appraisal *appraisal, double step_s);

/* With more than this much of its healthy run time left, the job gains by starting again on healthy
 * chips. NaN if it is not slowed, or would have to start from the beginning. */
double moving_pays_from_s(const struct appraisal *appraisal);

json_t *appraisal_document(const struct appraisal *appraisal, const struct step_question *question);
void print_appraisal(const struct appraisal *appraisal, const struct step_question *question,
                     FILE *stream);

#endif
