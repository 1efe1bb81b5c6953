/* Finds the fastest ways to shard a train job on its chips. */
#ifndef ANALYSIS_STEP_SEARCH_H
#define ANALYSIS_STEP_SEARCH_H

#include "analysis/step/breakdown.h"
#include "sim/workload/training/train_job.h"

/* A pipeline ranks as if it were so much slower, unless the device has measured runs of its kind.
 * Few predictions of measured runs miss by more. */
enum { UNCHECKED_PERCENT = 30 };

struct candidate {
    struct training training;
    struct sharding sharding;
    double memory_bytes;
    double bound_s; /* which its step cannot beat */
    double step_s;
    double handicap; /* what its times are multiplied by, to rank it */
};

struct ranking {
    LIST(struct candidate) best; /* in order; the caller frees the items */
    int shardings;               /* that suit the model and the chips */
    int fitting;                 /* of those, in memory */
    int left_out;                /* of those, that might rank but were too expensive to simulate */
};

/* Tries every set of degrees, and also `remat` and `microbatches` where the job leaves them open.
 * `chips` gives all but the step. */
bool rank_shardings(const struct train_job *job, struct device_mesh mesh, const struct trial *chips,
                    int places, struct ranking *out, struct podsim_error *err);

#endif
