#include "sim/network/internal/joint_phases.h"

#include "sim/graph/step_schedule.h"
#include "sim/network/internal/cost_cache.h"

#include <stdlib.h>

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

static bool open_phases(const struct step_timing *timing, struct phase_graph *out,
                        struct podsim_error *err)
{
    struct graph graph = {.borrows_weights = true};
    for (int i = 0; i < timing->count; i++)
        add_phase(&timing->phases[i], &graph);
    if (!step_schedule(graph, &out->step, err))
        return false;
    out->timing = step_timing_of(&out->step, timing->steps, timing->flops);
    return true;
}

static struct step_timing unfolded_pipeline(const struct step_timing *timing)
{
    struct step_timing copy = {duplicate(timing->phases, timing->count, sizeof *copy.phases),
                               timing->count, timing->steps, .scheduled = timing->scheduled,
                               .flops = timing->flops};
    for (size_t i = 0; i < timing->rank_speeds.count; i++)
        APPEND(copy.rank_speeds, timing->rank_speeds.items[i]);
    return copy;
}

bool phase_graph_of(struct comm_timer *timer, const struct contender *contender,
                    struct phase_graph *out, struct podsim_error *err)
{
    const struct step_timing *timing = contender->timing;
    if (timing->scheduled)
        out->timing = unfolded_pipeline(timing);
    else if (!open_phases(timing, out, err))
        return false;
    out->timing.speed = timing->speed;
    out->timing.timer = timer;
    out->timing.view = network_view_copy(contender->view);
    for (int i = 0; i < out->timing.count; i++) {
        struct phase_timing *own = &out->timing.phases[i];
        struct resource_loads loads = {0};
        own->cost = cached_cost_with_loads(timer, contender->view, own->phase, &loads, err);
        free(loads.items);
        if (!own->cost)
            return false;
        own->current_s = phase_communication_s(own);
    }
    return true;
}

void phase_graph_release(struct phase_graph *graph)
{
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
