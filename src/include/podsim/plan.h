/* A plan is one rank's part in a collective: sends, receives, reductions and copies, with their
 * dependencies. Algorithms build plans; executors run them, on real or simulated links. */
#ifndef PODSIM_PLAN_H
#define PODSIM_PLAN_H

#include "podsim/error.h"

#include <stdint.h>

PODSIM_BEGIN

enum podsim_buffer { PODSIM_INPUT, PODSIM_OUTPUT, PODSIM_SCRATCH };

enum { PODSIM_RANGE_DEPTH = 4 };

/* A run of `length` elements at `offset`, repeated at strides, repeat[0] fastest. A count of 0
 * means 1, so a plain range names only its first three members. */
struct podsim_range {
    enum podsim_buffer buffer;
    uint64_t offset;
    uint64_t length;
    struct {
        uint64_t count;
        uint64_t stride;
    } repeat[PODSIM_RANGE_DEPTH];
};

/* A send meets the receive that names the same two ranks, lane and round. Lanes run side by side;
 * rounds count from 0 within a lane, and later ones wait only for earlier ones. */
struct podsim_tag {
    int lane;
    int round;
};

/* Steps are named by their index, and wait only for earlier ones. */
enum { PODSIM_AT_ONCE = -1 };

struct podsim_plan;

/* Each of these appends a step that begins when step `after` has ended, and returns its index. They
 * need no check: the plan is checked as a whole. */

/* Ends without waiting for the receive. */
int podsim_plan_send(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                     struct podsim_range from);
int podsim_plan_receive(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                        struct podsim_range to);

/* A receive that reduces: to = `from`, with the peer's message folded in. */
int podsim_plan_fold(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                     struct podsim_range from, struct podsim_range to);
int podsim_plan_copy(struct podsim_plan *plan, int after, struct podsim_range from,
                     struct podsim_range to);

/* to = the consecutive blocks of `from`, folded in order. Both ranges are plain. */
int podsim_plan_combine(struct podsim_plan *plan, int after, struct podsim_range from,
                        struct podsim_range to);

/* A step that ends when both have ended. */
int podsim_plan_join(struct podsim_plan *plan, int first, int second);

/* Reserves more scratch, and returns it as a plain range. */
struct podsim_range podsim_plan_scratch(struct podsim_plan *plan, uint64_t length);

PODSIM_END

#endif
