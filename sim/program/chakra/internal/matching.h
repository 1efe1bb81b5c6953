/* Joins the ranks into one graph. A collective becomes one node, and a receive waits for its send.
 * Nodes share no id across ranks, so like ones are matched in the order in which they could run. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_MATCHING_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_MATCHING_H

#include "sim/program/base/program_format.h"
#include "sim/program/chakra/internal/rank_read.h"

/* Start from all zeroes. */
struct matching {
    LIST(struct trace_node) nodes;
    struct edge_list edges;
    struct table numbers; /* of the sequences */
    LIST(struct sequence) sequences;
};

/* Add the ranks in order. */
bool matching_add(struct matching *matching, const struct rank_nodes *rank,
                  const struct text_list *paths, struct podsim_error *err);

/* Fails if a node lacks its partners. */
bool matching_end(struct matching *matching, const struct text_list *paths,
                  struct podsim_error *err);
void matching_release(struct matching *matching);

#endif
