/* A selection strategy: the healthiest chips first, since a job runs at the speed of its slowest.
 */
#include "podsim/plugin.h"

#include <stdlib.h>

struct ranked {
    double health;
    int chip;
};

static int by_health(const void *a, const void *b)
{
    const struct ranked *first = a;
    const struct ranked *second = b;
    if (first->health != second->health)
        return first->health > second->health ? -1 : 1;
    return first->chip - second->chip;
}

static bool choose(const struct podsim_candidates *candidates, int count, int *chips,
                   struct podsim_error *err)
{
    int total = podsim_roster_chips(candidates->roster);
    struct ranked *ranking = calloc(total, sizeof *ranking);
    if (!ranking)
        return podsim_out_of_memory(err);
    size_t found = 0;
    for (int chip = 0; chip < total; chip++)
        if (podsim_is_candidate(candidates, chip))
            ranking[found++] =
                (struct ranked){podsim_roster_state(candidates->roster, chip)->health, chip};
    qsort(ranking, found, sizeof *ranking, by_health);
    for (int i = 0; i < count; i++)
        chips[i] = ranking[i].chip;
    free(ranking);
    return true;
}

static const struct podsim_strategy healthiest = {
    .name = "healthiest",
    .summary = "the highest health first",
    .choose = choose,
};

const struct podsim_plugin podsim_plugin = {
    .version = PODSIM_PLUGIN_VERSION, .strategies = &healthiest, .strategy_count = 1};
