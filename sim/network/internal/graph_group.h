/* Jobs that share links, as graphs, and how much of each is played. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_GROUP_H
#define SIM_NETWORK_INTERNAL_GRAPH_GROUP_H

#include "sim/network/internal/body_work.h"
#include "sim/network/internal/joint_graph_simulation.h"

struct graph_group {
    struct joint_graph *jobs;
    size_t count;
    double longest_s; /* of the steps, as they are played */

    /* Set by graph_group_plan. */
    size_t results;
    double steps; /* of that length */
};

/* Each job plays one step, stretched or cut to the longest. */
void graph_group_plan(struct graph_group *group);

/* Once each job has its graph, gives it as many shorter steps and repeats as are affordable.
 * Returns the work of all that then happens in the longest step, in which `folded_cpu_s` and
 * `played` count only the folding that is possible. */
struct body_work graph_group_refine(const struct graph_group *group);

void graph_group_hash(const struct graph_group *group, uint64_t key[2]);

#endif
