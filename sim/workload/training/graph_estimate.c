#include "sim/workload/training/graph_estimate.h"

#include <glib.h>
#include <math.h>

struct walk {
    const struct graph *graph;
    const struct estimator *estimator;
    double *each_s;
    double *end_s; /* from the start of its body */
    size_t next;
};

static double body_s(struct walk *walk, int loop)
{
    const struct graph *graph = walk->graph;
    const struct estimator *estimator = walk->estimator;
    double longest_s = 0;
    while (walk->next < graph->ops.count && graph->ops.items[walk->next].loop == loop) {
        size_t index = walk->next++;
        const struct op *op = &graph->ops.items[index];
        if (op->kind == OP_COMPUTE)
            walk->each_s[index] = op->time_s / estimator->speed;
        else if (op->kind == OP_COLLECTIVE)
            walk->each_s[index] = estimator->collective_s(estimator->context, &op->collective);
        else if (op->kind == OP_CALL)
            walk->each_s[index] = walk->each_s[op->routine];
        else
            walk->each_s[index] = body_s(walk, (int)index);
        double start_s = 0;
        for (int i = 0; i < op->after_count; i++)
            start_s = MAX(start_s, walk->end_s[graph->after.items[op->first_after + i]]);
        walk->end_s[index] =
            op->kind == OP_ROUTINE ? 0 : start_s + op->repeat * walk->each_s[index];
        longest_s = MAX(longest_s, walk->end_s[index]);
    }
    return longest_s;
}

double graph_estimate_s(const struct graph *graph, const struct estimator *estimator,
                        double *each_s)
{
    g_autofree double *times = allocate(2 * graph->ops.count, sizeof *times);
    struct walk walk = {graph, estimator, .each_s = times + graph->ops.count, .end_s = times};
    if (each_s)
        walk.each_s = each_s;
    return body_s(&walk, TOP_LEVEL);
}
