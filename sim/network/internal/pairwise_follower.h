/* Follows rounds of `pairwise`. No two of its messages have the same route, so each is planned and
 * routed only when it is sent. */
#ifndef SIM_NETWORK_INTERNAL_PAIRWISE_FOLLOWER_H
#define SIM_NETWORK_INTERNAL_PAIRWISE_FOLLOWER_H

#include "sim/network/internal/load_fold.h"
#include "sim/network/internal/round_sample.h"

/* Plays these rounds one after another, without the launch. A message of fewer than `fewest_routed`
 * elements loads no link, and takes the time that `rough` has for its round. Release `load` even
 * after a failure. */
bool follow_pairwise_rounds(const struct load_fold *fold, const struct int_list *rounds,
                            const struct rough_round *rough, double fewest_routed, double give_up_s,
                            struct link_load *load, struct podsim_error *err);

#endif
