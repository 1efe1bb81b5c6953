#include "sim/program/chakra/internal/step_write.h"

#include "models/product_time.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum unit { UNIT_HOST = 1, UNIT_COMPUTE, UNIT_COMMUNICATION, UNITS = UNIT_COMMUNICATION };

struct writer {
    const struct device_model *device;
    struct graph graph;
    struct table teams; /* by group and root */
};

/* The ranks of a collective, as the graph names them. */
struct team {
    const struct rank_groups *groups;
    int stream;
};

static int stream_of(int rank, enum unit unit)
{
    return UNITS * rank + (int)unit;
}

static const struct team *team_of(struct writer *writer, const struct trace_node *node)
{
    const intptr_t key[] = {(intptr_t)node->group, node->peer};
    void **known = table_place(&writer->teams, key, sizeof key);
    if (*known)
        return *known;
    int size = node->group->size;
    g_autofree int *ranks = duplicate(node->group->ranks, size, sizeof *ranks);
    g_autofree int *streams = allocate(size, sizeof *streams);
    for (int i = 0; i < size; i++) {
        streams[i] = stream_of(ranks[i], UNIT_COMMUNICATION);
        if (ranks[i] == node->peer) { /* the root goes first */
            ranks[i] = ranks[0];
            ranks[0] = node->peer;
        }
    }
    const struct team team = {graph_add_groups(&writer->graph, ranks, 1, size),
                              graph_join_streams(&writer->graph, streams, size)};
    return *known = duplicate(&team, 1, sizeof team);
}

static void communicate(struct op *op, const struct trace_node *node,
                        enum podsim_operation operation, struct team team)
{
    op->kind = OP_COLLECTIVE;
    op->stream = team.stream;
    op->collective = (struct collective){.bytes = (uint64_t)node->bytes,
                                         .groups = team.groups,
                                         .operation = operation,
                                         .type = PODSIM_U8};
}

static double compute_s(const struct trace_node *node, const struct device_model *device)
{
    if (node->time_s > 0 || node->kind == NODE_HOST)
        return node->time_s;
    return fmax(node->flop / device->flops, time_at(node->bytes, device->hbm_bandwidth));
}

static struct op op_of(struct writer *writer, const struct trace_node *node)
{
    struct op op = {OP_COMPUTE,
                    1,
                    .name = node->name,
                    .order = node->order,
                    .rank = node->rank + 1,
                    .is_host = node->kind == NODE_HOST};
    if (node->kind == NODE_COLLECTIVE) {
        communicate(&op, node, node->operation, *team_of(writer, node));
    } else if (node->kind == NODE_SEND) {
        const int pair[] = {node->rank, node->peer};
        op.label = "send";
        communicate(&op, node, PODSIM_PERMUTE,
                    (struct team){graph_add_groups(&writer->graph, pair, 1, 2),
                                  stream_of(node->rank, UNIT_COMMUNICATION)});
    } else if (node->kind != NODE_MARKER && node->kind != NODE_RECEIVE) {
        op.time_s = compute_s(node, writer->device);
        op.is_memory_bound = node->time_s == 0 && op.time_s > node->flop / writer->device->flops;
        op.stream = stream_of(node->rank, op.is_host                   ? UNIT_HOST
                                          : node->kind == NODE_COMPUTE ? UNIT_COMPUTE
                                                                       : UNIT_COMMUNICATION);
    }
    return op;
}

struct graph step_of_trace(const struct joint_trace *trace, const struct device_model *device)
{
    struct writer writer = {.device = device};
    g_autofree int *op_of_node = allocate(trace->order.count, sizeof *op_of_node);
    struct int_list after = {0};
    for (size_t i = 0; i < trace->order.count; i++) {
        int node = trace->order.items[i];
        after.count = 0;
        for (int j = trace->dependencies.first[node]; j < trace->dependencies.first[node + 1]; j++)
            APPEND(after, op_of_node[trace->dependencies.after[j]]);
        sort_unique(&after);
        op_of_node[node] = graph_add(&writer.graph, op_of(&writer, &trace->nodes[node]), TOP_LEVEL,
                                     after.items, (int)after.count);
    }
    free(after.items);
    table_release(&writer.teams, free);
    return writer.graph;
}
