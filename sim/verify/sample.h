/* Real buffers for every rank of a collective: known inputs, and a check of the outputs. */
#ifndef SIM_VERIFY_SAMPLE_H
#define SIM_VERIFY_SAMPLE_H

#include "collective/build.h"

struct verdict {
    bool verified;   /* every rank holds exactly what the operation defines */
    uint64_t digest; /* of every rank's output, in rank order */
};

struct sample;

/* Refuses, with PODSIM_INVALID and a size that would do, a run whose buffers would not fit the
 * memory limit. Call it first. */
bool sample_fits(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                 const struct podsim_group *group, struct podsim_error *err);

/* Borrows both. Outputs are shared with child processes. */
struct sample *sample_create(const struct podsim_call *call, const struct podsim_group *group);
void sample_destroy(struct sample *sample);

const void *sample_input(const struct sample *sample, int rank);
void *sample_output(const struct sample *sample, int rank);

struct verdict sample_judge(const struct sample *sample);

#endif
