#include "collective/estimate.h"

#include "collective/team.h"
#include "topology/internal.h"

#include <math.h>

enum { MOST_ALGORITHMS = 16 };

/* On healthy, regular links, a rough estimate is seldom this many times the careful one. */
static const double roughness = 2.5;

/* Leaves `rough_s` infinite for those that cannot serve, and 0 where it would not be sound. */
static bool estimate_roughly(const struct podsim_call *call, const struct podsim_layout *layout,
                             double rough_s[MOST_ALGORITHMS], struct podsim_error *err)
{
    bool is_regular = !layout->chips && !(layout->group.twisted && podsim_call_is_whole(call)) &&
                      layout->topology->impaired_links == 0 &&
                      call->operation != PODSIM_ALL_TO_ALL_V &&
                      !podsim_operation_has_root(call->operation);
    for (size_t i = 0; i < MOST_ALGORITHMS; i++) {
        const struct podsim_algorithm *algorithm = podsim_algorithm_at(i);
        struct podsim_estimate estimate = {0};
        /* The first can do every operation, so its refusal means that the call is unsound. */
        bool serves = algorithm &&
                      (i == 0 || podsim_algorithm_applies(algorithm, call, &layout->group, NULL));
        if (serves && is_regular &&
            !podsim_estimate_with(PODSIM_ROUGH, algorithm, call, layout, &estimate, err))
            return false;
        rough_s[i] = serves ? estimate.time_s : INFINITY;
    }
    return true;
}

static size_t index_of_least(const double times_s[MOST_ALGORITHMS])
{
    size_t least = 0;
    for (size_t i = 1; i < MOST_ALGORITHMS; i++)
        least = times_s[i] < times_s[least] ? i : least;
    return least;
}

/* Careful estimates are dear, so only the promising get one. */
const struct podsim_algorithm *podsim_choose_algorithm(const struct podsim_call *call,
                                                       const struct podsim_layout *layout,
                                                       struct podsim_error *err)
{
    double rough_s[MOST_ALGORITHMS];
    if (!estimate_roughly(call, layout, rough_s, err))
        return NULL;
    size_t best = 0;
    double best_s = INFINITY;
    for (size_t next = index_of_least(rough_s);
         isfinite(rough_s[next]) && rough_s[next] <= roughness * best_s;
         next = index_of_least(rough_s)) {
        struct podsim_estimate estimate;
        if (!podsim_estimate(podsim_algorithm_at(next), call, layout, &estimate, err))
            return NULL;
        if (estimate.time_s < best_s || (estimate.time_s == best_s && next < best)) {
            best = next;
            best_s = estimate.time_s;
        }
        rough_s[next] = INFINITY;
    }
    return podsim_algorithm_at(best);
}
