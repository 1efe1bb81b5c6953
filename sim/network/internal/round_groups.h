/* Where a collective has too many rounds to follow, they are put in groups. One round of each
 * stands for all of it, with its bytes and latencies multiplied. */
#ifndef SIM_NETWORK_INTERNAL_ROUND_GROUPS_H
#define SIM_NETWORK_INTERNAL_ROUND_GROUPS_H

#include "sim/network/internal/instance.h"

/* All zeroes keeps every round. */
struct round_groups {
    int *sizes; /* by round: of the group that it stands for, or 0 */
    int rounds;
    double scale;            /* multiplies the sizes */
    bool repeats_peers;      /* within each group, so that no link is left out */
    struct int_list sampled; /* otherwise, the rounds that are kept */
    int outlined;            /* or else, for lines, the chunks that are */
    int *next_kept; /* by round, if it repeats peers: so that a plan need not look at every one */
};

/* On an axis that does not wrap, each link is busy in other rounds. Groups of them would err by up
 * to a third, so lines are planned in outline instead. */
bool passes_along_lines(const struct collective_instance *instance);

/* Between hosts of unequal size, only the first rank of each takes part in most rounds. */
bool has_ring_of_leaders(const struct collective_instance *instance);

/* Groups of `wanted` rounds, rounded up, or more where that is as accurate, which end where a
 * lane's peers or sizes change if they can. */
bool round_groups_find(const struct collective_instance *instance, int rounds, double wanted,
                       struct round_groups *out, struct podsim_error *err);

/* A pass along a long axis, or round a long ring, has much the same round over and over. This cuts
 * each into `wanted` groups, and keeps all other rounds. */
struct round_groups round_groups_of_long_passes(const struct collective_instance *instance,
                                                int wanted);

/* Enough of those for a look at a plan. */
struct round_groups round_groups_for_a_look(const struct collective_instance *instance);

/* Of all the messages, those that are kept. */
double round_groups_share(const struct round_groups *groups,
                          const struct collective_instance *instance);

void round_groups_release(struct round_groups *groups);

/* A rank's plan, which may lack the rounds that are not kept. */
bool round_groups_plan(const struct round_groups *groups,
                       const struct collective_instance *instance, int rank,
                       struct podsim_plan *plan, struct podsim_error *err);

/* Marks the rounds in which a message waits for more than one lane, and says if there are any. */
bool mark_lane_joins(const struct podsim_plan *plan, int rounds, bool *joins);

static inline double round_weight(const struct round_groups *groups, int round)
{
    return groups->sizes && round < groups->rounds ? groups->scale * groups->sizes[round] : 1;
}

#endif
