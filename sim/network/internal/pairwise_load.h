/* The link-load method for a `pairwise` with too many messages for task graphs. */
#ifndef SIM_NETWORK_INTERNAL_PAIRWISE_LOAD_H
#define SIM_NETWORK_INTERNAL_PAIRWISE_LOAD_H

#include "sim/network/internal/load_fold.h"

/* Its rounds for each that can be followed by so many ranks, at least 1. Infinite if too few can.
 */
double pairwise_excess(const struct survey *survey, double ranks);

/* Whether senders queue for a few receivers, which only a long sample shows. */
bool pairwise_has_queues(const struct load_stream *stream);

/* Of the shortest sample that is accurate. */
double pairwise_sample_work(const struct survey *survey, double ranks, bool has_queues);

/* Follows one round in `excess`. Leaves the time NAN if that is infinite, unless senders queue. */
bool follow_pairwise(const struct load_fold *fold, double excess, double give_up_s,
                     struct link_load *load, struct podsim_error *err);

#endif
