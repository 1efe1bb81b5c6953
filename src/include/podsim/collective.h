/* Collective operations, and the algorithms that turn one into a plan for each rank. */
#ifndef PODSIM_COLLECTIVE_H
#define PODSIM_COLLECTIVE_H

#include "podsim/group.h"
#include "podsim/plan.h"
#include "podsim/reduce.h"

PODSIM_BEGIN

/* With n = `count` and p ranks in the team: */
enum podsim_operation {
    PODSIM_ALL_REDUCE,     /* n in, n out */
    PODSIM_ALL_GATHER,     /* n in, p * n out */
    PODSIM_REDUCE_SCATTER, /* p * n in, n out */
    PODSIM_ALL_TO_ALL,     /* p * n in, p * n out */
    PODSIM_ALL_TO_ALL_V,   /* as `counts` says */
    PODSIM_BROADCAST,      /* n in at the root, n out */
    PODSIM_REDUCE,         /* n in, n out at the root */
    PODSIM_GATHER,         /* n in, p * n out at the root */
    PODSIM_SCATTER,        /* p * n in at the root, n out */
    PODSIM_PERMUTE,        /* n in, n out: each rank's input goes to the next on the team's ring */
    PODSIM_BARRIER,        /* nothing in or out */
};

/* How many elements one position of a team sends to another in all_to_all_v. A rank's plan asks
 * only about its own row and column. */
struct podsim_counts {
    uint64_t (*between)(const void *context, int from, int to);
    const void *context;
};

/* Splits ranks in a row into teams of `size`, whose members are `stride` apart. Their product must
 * divide the row. All zeroes leaves it whole. */
struct podsim_part {
    int stride;
    int size;
};

/* One collective, the same on every rank. It runs separately in each team: the ranks that differ
 * only along its axes, or a part of those. */
struct podsim_call {
    enum podsim_operation operation;
    enum podsim_type type;
    enum podsim_reduction reduction;
    uint64_t count;
    int root;      /* a position in the team */
    unsigned axes; /* see group.h */
    int channels;  /* rings side by side, for `ring`: up to 64; 0 means 1 */
    struct podsim_counts counts;
    struct podsim_part part;
};

struct podsim_lengths {
    uint64_t input;
    uint64_t output;
};

/* The lengths of a rank's input and output. For all_reduce, broadcast and reduce, a plan may
 * round `count` up to a multiple of the team's ranks, so that its blocks are equal. */
struct podsim_lengths podsim_call_lengths(const struct podsim_call *call,
                                          const struct podsim_group *group, int rank);

/* What an algorithm is asked to plan. Peers and `rank` are positions in `team`. */
struct podsim_task {
    const struct podsim_call *call;
    struct podsim_group team;
    int ranks; /* at least 2, when a plan is built */
    int rank;
    const void *context; /* the algorithm's own */
};

/* What an algorithm promises of its plans, so that few ranks can stand for all. */
enum podsim_symmetry {
    PODSIM_ASYMMETRIC,
    PODSIM_SAME_ALONG_AXES, /* moving along a wrapped axis moves all peers alike */
    PODSIM_SAME_ALONG_RING, /* all do the same, with their neighbours on the team's ring */
};

struct podsim_algorithm {
    const char *name;
    const char *summary;
    unsigned operations; /* bit 1 << operation for each that it can do */
    /* Optional: why it cannot serve this team, or NULL when it can. */
    const char *(*objection)(const struct podsim_task *task);
    /* Appends steps. No I/O, no clock, no state. */
    void (*build)(const struct podsim_task *task, struct podsim_plan *plan);
    enum podsim_symmetry symmetry; /* not relied on with a root, or with uneven counts */
    const void *context;
};

/* The built-in algorithms in turn; NULL past the last. */
const struct podsim_algorithm *podsim_algorithm_at(size_t index);

PODSIM_END

#endif
