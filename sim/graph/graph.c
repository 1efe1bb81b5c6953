#include "sim/graph/graph.h"

#include <stdlib.h>
#include <string.h>

int graph_add(struct graph *graph, struct op op, int loop, const int *after, int after_count)
{
    op.loop = loop;
    op.first_after = (int)graph->after.count;
    op.after_count = after_count;
    for (int i = 0; i < after_count; i++)
        APPEND(graph->after, after[i]);
    APPEND(graph->ops, op);
    return (int)graph->ops.count - 1;
}

int graph_add_loop(struct graph *graph, double repeat, const char *label)
{
    int last = (int)graph->ops.count - 1;
    while (last >= 0 && graph->ops.items[last].loop != TOP_LEVEL)
        last = graph->ops.items[last].loop;
    return graph_add(graph, (struct op){OP_LOOP, repeat, .label = label}, TOP_LEVEL, &last,
                     last >= 0);
}

int graph_join_streams(struct graph *graph, const int *streams, int count)
{
    APPEND(graph->joined_streams, count);
    int first = (int)graph->joined_streams.count;
    for (int i = 0; i < count; i++)
        APPEND(graph->joined_streams, streams[i]);
    return -first;
}

int graph_streams_of(const struct graph *graph, const struct op *op, const int **streams)
{
    *streams = op->stream < 0 ? graph->joined_streams.items - op->stream : &op->stream;
    return op->stream < 0 ? (*streams)[-1] : op->stream > 0;
}

const struct rank_groups *graph_add_groups(struct graph *graph, const int *ranks, int count,
                                           int size)
{
    struct rank_groups *groups = rank_groups_create(count, size);
    memcpy(groups->ranks, ranks, (size_t)count * size * sizeof *ranks);
    void **place = table_place(&graph->groups, groups, rank_groups_bytes(groups));
    if (*place)
        free(groups);
    else
        *place = groups;
    return *place;
}

const char *op_part_name(const struct op *op)
{
    if (op->kind != OP_COLLECTIVE)
        return op->is_host ? "host" : "compute";
    return op->label ? op->label : podsim_operation_name(op->collective.operation);
}

void graph_release(struct graph *graph)
{
    table_release(&graph->groups, free);
    free(graph->joined_streams.items);
    for (size_t i = 0; !graph->borrows_weights && i < graph->ops.count; i++)
        free((void *)graph->ops.items[i].collective.weights);
    free(graph->ops.items);
    free(graph->after.items);
    *graph = (struct graph){0};
}
