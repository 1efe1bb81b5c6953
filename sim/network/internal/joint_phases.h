/* Among graphs, a job whose phases follow each other is played as a graph too. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_PHASES_H
#define SIM_NETWORK_INTERNAL_JOINT_PHASES_H

#include "sim/network/comm_timer.h"

/* Its top level has a loop for each phase. Start from all zeroes. */
struct phase_graph {
    struct step step;
    struct step_timing timing; /* with the costs of its collectives, and no times */
};

/* Release `out` even after a failure. */
bool phase_graph_of(struct comm_timer *timer, const struct contender *contender,
                    struct phase_graph *out, struct podsim_error *err);
void phase_graph_release(struct phase_graph *graph);

/* Shares out what is added to a step among its phases, as `loops_s` was added to their loops. */
void slow_phases(struct step_timing *timing, double added_s, const double *loops_s);

#endif
