/* What simulating a collective would cost this machine, roughly, so that work too large can be
 * refused before it starts. It is a formula, so every machine refuses the same. */
#ifndef SIM_NETWORK_INTERNAL_SIMULATION_COST_H
#define SIM_NETWORK_INTERNAL_SIMULATION_COST_H

#include "sim/network/internal/compile.h"
#include "support/quantity.h"

struct simulation_cost {
    double cpu_s;
    double memory_bytes;
    double simulated_s; /* the collective's own time, by estimate */
};

/* Each rank that is played stands for `multiplicity`. */
struct simulation_cost simulation_cost_of(const struct collective_instance *instance,
                                          const struct podsim_estimate *estimate, int multiplicity);

bool simulation_is_affordable(struct simulation_cost cost);

/* Of one that is not affordable: "about 12 min, and the limit is 1 min". */
struct short_text show_excess(struct simulation_cost cost);

#endif
