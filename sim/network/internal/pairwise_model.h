/* A `pairwise` on so many chips that even a sample of its rounds is too much. It is followed on a
 * scale model whose busiest link is busy for as long as the real one. */
#ifndef SIM_NETWORK_INTERNAL_PAIRWISE_MODEL_H
#define SIM_NETWORK_INTERNAL_PAIRWISE_MODEL_H

#include "sim/network/internal/load_fold.h"

bool pairwise_needs_model(const struct load_fold *fold);

/* Leaves the time NAN if no model shows what matters. Release `load` even after a failure. */
bool follow_pairwise_model(const struct load_stream *stream, double give_up_s,
                           struct link_load *load, struct podsim_error *err);

#endif
