/* Groups of ranks, all of one size, that do a collective at the same time. Other ranks stay out of
 * it. A permute has groups of two, a source and its target. A rank may be in several. */
#ifndef SIM_GRAPH_RANK_GROUPS_H
#define SIM_GRAPH_RANK_GROUPS_H

#include "podsim/collective.h"

struct rank_groups {
    int count;
    int size;
    int ranks[]; /* group after group */
};

/* The caller fills in the ranks, and frees it. */
struct rank_groups *rank_groups_create(int count, int size);

static inline size_t rank_groups_ranks(const struct rank_groups *groups)
{
    return (size_t)groups->count * groups->size;
}

static inline size_t rank_groups_bytes(const struct rank_groups *groups)
{
    return sizeof *groups + rank_groups_ranks(groups) * sizeof *groups->ranks;
}

/* Whether they are just the teams of some axes and part of `whole`, which it then stores in `call`.
 * Those can be folded. Not for a permute. */
bool rank_groups_find_teams(const struct rank_groups *groups, const struct podsim_group *whole,
                            struct podsim_call *call);

#endif
