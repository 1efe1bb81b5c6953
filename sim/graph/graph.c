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

const struct rank_groups *graph_add_groups(struct graph *graph, const int *ranks, int count,
                                           int size)
{
    size_t bytes = (size_t)count * size * sizeof *ranks;
    for (size_t i = 0; i < graph->groups.count; i++) {
        const struct rank_groups *known = graph->groups.items[i];
        if (known->count == count && known->size == size && memcmp(known->ranks, ranks, bytes) == 0)
            return known;
    }
    struct rank_groups *groups = allocate(1, sizeof *groups + bytes);
    *groups = (struct rank_groups){count, size};
    memcpy(groups->ranks, ranks, bytes);
    APPEND(graph->groups, groups);
    return groups;
}

void graph_release(struct graph *graph)
{
    for (size_t i = 0; i < graph->groups.count; i++)
        free(graph->groups.items[i]);
    free(graph->groups.items);
    for (size_t i = 0; i < graph->ops.count; i++)
        free((void *)graph->ops.items[i].collective.weights);
    free(graph->ops.items);
    free(graph->after.items);
    *graph = (struct graph){0};
}
