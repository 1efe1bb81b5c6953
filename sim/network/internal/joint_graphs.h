/* Times jobs that share links when some of them are graphs, such as programs. Traffic alone does
 * not show which delays add up, so their operations are played together. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H

#include "sim/network/comm_timer.h"

/* Adds to each member's current times. */
bool time_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         struct podsim_error *err);

#endif
