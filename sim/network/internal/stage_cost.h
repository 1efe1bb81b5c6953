/* On a slice, the stages of a pipeline seldom use each other's links. So a stage's collective may
 * be timed as if all stages did it, which folds, on links that have only that stage's faults. Its
 * loads are then only those on the pods' uplinks and on the faulty links. */
#ifndef SIM_NETWORK_INTERNAL_STAGE_COST_H
#define SIM_NETWORK_INTERNAL_STAGE_COST_H

#include "sim/network/step_timing.h"

/* For a pipeline, whenever its view changes. Stages that do meet are folded only on large slices.
 * They are lone if they fold and never meet. */
void choose_stage_folding(struct step_timing *timing);

/* As cached_cost_with_loads, for a phase of a scheduled step, which has its timer and its view. */
const struct collective_cost *scheduled_cost_with_loads(const struct step_timing *timing, int phase,
                                                        struct resource_loads *loads,
                                                        struct podsim_error *err);

#endif
