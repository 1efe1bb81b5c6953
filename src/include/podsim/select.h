/* Choosing chips for a job that needs so much memory, or so many chips, in no particular shape. */
#ifndef PODSIM_SELECT_H
#define PODSIM_SELECT_H

#include "podsim/roster.h"
#include "podsim/topology.h"

#include <stddef.h>

PODSIM_BEGIN

/* What a strategy sees. Bit c % 64 of candidates[c / 64] is set when it may choose chip c. */
struct podsim_candidates {
    const struct podsim_topology *topology;
    const struct podsim_roster *roster;
    const uint64_t *bits;
    const void *context; /* the strategy's own */
};

static inline bool podsim_is_candidate(const struct podsim_candidates *candidates, int chip)
{
    return candidates->bits[chip / 64] >> (chip % 64) & 1;
}

struct podsim_strategy {
    const char *name;
    const char *summary;
    /* Stores `count` different candidates in `chips`, best first. There are always enough. */
    bool (*choose)(const struct podsim_candidates *candidates, int count, int *chips,
                   struct podsim_error *err);
    const void *context;
};

/* The built-in strategies in turn, the default first; NULL past the last. */
const struct podsim_strategy *podsim_strategy_at(size_t index);

struct podsim_selection {
    int count;
    int usable;             /* how many chips could have been chosen */
    uint64_t covered_bytes; /* their memory, saturating */
};

/* Chooses the fewest usable chips that hold `bytes`, and at least one, changing no state. `chips`
 * has room for the whole roster. After shutdown it succeeds with none. It fails with
 * PODSIM_NO_USABLE_DEVICE or PODSIM_INSUFFICIENT_MEMORY, and fills `out` even then. */
bool podsim_select(const struct podsim_strategy *strategy, const struct podsim_topology *topology,
                   const struct podsim_roster *roster, uint64_t bytes, int *chips,
                   struct podsim_selection *out, struct podsim_error *err);

PODSIM_END

#endif
