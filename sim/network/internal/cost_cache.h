/* The SimGrid method for a job that has its links to itself. Each cost comes from a subsimulation,
 * is remembered up to translation, and lives as long as the timer. NULL on failure. */
#ifndef SIM_NETWORK_INTERNAL_COST_CACHE_H
#define SIM_NETWORK_INTERNAL_COST_CACHE_H

#include "sim/network/internal/timer_state.h"

const struct collective_cost *simulated_cost(struct comm_timer *timer,
                                             const struct network_view *view,
                                             const struct phase *phase, struct podsim_error *err);

/* For a view that lists its chips. Appends the channels used to `footprint`. */
const struct collective_cost *simulated_scattered_cost(struct comm_timer *timer,
                                                       const struct network_view *view,
                                                       const struct phase *phase,
                                                       struct footprint *footprint,
                                                       struct podsim_error *err);

/* For a view with impairments. Like faults share one subsimulation. */
const struct collective_cost *simulated_damaged_cost(struct comm_timer *timer,
                                                     const struct network_view *view,
                                                     const struct phase *phase,
                                                     struct podsim_error *err);

/* Where the cost is kept. The question is left in `timer->request`. */
void **cost_cache_place(struct comm_timer *timer, const struct network_view *view,
                        const struct phase *phase);
void cost_cache_release(struct comm_timer *timer);

#endif
