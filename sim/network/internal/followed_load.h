/* Follows collectives message by message, with their rounds in groups where that would be too much.
 */
#ifndef SIM_NETWORK_INTERNAL_FOLLOWED_LOAD_H
#define SIM_NETWORK_INTERNAL_FOLLOWED_LOAD_H

#include "sim/network/internal/stream_detail.h"

/* The streams start together. These two leave the time NAN if the work would still be too much. */
bool follow_fold(const struct load_fold *fold, double excess, double give_up_s,
                 struct link_load *load, struct podsim_error *err);

/* For a `ring` with a root. Only its first segments are followed, about `work` in all. */
bool follow_pipeline(const struct load_fold *fold, double work, double give_up_s,
                     struct link_load *load, struct podsim_error *err);

#endif
