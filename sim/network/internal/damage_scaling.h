/* Faults spoil symmetry, so a large damaged slice is expensive to simulate. But where a
 * collective's time is proportional to its size, so is the delay that faults add, and one
 * subsimulation serves every such size. */
#ifndef SIM_NETWORK_INTERNAL_DAMAGE_SCALING_H
#define SIM_NETWORK_INTERNAL_DAMAGE_SCALING_H

#include "sim/network/internal/cost_cache.h"

/* For a phase of one stream. Where scaling does not hold, this is simulated_damaged_cost. */
const struct collective_cost *scaled_damaged_cost(struct comm_timer *timer,
                                                  const struct network_view *view,
                                                  const struct phase *phase,
                                                  struct podsim_error *err);

#endif
