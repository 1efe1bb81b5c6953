/* A step of a job as a graph of operations. Loops stay loops, so a graph's size does not grow with
 * its repeats. An operation stands for all the ranks that do it in lockstep. Ranks that differ, as
 * the stages of a pipeline do, have operations and streams of their own. */
#ifndef SIM_GRAPH_GRAPH_H
#define SIM_GRAPH_GRAPH_H

#include "sim/graph/collective.h"
#include "support/memory.h"
#include "support/table.h"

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
    double repeat; /* it runs so many times, one after another; at least once */
    /* Both are borrowed, or NULL. Reports add up times by the first, and list by the second. */
    const char *label;
    const char *name;
    /* Of OP_COMPUTE, for one chip at full speed. The longer of the two counts. */
    double time_s;
    double flop;
    struct collective collective; /* of OP_COLLECTIVE */
    int routine;                  /* of OP_CALL */
    /* From 1, or 0 for none, or from graph_join_streams. In one body, the operations of a stream
     * run one at a time. Of those that are ready, the lowest `order` goes first, and then the
     * first that was added. */
    int stream;
    int order;
    /* From 1, of a call at the top level of a graph that has `stages`: only that stage does it, and
     * a permute goes to `to_stage`. */
    int stage, to_stage;
    int rank; /* from 1, if the ranks have operations of their own; of several, the first */
    bool is_memory_bound; /* for reports: its bytes set its time, and not its FLOP */
    bool is_host;         /* it computes on the host, which a slow chip does not slow */

    /* Set by graph_add. */
    int loop;        /* whose body it is in, or TOP_LEVEL */
    int first_after; /* the operations that it waits for, in the graph's `after` */
    int after_count;
};

/* Start from all zeroes. */
struct graph {
    LIST(struct op) ops;
    struct int_list after;
    struct int_list joined_streams; /* runs, each after its length */
    struct table groups;
    /* Of a pipeline: a rank's place in such a team is its stage. See stage_graph.h. */
    struct {
        int count;
        unsigned axes;
        struct podsim_part part;
    } stages;
    bool borrows_weights; /* otherwise it frees those of its collectives */
};

/* Adds an operation to the body of `loop`, and returns its index. `after` lists, in ascending
 * order, earlier operations of the same body. A body is added right after its loop or routine. */
int graph_add(struct graph *graph, struct op op, int loop, const int *after, int after_count);

/* Adds an empty loop that waits for the last top-level operation, and returns its index. */
int graph_add_loop(struct graph *graph, double repeat, const char *label);

/* A stream that stands for all of these, as a collective of several ranks needs. */
int graph_join_streams(struct graph *graph, const int *streams, int count);

/* Stores the streams that an operation needs, and returns how many they are. */
int graph_streams_of(const struct graph *graph, const struct op *op, const int **streams);

/* The graph's own copy of `count` groups of `size` ranks each. Equal lists share one. */
const struct rank_groups *graph_add_groups(struct graph *graph, const int *ranks, int count,
                                           int size);

/* What reports add its time to: a collective's label or operation, "compute" or "host". */
const char *op_part_name(const struct op *op);

void graph_release(struct graph *graph);

#endif
