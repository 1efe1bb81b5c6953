/* Plays a collective with real buffers, which move in the order in which the simulation reaches
 * each step. */
#ifndef SIM_COST_CARGO_H
#define SIM_COST_CARGO_H

#include "sim/cost/stage.h"
#include "sim/verify/sample.h"

/* Like solo_play, for a stage that was built rank by rank. It frees nothing, as befits a probe. */
bool cargo_play(const struct stage *stage, double *time_s, struct verdict *verdict,
                struct podsim_error *err);

#endif
