/* The ranks of a collective, and their layout. This is all that an algorithm knows of a machine. */
#ifndef PODSIM_GROUP_H
#define PODSIM_GROUP_H

#include "podsim/topology.h"

PODSIM_BEGIN

/* Ranks are numbered like chips: island by island, with the last axis fastest. Ranks that lie in
 * no regular shape form one open axis. */
struct podsim_group {
    struct podsim_shape shape; /* of one island */
    int islands;               /* at least 1 */
    bool wrap[PODSIM_AXES];
    bool twisted;
    bool switched;
    /* Set only when islands hold unequal numbers of ranks: island i has ranks island_starts[i] up
     * to island_starts[i + 1], and `shape` is unused. Borrowed. */
    const int *island_starts;
};

/* `ranks` ranks in a row, with nothing known of the links between them. */
struct podsim_group podsim_group_flat(int ranks);

/* Every chip of a topology, if that is a regular shape, and otherwise a flat group. */
struct podsim_group podsim_group_whole(const struct podsim_topology *topology);

/* The shape that `chips`, in rank order, happen to form. `island_starts` has room for `ranks` + 1
 * entries, and the group may borrow it. */
struct podsim_group podsim_group_of(const struct podsim_topology *topology, const int *chips,
                                    int ranks, int *island_starts);

int podsim_group_ranks(const struct podsim_group *group);

/* Sets of axes. The empty set stands for all of them. */
enum {
    PODSIM_AXIS_X = 1,
    PODSIM_AXIS_Y = 2,
    PODSIM_AXIS_Z = 4,
    PODSIM_AXIS_ISLANDS = 8,
};

/* The order in which a ring visits a team, and its inverse. On a grid, each rank is one link from
 * the next wherever the grid has such a cycle. */
int podsim_ring_rank(const struct podsim_group *team, int position);
int podsim_ring_position(const struct podsim_group *team, int rank);

PODSIM_END

#endif
