/* The subsimulation that plays the messages of several jobs' graphs together. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPH_SIMULATION_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPH_SIMULATION_H

#include "sim/network/comm_timer.h"
#include "sim/network/internal/joint_steps.h"

/* A job, with a step that has a schedule and no stages. */
struct joint_graph {
    const struct contender *contender;
    const struct step_timing *timing;
    struct joint_plan plan;
    double runs; /* of its step as played, in the longest of any job */
};

/* Stores what joint_steps_play does, for so many steps, unless one is too much to follow. */
bool simulate_joint_graphs(struct comm_timer *timer, const struct joint_graph *jobs, size_t count,
                           double steps, enum timing_method method, double *added_s,
                           bool *is_played, struct podsim_error *err);

#endif
