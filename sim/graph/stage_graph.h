/* A pipeline is written for any chips, with routines that its stages share and collectives that
 * name axes. To be timed, its stages are set apart: each gets routines of its own, whose
 * collectives also list its ranks. */
#ifndef SIM_GRAPH_STAGE_GRAPH_H
#define SIM_GRAPH_STAGE_GRAPH_H

#include "sim/graph/step.h"

/* Its teams have a rank of each stage, in order. */
struct podsim_call call_across_stages(const struct graph *graph);

/* From 0. */
int stage_of_rank(const struct graph *graph, const struct podsim_group *whole, int rank);

/* It lasts as long as `shared`. NULL after a failure. */
const struct step *step_with_stages_apart(struct scheduled_step *shared,
                                          const struct podsim_group *whole,
                                          struct podsim_error *err);

#endif
