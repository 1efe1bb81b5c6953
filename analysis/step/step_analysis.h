/* What `podsim step` says of one kind of job, and the two ways to show it. */
#ifndef ANALYSIS_STEP_STEP_ANALYSIS_H
#define ANALYSIS_STEP_STEP_ANALYSIS_H

#include "analysis/step/search.h"
#include "sim/cluster/dry_run.h"
#include "sim/scenario/scenario.h"

#include <stdio.h>

struct step_question {
    double time_s; /* of the events to play; NaN for none */
    double tokens; /* NaN for each job's own steps */
    int places;    /* in a ranking of shardings; 0 for none */
};

struct step_analysis {
    const struct job_template *job_template;
    char *name;
    char *path; /* of its entry, as --set takes it */
    struct trial_placement placed;
    double steps;
    const struct imported_program *program; /* or NULL */
    /* Of a train job; otherwise NULL and unset. */
    const struct training *training;
    struct device_mesh mesh;
    struct sharding sharding;

    struct breakdown healthy; /* only if it runs */
    struct breakdown current; /* only if events were played, and it still advances */
    struct ranking ranking;
};

/* Release `out` even after a failure. */
bool analyse_step(const struct dry_run *dry_run, const struct step_question *question,
                  size_t source, int job_template, struct step_analysis *out,
                  struct podsim_error *err);
void step_analysis_release(struct step_analysis *analysis);

static inline bool step_analysis_runs(const struct step_analysis *analysis)
{
    return analysis->placed.rejection.status == PODSIM_OK;
}

static inline bool trial_placement_advances(const struct trial_placement *placed)
{
    return placed->kind && !placed->is_broken && placed->speed > 1e-30;
}

/* What follows from a step time. Metrics of tokens are NaN without `train`. */
struct throughput {
    double time_s; /* of all the steps */
    double cost_usd;
    double tokens;
    double tokens_per_s;
    double flop_per_s; /* of the model's, on one chip */
    double mfu;
};

struct throughput throughput_of(const struct step_analysis *analysis, double step_s);

/* With more than this much of its healthy run time left, the job gains by starting again on healthy
 * chips. NaN if it is not slowed, or would have to start from the beginning. */
double moving_pays_from_s(const struct step_analysis *analysis);

json_t *step_analysis_document(const struct step_analysis *analysis,
                               const struct step_question *question);
void print_step_analysis(const struct step_analysis *analysis, const struct step_question *question,
                         FILE *stream);

#endif
