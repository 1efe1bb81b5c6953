/* Times the bodies of a scheduled step from what each collective takes alone. Where operations use
 * links at once, the link-load method slows them. */
#ifndef SIM_NETWORK_INTERNAL_BODY_TIMING_H
#define SIM_NETWORK_INTERNAL_BODY_TIMING_H

#include "sim/network/op_times.h"
#include "sim/network/step_timing.h"

/* Fills in every body that a step runs, but for those that are known already. */
bool time_bodies(const struct step_timing *timing, struct op_times *times,
                 struct podsim_error *err);

/* Likewise, once what can be played has been. In the other bodies, it corrects the mean loads by
 * following the messages of the collectives that overlap. */
bool refine_bodies(const struct step_timing *timing, struct op_times *times,
                   struct podsim_error *err);

#endif
