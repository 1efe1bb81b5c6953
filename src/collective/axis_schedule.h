/* A collective as one phase for each axis. Blocks are laid out like the ranks that own them, so the
 * blocks that a rank is responsible for form a box. Each phase cuts that box along one axis, among
 * the ranks on that axis, until only the rank's own block is left. */
#ifndef PODSIM_COLLECTIVE_AXIS_SCHEDULE_H
#define PODSIM_COLLECTIVE_AXIS_SCHEDULE_H

#include "collective/pass.h"

/* The islands are one more axis, after those of the grid. */
enum { ISLAND_AXIS = PODSIM_AXES, ALL_AXES = PODSIM_AXES + 1 };

struct podsim_phase {
    const struct podsim_axis_schedule *schedule;
    int axis;
    int members;
    bool closed;
    int halved_axis; /* on a twisted ring, the long axis that it also cuts in two; otherwise -1 */
    int low[ALL_AXES];
    int length[ALL_AXES];
};

struct podsim_axis_schedule {
    const struct podsim_task *task;
    int size[ALL_AXES];
    int at[ALL_AXES];
    struct podsim_range part; /* of each block; its buffer is the input */
    bool reversed;            /* rings run toward lower coordinates */
    int outlined;             /* as in struct podsim_pass */
    int phases;
    struct podsim_phase phase[ALL_AXES];
};

enum podsim_ring_style {
    PODSIM_ALWAYS_RINGS,     /* even where the closing message needs several hops */
    PODSIM_RINGS_AND_LINES,  /* lines where no link closes the ring */
    PODSIM_FOLLOWING_TWISTS, /* the same, and the first ring follows twisted links */
};

/* Takes the grid's axes in cyclic order from `first_axis`, then the islands, and skips any of
 * length 1. Covers whole blocks until `part` is changed. The schedule must not move. */
void podsim_axis_schedule_init(struct podsim_axis_schedule *schedule,
                               const struct podsim_task *task, int first_axis,
                               enum podsim_ring_style style);

/* The rank at a position of a phase, and the blocks that go to it. */
int podsim_phase_member(const struct podsim_phase *phase, int position);
struct podsim_range podsim_phase_chunk(const struct podsim_phase *phase, int position);

/* Plans move 0 to 2 * phases - 1: the phases in order, reducing or scattering, and then in reverse,
 * all-gathering or gathering. An operation that needs only one direction plans nothing for the
 * other. */
void podsim_axis_schedule_plan(const struct podsim_axis_schedule *schedule, int move,
                               struct podsim_lane *lane);

/* Plans the task with several schedules at once, so that every axis is busy in both directions. */
void podsim_plan_all_axes(const struct podsim_task *task, struct podsim_plan *plan);

/* An objection for algorithms that need one grid. */
const char *podsim_needs_one_grid(const struct podsim_task *task);

#endif
