/* The rounds of `pairwise` all differ, so where they are too many to follow, a sample stands for
 * them. */
#ifndef SIM_NETWORK_INTERNAL_ROUND_SAMPLE_H
#define SIM_NETWORK_INTERNAL_ROUND_SAMPLE_H

#include "sim/network/internal/round_groups.h"
#include "sim/network/internal/survey.h"

/* The fewest rounds that should keep the error under 10%. */
double round_sample_fewest(const struct collective_instance *instance, const struct survey *survey);

/* Keeps about `wanted` rounds in `groups`, which has none yet. `plan` is the last rank's. */
void round_sample_take(const struct collective_instance *instance, const struct podsim_plan *plan,
                       int wanted, struct round_groups *groups);

#endif
