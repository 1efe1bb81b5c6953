/* The link-load method for a `pairwise` with too many messages for task graphs. */
#ifndef SIM_NETWORK_INTERNAL_PAIRWISE_LOAD_H
#define SIM_NETWORK_INTERNAL_PAIRWISE_LOAD_H

#include "sim/network/internal/load_fold.h"

/* Its rounds for each that can be followed, at least 1. Infinite if too few can. */
double pairwise_excess(const struct load_fold *fold);

/* Follows one round in `excess`. Leaves the time NAN if that is infinite, unless a few receivers
 * set the pace. */
bool follow_pairwise(const struct load_fold *fold, double excess, double give_up_s,
                     struct link_load *load, struct podsim_error *err);

#endif
