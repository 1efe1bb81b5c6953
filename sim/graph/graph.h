/* A step of a job as a graph of operations. Loops stay loops, so a graph's size does not grow with
 * its repeats. An operation stands for all the ranks that do it in lockstep. Ranks that differ, as
 * the stages of a pipeline do, have operations and streams of their own. */
#ifndef SIM_GRAPH_GRAPH_H
#define SIM_GRAPH_GRAPH_H

#include "sim/graph/collective.h"
#include "support/memory.h"

enum op_kind {
    OP_COMPUTE,
    OP_COLLECTIVE,
    OP_LOOP,    /* runs its body */
    OP_ROUTINE, /* a body at the top level that waits for nothing, and runs only when called */
    OP_CALL,    /* runs a routine that was added before it */
};

enum { TOP_LEVEL = -1 };

struct op {
    enum op_kind kind;
    double repeat;     /* it runs so many times, one after another; at least once */
    const char *label; /* what reports call it, or NULL; borrowed */
    /* Of OP_COMPUTE, for one chip at full speed. The longer of the two counts. */
    double time_s;
    double flop;
    struct collective collective; /* of OP_COLLECTIVE; the graph frees its weights */
    int routine;                  /* of OP_CALL */
    /* From 1, or 0 for none. In one body, the operations of a stream run one at a time: of those
     * that are ready, the first that was added. */
    int stream;

    /* Set by graph_add. */
    int loop;        /* whose body it is in, or TOP_LEVEL */
    int first_after; /* the operations that it waits for, in the graph's `after` */
    int after_count;
};

/* Start from all zeroes. */
struct graph {
    LIST(struct op) ops;
    struct int_list after;
    LIST(struct rank_groups *) groups;
};

/* Adds an operation to the body of `loop`, and returns its index. `after` lists, in ascending
 * order, earlier operations of the same body. A body is added right after its loop or routine. */
int graph_add(struct graph *graph, struct op op, int loop, const int *after, int after_count);

/* Adds an empty loop that waits for the last top-level operation, and returns its index. */
int graph_add_loop(struct graph *graph, double repeat, const char *label);

/* The graph's own copy of `count` groups of `size` ranks each. Equal lists share one. */
const struct rank_groups *graph_add_groups(struct graph *graph, const int *ranks, int count,
                                           int size);

void graph_release(struct graph *graph);

#endif
