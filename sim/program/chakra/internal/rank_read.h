/* Reads the nodes of one rank, and puts them in an order in which they could run. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_RANK_READ_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_RANK_READ_H

#include "sim/program/chakra/internal/node_read.h"

/* Of all the ranks so far, for the limits. */
struct trace_size {
    double bytes;
    size_t nodes;
    size_t dependencies;
};

struct rank_nodes {
    LIST(struct trace_node) nodes; /* by id */
    struct dependencies dependencies;
    struct int_list order;
    bool ignores_control; /* dependencies, since they are unsound */
};

/* Release `out` even after a failure. */
bool rank_read(const struct node_context *context, struct trace_size *size, struct rank_nodes *out);
void rank_nodes_release(struct rank_nodes *rank);

#endif
