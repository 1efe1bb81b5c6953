/* What one node of a trace asks for. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_NODE_READ_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_NODE_READ_H

#include "sim/program/base/program_format.h"
#include "sim/program/chakra/internal/process_groups.h"
#include "sim/program/chakra/internal/trace_graph.h"

#include <chakra.pb-c.h>
#include <glib.h>

struct node_context {
    const struct program_source *source;
    struct process_groups *groups;
    GStringChunk *names;
    int rank;
    const char *path;
    struct podsim_error *err;
};

/* A collective gets a `group` if it goes by dimensions, and otherwise the name of one, which may be
 * defined later. Its bytes are as recorded. */
bool node_read(const struct node_context *context, const Chakra__Node *message,
               struct trace_node *out, const char **group_name);

/* Gives a collective its group, and its bytes by podsim's rule. */
bool node_join_group(const struct node_context *context, struct trace_node *node,
                     const char *group_name);

#endif
