/* Among other jobs, a pipeline, or a graph too long to play, stands as phases that load the links
 * as much. Each of its collectives is then slowed as much as the phase of its kind. */
#ifndef SIM_NETWORK_INTERNAL_SCHEDULED_TRAFFIC_H
#define SIM_NETWORK_INTERNAL_SCHEDULED_TRAFFIC_H

#include "sim/network/step_timing.h"

/* Release `traffic` even after a failure. */
bool traffic_of_schedule(const struct step_timing *timing, struct step_timing *traffic,
                         struct podsim_error *err);

/* `traffic` has the current times that it got beside the others. */
bool slow_schedule(struct step_timing *timing, const struct step_timing *traffic,
                   struct podsim_error *err);

#endif
