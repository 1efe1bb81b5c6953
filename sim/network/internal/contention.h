/* Jobs that share links have no step time of their own. A probe plays them together from where each
 * is, for some steps, and each then goes on at the mean pace that it showed. */
#ifndef SIM_NETWORK_INTERNAL_CONTENTION_H
#define SIM_NETWORK_INTERNAL_CONTENTION_H

#include "sim/network/step_timing.h"

struct contender {
    const struct network_view *view; /* with the fleet's numbers for its links */
    bool keeps_to_itself;       /* it shares only pods' uplinks, so its own links may be folded */
    struct step_timing *timing; /* as if it were alone */
    double progress;
    double speed;
    const struct footprint *footprint; /* in the fleet's numbers */
};

/* Replaces the current times of each contender's pace, and says whether a sketch stood in. */
bool contention_set_times(struct cost_cache *cache, const struct contender *contenders,
                          size_t count, bool *is_fluid, struct podsim_error *err);

#endif
