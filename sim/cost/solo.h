/* What the probes that play one collective on its own have in common. */
#ifndef SIM_COST_SOLO_H
#define SIM_COST_SOLO_H

#include "sim/cost/probe.h"
#include "sim/cost/stage.h"

/* Ends a request with what solo_open takes from it. `collective` need not outlive the prober. */
void solo_pack(struct parcel *request, const struct site *site,
               const struct collective *collective);

/* A stage with the one act, not yet built, that lasts as long as the probe. NULL on failure. */
struct stage *solo_open(struct parcel *request, bool moves_data, struct podsim_error *err);

/* Runs the engine. Of the hooks, `finished` is not used. */
bool solo_play(const struct act *act, struct execution_hooks hooks, double *time_s,
               struct podsim_error *err);

/* For a probe whose engine has run out of things to do before its collective finished. */
bool fail_for_deadlock(const struct podsim_algorithm *algorithm, struct podsim_error *err);

#endif
