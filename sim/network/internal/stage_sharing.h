/* A pass through a stage loads the links in bursts, which its mean loads hide. So where a pipeline
 * is too large to follow, its collectives are played one by one, each at its own mean loads. */
#ifndef SIM_NETWORK_INTERNAL_STAGE_SHARING_H
#define SIM_NETWORK_INTERNAL_STAGE_SHARING_H

#include "sim/network/op_times.h"
#include "sim/network/step_timing.h"

/* Replaces the times of a pipeline's top level, if its stages may meet and it has not been played.
 */
bool share_stage_loads(const struct step_timing *timing, struct op_times *times,
                       struct podsim_error *err);

#endif
