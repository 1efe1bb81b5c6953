#include "sim/network/internal/cost_cache.h"

#include "collective/team.h"
#include "sim/network/internal/fold.h"
#include "sim/network/internal/phase_cost.h"
#include "sim/network/internal/phase_simulation.h"
#include "sim/network/listed_collective.h"
#include "sim/plugin/catalog.h"

#include <math.h>
#include <stdlib.h>

static void destroy_cost(void *pointer)
{
    struct collective_cost *cost = pointer;
    if (cost)
        free(cost->loads.items);
    free(cost);
}

void cost_cache_release(struct comm_timer *timer)
{
    table_release(&timer->costs, destroy_cost);
    graph_cache_release(&timer->graph_cache);
}

static bool has_user_algorithm(const struct phase *phase)
{
    for (int i = 0; i < phase->stream_count; i++) {
        const struct podsim_algorithm *algorithm = phase->streams[i].collective->algorithm;
        if (algorithm && catalog_user_algorithm(algorithm))
            return true;
    }
    return false;
}

/* The question is in the timer's request. */
static bool find_cost(struct comm_timer *timer, struct phase_question question,
                      const struct network_view *view, const struct phase *phase,
                      struct collective_cost *cost, struct podsim_error *err)
{
    if (has_user_algorithm(phase)) {
        if (!subsimulate(timer->fork_server, phase_cost_find_apart, &timer->request, &timer->answer,
                         err))
            return false;
        TAKE(&timer->answer, *cost);
        TAKE_LIST(&timer->answer, cost->loads);
    } else if (!phase_cost_find(question, view, phase, &timer->graph_cache, cost, err)) {
        return false;
    }
    if (cost->method == METHOD_LINK_LOAD)
        return true;
    PUT(&timer->request, cost->choices);
    if (!subsimulate(timer->fork_server, simulate_phase, &timer->request, &timer->answer, err))
        return false;
    TAKE(&timer->answer, cost->time_s);
    TAKE(&timer->answer, cost->played);
    return true;
}

static void turn_loads_to_shares(struct collective_cost *cost)
{
    for (size_t i = 0; i < cost->loads.count; i++) {
        float *share = &cost->loads.items[i].share;
        *share = cost->time_s > 0 ? (float)fmin(*share / cost->time_s, 1) : 0;
    }
}

/* A lone stream is timed once, whatever its repeats. */
static const struct collective_cost *cost_of(struct comm_timer *timer, bool wants_loads,
                                             const struct network_view *view,
                                             const struct phase *phase, struct podsim_error *err)
{
    const struct phase once = {.streams =
                                   &(struct comm_stream){phase->streams[0].collective, .repeat = 1},
                               .stream_count = 1};
    phase = phase->stream_count == 1 ? &once : phase;
    const struct phase_question question = {
        timer->exact, wants_loads,
        timer->is_single && (view->chips.count > 0 || view->impairments.count > 0)};
    timer->request.size = 0;
    phase_question_pack(&timer->request, question, view, phase);
    void **place = table_place(&timer->costs, timer->request.bytes, timer->request.size);
    if (*place)
        return *place;
    struct collective_cost *cost = allocate(1, sizeof *cost);
    if (!find_cost(timer, question, view, phase, cost, err)) {
        destroy_cost(cost);
        return NULL;
    }
    turn_loads_to_shares(cost);
    timer->played_messages += cost->played;
    timer->timed[cost->method] += phase->stream_count;
    return *place = cost;
}

/* The least moves that take teams on to teams. A link within one is unlike a link between two. */
static struct shift grain_of(const struct network_view *view, const struct phase *phase)
{
    const struct podsim_group group = {view->spec.shape,
                                       .islands = view->spec.islands > 0 ? view->spec.islands : 1};
    const int *size = group.shape.size;
    struct fold grain = {{1, {1, 1, 1}}};
    for (int i = 0; i < phase->stream_count; i++) {
        const struct collective *collective = phase->streams[i].collective;
        const struct podsim_call call = {.axes = collective->axes, .part = collective->part};
        struct podsim_part spacing[TEAM_AXES];
        if (!podsim_team_spacing(&group, &call, spacing))
            return fold_none(&view->spec).period;
        struct fold own = {{1, {1, 1, 1}}};
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (spacing[axis].stride * spacing[axis].size < size[axis])
                own.period.along[axis] = spacing[axis].stride * spacing[axis].size;
        grain = fold_common(grain, own);
    }
    return grain.period;
}

/* Like faults share one answer. */
const struct collective_cost *cached_cost(struct comm_timer *timer, const struct network_view *view,
                                          const struct phase *phase, struct podsim_error *err)
{
    if (view->impairments.count == 0 || timer->exact)
        return cost_of(timer, false, view, phase, err);
    struct network_view moved_view = network_view_copy(view);
    bool was_moved = network_view_normalize_impairments(&moved_view, grain_of(view, phase));
    const struct collective_cost *cost = cost_of(timer, false, &moved_view, phase, err);
    network_view_release(&moved_view);
    return cost && was_moved && !cost->is_symmetric ? cost_of(timer, false, view, phase, err)
                                                    : cost;
}

static const struct collective_cost *
moved_cost(struct comm_timer *timer, const struct network_view *view, const struct phase *phase,
           struct resource_loads *loads, struct podsim_error *err)
{
    struct network_view unnumbered = *view;
    unnumbered.fleet_links.count = 0;
    unnumbered.first_fleet_link = 0;
    struct network_view moved_view = network_view_copy(&unnumbered);
    struct shift back = network_view_normalize_chips(&moved_view);
    const struct collective_cost *cost = cost_of(timer, true, &moved_view, phase, err);
    network_view_release(&moved_view);
    bool was_moved = back.islands || back.along[0] || back.along[1] || back.along[2];
    for (size_t i = 0; cost && i < cost->loads.count; i++) {
        struct resource_load load = cost->loads.items[i];
        int chip = resource_chip(load.resource);
        if (was_moved)
            load.resource += CHIP_RESOURCES * (shifted_chip(&view->spec, chip, back) - chip);
        APPEND(*loads, load);
    }
    return cost;
}

static bool meets_a_fault(const struct network_view *view, const struct resource_loads *loads,
                          size_t first)
{
    for (size_t i = first; i < loads->count; i++) {
        int channel = resource_channel(loads->items[i].resource);
        if (channel >= 0 && network_view_impairment(view, podsim_channel_link(channel)))
            return true;
    }
    return false;
}

/* A program may have thousands of small groups. Those that no fault touches share their answers. */
const struct collective_cost *cached_cost_with_loads(struct comm_timer *timer,
                                                     const struct network_view *view,
                                                     const struct phase *phase,
                                                     struct resource_loads *loads,
                                                     struct podsim_error *err)
{
    if (phase->stream_count > 1 || !phase->streams->collective->groups)
        return moved_cost(timer, view, phase, loads, err);
    struct listed_collective listed = listed_collective_of(view, phase->streams->collective);
    const struct phase plain = {.streams = &(struct comm_stream){&listed.plain, .repeat = 1},
                                .stream_count = 1};
    struct network_view healthy = listed.view;
    healthy.impairments.count = 0;
    size_t first = loads->count;
    const struct collective_cost *cost = moved_cost(timer, &healthy, &plain, loads, err);
    if (cost && meets_a_fault(view, loads, first)) {
        loads->count = first;
        cost = moved_cost(timer, &listed.view, &plain, loads, err);
    }
    free(listed.view.chips.items);
    return cost;
}
