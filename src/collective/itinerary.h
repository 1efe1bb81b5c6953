/* Working axis by axis. Blocks are laid out like the ranks that own them, so the blocks that a rank
 * is responsible for form a box. Each leg cuts that box along one axis, among the ranks that stand
 * along it, until only the rank's own block is left. */
#ifndef PODSIM_COLLECTIVE_ITINERARY_H
#define PODSIM_COLLECTIVE_ITINERARY_H

#include "collective/pass.h"

/* The islands are one more axis, after those of the grid. */
enum { ISLAND_AXIS = PODSIM_AXES, ALL_AXES = PODSIM_AXES + 1 };

struct podsim_leg {
    const struct podsim_itinerary *itinerary;
    int axis;
    int members;
    bool closed;
    int halved_axis; /* on a twisted ring, the long axis that it also cuts in two; otherwise -1 */
    int low[ALL_AXES];
    int length[ALL_AXES];
};

struct podsim_itinerary {
    const struct podsim_task *task;
    int size[ALL_AXES];
    int at[ALL_AXES];
    struct podsim_range part; /* of each block; its buffer is the input */
    bool reversed;            /* rings run toward lower coordinates */
    int legs;
    struct podsim_leg leg[ALL_AXES];
};

enum podsim_style {
    PODSIM_ALWAYS_RINGS,     /* even where the closing message needs several hops */
    PODSIM_RINGS_AND_LINES,  /* lines where no link closes the ring */
    PODSIM_FOLLOWING_TWISTS, /* the same, and the first ring follows twisted links */
};

/* Takes the grid's axes in cyclic order from `first_axis`, then the islands, and skips any of
 * length 1. Covers whole blocks until `part` is changed. The itinerary must not move. */
void podsim_itinerary_open(struct podsim_itinerary *itinerary, const struct podsim_task *task,
                           int first_axis, enum podsim_style style);

/* The rank at a position of a leg, and the blocks that go to it. */
int podsim_leg_member(const struct podsim_leg *leg, int position);
struct podsim_range podsim_leg_chunk(const struct podsim_leg *leg, int position);

/* Plans one of twice as many moves as there are legs: down the legs, summing or scattering, and
 * then back, spreading or gathering. An operation that needs only one way plans nothing for the
 * other. */
void podsim_itinerary_move(const struct podsim_itinerary *itinerary, int move,
                           struct podsim_lane *lane);

/* Plans the task along several at once, so that every axis is busy in both directions. */
void podsim_follow_all_axes(const struct podsim_task *task, struct podsim_plan *plan);

/* An objection for algorithms that need one grid. */
const char *podsim_needs_one_grid(const struct podsim_task *task);

#endif
