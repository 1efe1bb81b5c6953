/* Among graphs, a job whose phases follow each other is played as a graph too, and a pipeline that
 * shares more than uplinks cannot fold its stages. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_PHASES_H
#define SIM_NETWORK_INTERNAL_JOINT_PHASES_H

#include "sim/network/comm_timer.h"

/* Start from all zeroes. */
struct phase_graph {
    struct step step;          /* for phases, with a loop for each at its top level */
    struct step_timing timing; /* with the times of its collectives, but not of a step */
};

static inline bool plays_as_it_is(const struct contender *contender)
{
    return contender->timing->scheduled &&
           (!contender->timing->folds_stages || contender->shares_only_uplinks);
}

/* Release `out` even after a failure. */
bool phase_graph_of(struct comm_timer *timer, const struct contender *contender,
                    struct phase_graph *out, struct podsim_error *err);
void phase_graph_release(struct phase_graph *graph);

/* Shares out what is added to a step among its phases, as `loops_s` was added to their loops. */
void slow_phases(struct step_timing *timing, double added_s, const double *loops_s);

#endif
