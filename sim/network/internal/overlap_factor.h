/* Mean loads do not show whether collectives want a link at the same moment. So each set that runs
 * at once is also timed message by message, from a common start. Its factor is what the speeds from
 * mean loads must be multiplied by, while just that set runs, to give that time. */
#ifndef SIM_NETWORK_INTERNAL_OVERLAP_FACTOR_H
#define SIM_NETWORK_INTERNAL_OVERLAP_FACTOR_H

#include "sim/network/step_timing.h"

struct overlap_factors {
    const struct step_timing *timing;
    const struct resource_loads *loads; /* by phase; borrowed */
    struct table known;                 /* by set */
    /* The work stays within a few times that of timing the collectives alone. Past these, the
     * factor is 1. */
    double sets_left, messages_left;
};

struct overlap_factors overlap_factors_open(const struct step_timing *timing,
                                            const struct resource_loads *loads);
void overlap_factors_release(struct overlap_factors *factors);

/* `phases` has up to MAX_STREAMS, in ascending order. NaN after a failure. */
double overlap_factor(struct overlap_factors *factors, const int *phases, int count,
                      struct podsim_error *err);

#endif
