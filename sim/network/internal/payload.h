/* Plays a collective with real buffers, which move in the order in which the simulation reaches
 * each step. */
#ifndef SIM_NETWORK_INTERNAL_PAYLOAD_H
#define SIM_NETWORK_INTERNAL_PAYLOAD_H

#include "sim/network/internal/compiled_collectives.h"
#include "sim/verify/test_data.h"

/* Like single_collective_play, for a collective compiled rank by rank. It frees nothing, since its
 * process then ends. */
bool payload_play(const struct compiled_collectives *compiled, double *time_s,
                  struct verification *verification, struct podsim_error *err);

#endif
