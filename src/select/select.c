#include "algorithm_error.h"
#include "select/bits.h"
#include "select/strategy.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_built_in(const struct podsim_strategy *strategy)
{
    size_t i = 0;
    while (podsim_strategy_at(i) && podsim_strategy_at(i) != strategy)
        i++;
    return podsim_strategy_at(i);
}

bool podsim_strategy_ask(const struct podsim_strategy *strategy,
                         const struct podsim_topology *topology, const struct podsim_roster *roster,
                         uint64_t *bits, int count, int *chips, struct podsim_error *err)
{
    const struct podsim_candidates candidates = {topology, roster, bits, strategy->context};
    struct podsim_error cause;
    cause.status = PODSIM_ILLEGAL_DECISION;
    cause.message[0] = '\0';
    if (!strategy->choose(&candidates, count, chips, &cause))
        return podsim_fail_in(err, "strategy", strategy->name, &cause);
    if (is_built_in(strategy))
        return true;
    for (int i = 0, end = podsim_roster_chips(roster); i < count; i++) {
        if (chips[i] < 0 || chips[i] >= end || !bits_has(bits, chips[i]))
            return podsim_fail(
                err, PODSIM_ILLEGAL_DECISION,
                "strategy %s chose chip %d, which is no candidate or was chosen twice",
                strategy->name, chips[i]);
        bits_put(bits, chips[i], false);
    }
    return true;
}

static bool count_enough(const struct podsim_roster *roster, uint64_t bytes,
                         struct podsim_selection *out, struct podsim_error *err)
{
    if (out->usable == 0)
        return podsim_fail(err, PODSIM_NO_USABLE_DEVICE, "no chip is usable");
    uint64_t each = podsim_roster_capacity(roster, 0);
    if (__builtin_mul_overflow(each, (uint64_t)out->usable, &out->covered_bytes))
        out->covered_bytes = UINT64_MAX;
    if (out->covered_bytes < bytes)
        return podsim_fail(err, PODSIM_INSUFFICIENT_MEMORY,
                           "%d usable chips hold %" PRIu64 " of the %" PRIu64 " bytes needed",
                           out->usable, out->covered_bytes, bytes);
    out->count = bytes == 0 ? 1 : (int)((bytes - 1) / each + 1);
    return true;
}

bool podsim_select(const struct podsim_strategy *strategy, const struct podsim_topology *topology,
                   const struct podsim_roster *roster, uint64_t bytes, int *chips,
                   struct podsim_selection *out, struct podsim_error *err)
{
    *out = (struct podsim_selection){0};
    int total = podsim_roster_chips(roster);
    if (total == 0)
        return true;
    if (total != podsim_topology_spec(topology)->chips)
        return podsim_fail(err, PODSIM_INVALID, "the roster has %d chips and the topology %d",
                           total, podsim_topology_spec(topology)->chips);

    uint64_t *usable = calloc(bits_words(total), sizeof *usable);
    if (!usable)
        return podsim_out_of_memory(err);
    for (int chip = 0; chip < total; chip++) {
        if (podsim_roster_usable(roster, chip)) {
            bits_put(usable, chip, true);
            out->usable++;
        }
    }
    bool chosen = count_enough(roster, bytes, out, err) &&
                  podsim_strategy_ask(strategy, topology, roster, usable, out->count, chips, err);
    free(usable);
    return chosen;
}
