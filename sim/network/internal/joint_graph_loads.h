/* Plays several jobs' graphs together by the loads of their collectives. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPH_LOADS_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPH_LOADS_H

#include "sim/network/internal/joint_graph_simulation.h"

/* Stores what joint_steps_play does. At their peak, collectives want the whole of every link that
 * they use, all the time. */
bool load_joint_graphs(const struct joint_graph *jobs, size_t count, double steps, bool at_peak,
                       double *added_s, struct podsim_error *err);

#endif
