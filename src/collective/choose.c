#include "collective/estimate.h"

#include <math.h>

const struct podsim_algorithm *podsim_choose_algorithm(const struct podsim_call *call,
                                                       const struct podsim_layout *layout,
                                                       struct podsim_error *err)
{
    const struct podsim_algorithm *best = NULL;
    double best_s = INFINITY;
    for (size_t i = 0; podsim_algorithm_at(i); i++) {
        const struct podsim_algorithm *algorithm = podsim_algorithm_at(i);
        struct podsim_estimate estimate;
        /* The first can do every operation, so its refusal means that the call is unsound. */
        if (i > 0 && !podsim_algorithm_applies(algorithm, call, &layout->group, NULL))
            continue;
        if (!podsim_estimate(algorithm, call, layout, &estimate, err))
            return NULL;
        if (estimate.time_s < best_s) {
            best = algorithm;
            best_s = estimate.time_s;
        }
    }
    return best;
}
