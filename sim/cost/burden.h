/* What simulating a collective would cost this machine, roughly, so that work too large can be
 * refused before it starts. It is a formula, so every machine refuses the same. */
#ifndef SIM_COST_BURDEN_H
#define SIM_COST_BURDEN_H

#include "sim/cost/compile.h"
#include "support/quantity.h"

struct burden {
    double cpu_s;
    double memory_bytes;
    double simulated_s; /* the collective's own time, by estimate */
};

/* Each rank that is played stands for `multiplicity`. */
struct burden burden_of(const struct performance *performance,
                        const struct podsim_estimate *estimate, int multiplicity);

bool burden_is_bearable(struct burden burden);

/* Of one that is not bearable: "about 12 min, and the limit is 1 min". */
struct shown show_excess(struct burden burden);

#endif
