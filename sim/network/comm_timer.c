#include "sim/network/comm_timer.h"

#include "sim/network/internal/cost_cache.h"
#include "sim/network/internal/stage_cost.h"

#include <math.h>
#include <stdlib.h>

struct comm_timer *comm_timer_create(bool exact, struct podsim_error *err)
{
    const struct comm_timer timer = {fork_server_create(err), .exact = exact};
    return timer.fork_server ? duplicate(&timer, 1, sizeof timer) : NULL;
}

void comm_timer_destroy(struct comm_timer *timer)
{
    if (!timer)
        return;
    fork_server_destroy(timer->fork_server);
    cost_cache_release(timer);
    table_release(&timer->joint_times, free);
    link_table_release(&timer->links);
    free(timer->request.bytes);
    free(timer->answer.bytes);
    free(timer);
}

static const struct collective_cost *time_phase(struct comm_timer *timer,
                                                const struct network_view *view,
                                                const struct step_timing *timing, int number,
                                                struct footprint *footprint,
                                                struct podsim_error *err)
{
    const struct phase *phase = timing->phases[number].phase;
    if (view->chips.count == 0 && !phase->streams->collective->groups)
        return cached_cost(timer, view, phase, err);
    struct resource_loads loads = {0};
    const struct collective_cost *cost =
        timing->scheduled ? scheduled_cost_with_loads(timing, number, &loads, err)
                          : cached_cost_with_loads(timer, view, phase, &loads, err);
    for (size_t i = 0; view->chips.count > 0 && i < loads.count; i++)
        if (resource_channel(loads.items[i].resource) >= 0)
            APPEND(footprint->channels, resource_channel(loads.items[i].resource));
    free(loads.items);
    return cost;
}

static bool place_schedule(struct comm_timer *timer, const struct network_view *view,
                           struct step_timing *timing, struct podsim_error *err)
{
    if (!timing->timer && is_pipeline_timing(timing) &&
        !step_timing_set_stages_apart(timing, view, err))
        return false;
    timing->timer = timer;
    timing->is_single = timer->is_single;
    network_view_release(&timing->view);
    timing->view = network_view_copy(view);
    if (is_pipeline_timing(timing))
        choose_stage_folding(timing);
    return true;
}

bool comm_timer_time_step(struct comm_timer *timer, const struct network_view *view,
                          struct step_timing *timing, struct footprint *footprint,
                          struct podsim_error *err)
{
    bool was_placed = timing->timer;
    if (timing->scheduled && !place_schedule(timer, view, timing, err))
        return false;
    for (int i = 0; i < timing->count; i++) {
        struct phase_timing *own = &timing->phases[i];
        if (own->phase->stream_count == 0)
            continue;
        bool is_first = !own->cost;
        own->cost = time_phase(timer, view, timing, i, footprint, err);
        if (!own->cost)
            return false;
        if (is_first)
            own->undisturbed_s = fmax(own->compute_s, phase_communication_s(own));
    }
    if (!timing->scheduled)
        return step_timing_add_up(timing, err);
    return was_placed || step_timing_set_speed(timing, 1, err);
}

bool comm_timer_time_single_step(struct comm_timer *timer, const struct network_view *view,
                                 struct step_timing *timing, struct footprint *footprint,
                                 struct podsim_error *err)
{
    timer->is_single = true;
    bool timed = comm_timer_time_step(timer, view, timing, footprint, err);
    timer->is_single = false;
    return timed;
}

size_t comm_timer_timed(const struct comm_timer *timer, enum timing_method method)
{
    return timer->timed[method];
}

double comm_timer_messages(const struct comm_timer *timer)
{
    return timer->played_messages;
}
