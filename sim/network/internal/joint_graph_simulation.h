/* The subsimulation that plays the messages of several jobs' graphs together. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_GRAPH_SIMULATION_H
#define SIM_NETWORK_INTERNAL_JOINT_GRAPH_SIMULATION_H

#include "sim/network/comm_timer.h"
#include "sim/network/internal/joint_steps.h"

/* A job, with a step that has a schedule. */
struct joint_graph {
    const struct contender *contender;
    const struct step_timing *timing;
    struct joint_plan plan;
    double runs; /* of its step as played, in the longest of any job */
};

struct joint_effort {
    double steps;
    double most_work; /* of following one */
    enum timing_method method;
};

/* Stores what joint_steps_play does, or NULL if a step is too much to follow. The
 * caller frees it. */
bool simulate_joint_graphs(struct comm_timer *timer, const struct joint_graph *jobs, size_t count,
                           struct joint_effort effort, double **added_s, struct podsim_error *err);

#endif
