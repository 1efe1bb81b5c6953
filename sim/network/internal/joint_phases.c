#include "sim/network/internal/joint_phases.h"

#include "sim/graph/step_schedule.h"
#include "sim/network/internal/cost_cache.h"

#include <stdlib.h>

/* The graph only borrows the weights: a subsimulation cannot see a copy made since the run began.
 */
static void add_phase(const struct phase_timing *own, struct graph *graph)
{
    int loop = graph_add_loop(graph, own->phase->repeat, NULL);
    graph_add(graph, (struct op){OP_COMPUTE, 1, .time_s = own->compute_s}, loop, NULL, 0);
    for (int i = 0; i < own->phase->stream_count; i++) {
        const struct comm_stream *stream = &own->phase->streams[i];
        struct op op = {OP_COLLECTIVE, stream->repeat, .collective = *stream->collective};
        graph_add(graph, op, loop, NULL, 0);
    }
}

bool phase_graph_of(struct comm_timer *timer, const struct contender *contender,
                    struct phase_graph *out, struct podsim_error *err)
{
    const struct step_timing *timing = contender->timing;
    struct graph graph = {0};
    for (int i = 0; i < timing->count; i++)
        add_phase(&timing->phases[i], &graph);
    if (!step_schedule(graph, &out->step, err))
        return false;
    out->timing = step_timing_of(&out->step, timing->steps, timing->flops);
    out->timing.speed = timing->speed;
    for (int i = 0; i < out->timing.count; i++) {
        struct phase_timing *own = &out->timing.phases[i];
        struct resource_loads loads = {0};
        own->cost = cached_cost_with_loads(timer, contender->view, own->phase, &loads, err);
        free(loads.items);
        if (!own->cost)
            return false;
    }
    return true;
}

void phase_graph_release(struct phase_graph *graph)
{
    for (size_t i = 0; i < graph->step.graph.ops.count; i++)
        graph->step.graph.ops.items[i].collective.weights = NULL;
    step_timing_release(&graph->timing);
    step_release(&graph->step);
}

void slow_phases(struct step_timing *timing, double added_s, const double *loops_s)
{
    double total_s = 0;
    for (int i = 0; i < timing->count; i++)
        total_s += timing->phases[i].cost ? fmax(0, loops_s[i]) : 0;
    for (int i = 0; i < timing->count; i++) {
        struct phase_timing *own = &timing->phases[i];
        if (own->cost && loops_s[i] > 0)
            own->current_s += added_s * loops_s[i] / total_s / own->phase->repeat;
    }
    step_timing_add_up(timing, NULL);
}
