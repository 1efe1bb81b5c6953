/* Lets SimGrid play the whole graphs of jobs that share links. Their traffic alone does not show
 * which of the ranks' delays add up, where ranks have operations of their own. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPHS_H

#include "sim/network/comm_timer.h"

/* How many steps of each to play; 0 if one has no such graph, or if enough would take too long. */
double joint_graph_steps(const struct contender *members, size_t count);

/* Sets each member's current step to its mean over so many. */
bool play_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         double steps, struct podsim_error *err);

#endif
