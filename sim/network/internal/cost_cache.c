#include "sim/network/internal/cost_cache.h"

#include "collective/team.h"
#include "sim/network/internal/fold.h"
#include "sim/network/internal/phase_simulation.h"

#include <stdlib.h>

void **cost_cache_place(struct comm_timer *timer, const struct network_view *view,
                        const struct phase *phase)
{
    struct byte_buffer *request = &timer->request;
    request->size = 0;
    phase_request_pack(request, timer->exact, view, phase);
    return table_place(&timer->costs, request->bytes, request->size);
}

const struct collective_cost *simulated_cost(struct comm_timer *timer,
                                             const struct network_view *view,
                                             const struct phase *phase, struct podsim_error *err)
{
    void **place = cost_cache_place(timer, view, phase);
    if (!*place &&
        subsimulate(timer->fork_server, simulate_phase, &timer->request, &timer->answer, err)) {
        struct collective_cost *cost = allocate(1, sizeof *cost);
        TAKE(&timer->answer, *cost);
        TAKE_LIST(&timer->answer, cost->footprint);
        *place = cost;
        timer->played_messages += cost->played;
    }
    return *place;
}

const struct collective_cost *simulated_scattered_cost(struct comm_timer *timer,
                                                       const struct network_view *view,
                                                       const struct phase *phase,
                                                       struct footprint *footprint,
                                                       struct podsim_error *err)
{
    struct network_view moved_view = network_view_copy(view);
    struct shift back = network_view_normalize_chips(&moved_view);
    const struct collective_cost *cost = simulated_cost(timer, &moved_view, phase, err);
    network_view_release(&moved_view);
    for (size_t i = 0; cost && i < cost->footprint.count; i++) {
        struct channel_load load = cost->footprint.items[i];
        int link = shifted_link(&view->spec, podsim_channel_link(load.channel), back);
        load.channel = podsim_channel(link, podsim_channel_inward(load.channel));
        APPEND(*footprint, load);
    }
    return cost;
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

const struct collective_cost *simulated_damaged_cost(struct comm_timer *timer,
                                                     const struct network_view *view,
                                                     const struct phase *phase,
                                                     struct podsim_error *err)
{
    struct network_view moved_view = network_view_copy(view);
    bool was_moved = network_view_normalize_impairments(&moved_view, grain_of(view, phase));
    const struct collective_cost *cost = simulated_cost(timer, &moved_view, phase, err);
    network_view_release(&moved_view);
    return cost && was_moved && !cost->is_symmetric ? simulated_cost(timer, view, phase, err)
                                                    : cost;
}

static void destroy_cost(void *pointer)
{
    struct collective_cost *cost = pointer;
    if (cost)
        free(cost->footprint.items);
    free(cost);
}

void cost_cache_release(struct comm_timer *timer)
{
    table_release(&timer->costs, destroy_cost);
}
