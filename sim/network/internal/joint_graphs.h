/* Times jobs that share links when some of them are graphs, such as programs. Traffic alone does
 * not show which delays add up, so their operations are played together. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H

#include "sim/network/comm_timer.h"

static inline bool plays_as_graph(const struct step_timing *timing)
{
    return timing->scheduled && timing->scheduled->schedule.graph.stages.count == 0;
}

/* Each member has phases, or plays as a graph. Adds to its current times, unless the
 * steps are too long for that. */
bool time_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         bool *is_timed, struct podsim_error *err);

#endif
