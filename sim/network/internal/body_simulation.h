/* Lets SimGrid play the bodies in which operations use links at once, as far as that takes about a
 * second. The link-load method follows the messages of as many more as it can. */
#ifndef SIM_NETWORK_INTERNAL_BODY_SIMULATION_H
#define SIM_NETWORK_INTERNAL_BODY_SIMULATION_H

#include "sim/network/op_times.h"
#include "sim/network/step_timing.h"

/* Replaces their times. If there are any, no body is left as known. */
bool play_bodies(const struct step_timing *timing, struct op_times *times,
                 struct podsim_error *err);

#endif
