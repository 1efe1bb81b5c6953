/* A pass is a reduce-scatter or an all-gather among a few ranks on a ring or a line, in one round
 * fewer than there are ranks. Several algorithms are made of passes. */
#ifndef PODSIM_COLLECTIVE_PASS_H
#define PODSIM_COLLECTIVE_PASS_H

#include "collective/algorithms.h"

/* One lane's progress through a plan. */
struct podsim_lane {
    struct podsim_plan *plan;
    struct podsim_tag tag;     /* its next round */
    int after;                 /* the step that its next round waits for */
    enum podsim_buffer holder; /* where its data are now */
    enum podsim_buffer work;   /* where passes put theirs */
};

struct podsim_pass {
    int members;
    int position; /* this rank's */
    bool closed;  /* a ring runs one way; a line runs both ways at once */
    /* Optional: where this rank's own chunk ends in a reduce-scatter, or starts in an all-gather.
     */
    const struct podsim_range *own;
    const void *context;
    int (*member)(const void *context, int position);
    struct podsim_range (*chunk)(const void *context, int position); /* its buffer is ignored */
    int outlined; /* unless 0, a line is planned in outline, with about so many chunks relayed */
};

/* Each member ends with the sum of everyone's copy of its own chunk. */
void podsim_pass_reduce_scatter(const struct podsim_pass *pass, struct podsim_lane *lane);

/* Each member starts with its own chunk, and ends with all of them in the work buffer. */
void podsim_pass_all_gather(const struct podsim_pass *pass, struct podsim_lane *lane);

#endif
