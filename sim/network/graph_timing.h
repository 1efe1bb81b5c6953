/* Times a step that has a schedule in place of an order of phases. A comm_timer must have timed its
 * collectives. Its operations start as soon as they can, and those that overlap share the links. */
#ifndef SIM_NETWORK_GRAPH_TIMING_H
#define SIM_NETWORK_GRAPH_TIMING_H

#include "sim/network/op_times.h"
#include "sim/network/step_timing.h"

/* At the timing's speed, with its phases' current times. Release `out` even after a failure. */
bool graph_timing_of_ops(const struct step_timing *timing, struct op_times *out,
                         struct podsim_error *err);
void op_times_release(struct op_times *times);

/* The same for the whole step alone, which is remembered. */
bool graph_timing_of_step(const struct step_timing *timing, double *step_s,
                          struct podsim_error *err);

#endif
