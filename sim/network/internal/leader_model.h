/* A ring of leaders has as many messages as the square of its hosts. Its pace is set by the largest
 * host's blocks, which go all the way round, or by the slowest link, which carries everyone's.
 * Groups of rounds would hide the first, so a sample of the hosts is followed instead. */
#ifndef SIM_NETWORK_INTERNAL_LEADER_MODEL_H
#define SIM_NETWORK_INTERNAL_LEADER_MODEL_H

#include "sim/network/internal/link_load.h"

bool needs_leader_model(const struct load_stream *stream);

/* `load` has the loads of the real links, and gets the time. */
bool follow_leader_model(const struct load_stream *stream, struct link_load *load,
                         struct podsim_error *err);

#endif
