/* The cost of a phase for a job that has its links to itself. It is remembered up to translation,
 * and lives as long as the timer. NULL on failure. */
#ifndef SIM_NETWORK_INTERNAL_COST_CACHE_H
#define SIM_NETWORK_INTERNAL_COST_CACHE_H

#include "sim/network/internal/timer_state.h"

/* For a view that does not list its chips, and collectives that do not list their ranks. */
const struct collective_cost *cached_cost(struct comm_timer *timer, const struct network_view *view,
                                          const struct phase *phase, struct podsim_error *err);

/* For any. Appends the phase's loads, in the view's own numbers. */
const struct collective_cost *cached_cost_with_loads(struct comm_timer *timer,
                                                     const struct network_view *view,
                                                     const struct phase *phase,
                                                     struct resource_loads *loads,
                                                     struct podsim_error *err);

void cost_cache_release(struct comm_timer *timer);

#endif
