/* A trace's nodes, and what each waits for. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_TRACE_GRAPH_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_TRACE_GRAPH_H

#include "sim/graph/collective.h"
#include "support/memory.h"

enum { MAX_TRACE_NODES = 4000000, MAX_TRACE_DEPENDENCIES = 50000000 };

enum node_kind {
    NODE_MARKER, /* takes no time */
    NODE_HOST,
    NODE_COMPUTE,
    NODE_MEMORY,
    NODE_SEND,
    NODE_RECEIVE,
    NODE_COLLECTIVE,
};

struct trace_node {
    uint64_t id;
    const char *name;
    const struct rank_groups *group; /* of a collective */
    double time_s;                   /* as recorded, or 0 */
    double flop;
    double bytes;
    enum node_kind kind;
    enum podsim_operation operation;
    int rank;
    int peer; /* of a send or a receive; a collective's root, or -1 */
    int tag;
    int order; /* among its rank's, by id */
};

struct edge {
    int node, after;
};

struct edge_list {
    struct edge *items;
    size_t count;
    size_t capacity;
};

/* The edges by node. */
struct dependencies {
    int *first; /* in `after`; the next node's ends the run */
    int *after;
};

struct dependencies dependencies_of(const struct edge_list *edges, size_t nodes);
void dependencies_release(struct dependencies *dependencies);

/* Lists the nodes, each after those that it waits for and otherwise as they are. If there is no
 * such order, it fails and lists a circle instead, in which each waits for the next. */
bool dependencies_sort(const struct dependencies *dependencies, size_t nodes, struct int_list *out);

/* As "node 7 (NAME)". The caller frees it. */
char *show_node(const struct trace_node *node);

/* Fails with such a circle, or the start of it. */
bool fail_for_circle(const struct trace_node *nodes, const struct int_list *circle,
                     const char *path, struct podsim_error *err);

/* Fails with "PATH: node 7 (NAME): message". */
bool node_fail(const struct trace_node *node, const char *path, struct podsim_error *err,
               const char *format, ...) __attribute__((format(printf, 4, 5)));

#endif
