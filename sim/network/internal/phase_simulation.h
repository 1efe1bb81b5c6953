/* The subsimulation that plays the collectives of one phase. */
#ifndef SIM_NETWORK_INTERNAL_PHASE_SIMULATION_H
#define SIM_NETWORK_INTERNAL_PHASE_SIMULATION_H

#include "sim/graph/step.h"
#include "sim/network/internal/fork_server.h"
#include "sim/network/network_view.h"

/* Equal questions give equal bytes. */
void phase_request_pack(struct byte_buffer *request, bool exact, const struct network_view *view,
                        const struct phase *phase);

/* The answer is a collective_cost, and then the array of its footprint. */
subsimulation simulate_phase;

#endif
