/* A plan's representation, for executors. */
#ifndef PODSIM_COLLECTIVE_STEPS_H
#define PODSIM_COLLECTIVE_STEPS_H

#include "podsim/plan.h"

#define PODSIM_BUFFERS (PODSIM_SCRATCH + 1)

uint64_t podsim_range_elements(const struct podsim_range *range);

enum podsim_action {
    PODSIM_SEND,    /* `from` to the peer; ends without waiting for the receive */
    PODSIM_RECEIVE, /* to = the peer's message */
    PODSIM_FOLD,    /* to = `from`, with the peer's message folded in */
    PODSIM_COPY,    /* to = from */
    PODSIM_COMBINE, /* to = the consecutive blocks of `from`, folded in order; both are plain */
    PODSIM_JOIN,    /* only waits */
};

struct podsim_step {
    enum podsim_action action;
    int peer;
    struct podsim_tag tag;
    int after[2]; /* only a join has a second */
    struct podsim_range from;
    struct podsim_range to;
};

static inline bool podsim_step_has_peer(const struct podsim_step *step)
{
    return step->action == PODSIM_SEND || step->action == PODSIM_RECEIVE ||
           step->action == PODSIM_FOLD;
}

/* The elements that a step reads and writes in memory, beyond moving a message. */
double podsim_step_memory_elements(const struct podsim_step *step);

/* The rounds that a plan needs if it serves only for timing. Those past `rounds` all are. */
struct podsim_round_mask {
    const int *next; /* by round: the first from there on */
    int rounds;
};

/* Start from all zeroes. A plan may be built again and again, reusing its memory. */
struct podsim_plan {
    struct podsim_step *steps;
    int count;
    int capacity;
    uint64_t length[PODSIM_BUFFERS]; /* of each buffer, in elements, padding included */
    int max_steps;                   /* 0 for no limit */
    struct podsim_round_mask needed;
    bool exhausted; /* an append ran out of memory, or met that limit */
};

static inline int podsim_plan_next_round(const struct podsim_plan *plan, int round)
{
    return round < plan->needed.rounds ? plan->needed.next[round] : round;
}

static inline bool podsim_plan_needs_round(const struct podsim_plan *plan, int round)
{
    return podsim_plan_next_round(plan, round) == round;
}

void podsim_plan_release(struct podsim_plan *plan);

#endif
