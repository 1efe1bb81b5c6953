#include "sim/network/collective_timing.h"

#include "sim/network/internal/payload.h"
#include "sim/network/internal/single_collective.h"
#include "sim/network/internal/timer_state.h"
#include "topology/route.h"

#include <glib.h>

static void find_busiest(const struct program *program, struct collective_timing *timing)
{
    g_autofree double *bytes = program_link_bytes(program);
    double longest_s = 0;
    for (size_t i = 0; i < program->links.count; i++) {
        const struct link_spec *link = &program->links.items[i];
        if (link->name.family != FAMILY_UPLINKS && bytes[i] / link->bytes_per_s > longest_s) {
            longest_s = bytes[i] / link->bytes_per_s;
            timing->busiest =
                (struct podsim_busiest){link->name.number, bytes[i], link->bytes_per_s};
        }
    }
}

/* A ring that was unrolled loads all its links alike, so the first stands for the busiest. */
static int first_ring_channel(const struct compiled_collectives *compiled)
{
    const struct podsim_layout *layout = &compiled->layout;
    struct podsim_router *router = checked(podsim_router_create(compiled->layout.topology, NULL));
    struct podsim_route route;
    int next = podsim_ring_rank(&layout->group, 1 % podsim_group_ranks(&layout->group));
    bool routed = podsim_route(router, podsim_layout_chip(layout, 0),
                               podsim_layout_chip(layout, next), &route, NULL);
    int channel = routed && route.hops > 0 ? route.channels[0] : -1;
    podsim_router_destroy(router);
    return channel;
}

static bool simulate(struct compiled_collectives *compiled, struct timing_options options,
                     struct collective_timing *timing, struct podsim_error *err)
{
    const struct compiled_collective *item = compiled->list.items;
    if (options.verify &&
        !test_data_fits(item->algorithm, &item->call, &compiled->layout.group, err))
        return false;
    int ring_channel = first_ring_channel(compiled);
    static struct link_table network;
    int family = options.exact || options.verify ? FAMILY_CHANNELS : FIRST_PRIVATE_FAMILY;
    if (!compiled_build(compiled, family, &network, err))
        return false;
    timing->messages_played = item->program.messages;
    timing->ranks_played = podsim_group_ranks(&compiled->layout.group) / compiled->multiplicity;
    if (options.explain)
        find_busiest(&item->program, timing);
    if (compiled->unrolled && timing->busiest.channel >= 0)
        timing->busiest.channel = ring_channel;
    return options.verify
               ? payload_play(compiled, &timing->time_s, &timing->verification, err)
               : single_collective_play(item, (struct execution_hooks){0}, &timing->time_s, err);
}

static bool time_by_loads(struct compiled_collectives *compiled, struct collective_timing *timing,
                          struct podsim_error *err)
{
    struct compiled_collective *item = compiled->list.items;
    if (!compiled_find_load(compiled, item, err))
        return false;
    timing->method = METHOD_LINK_LOAD;
    timing->time_s = item->load.time_s;
    timing->ranks_played = item->load.ranks;
    timing->messages_played = item->load.messages;
    const struct resource *busiest = link_load_busiest(&item->load);
    if (busiest)
        timing->busiest = (struct podsim_busiest){resource_channel(busiest->number), busiest->bytes,
                                                  busiest->bytes_per_s};
    return true;
}

static bool time_by_its_method(struct compiled_collectives *compiled, struct timing_options options,
                               struct collective_timing *timing, struct podsim_error *err)
{
    int multiplicity;
    if (!compiled_multiplicity(compiled, &multiplicity, err))
        return false;
    bool is_played =
        options.exact || options.verify ||
        compiled_cost(compiled, compiled->list.items, multiplicity).cpu_s <= SIMGRID_LIMIT_S;
    return is_played ? simulate(compiled, options, timing, err)
                     : time_by_loads(compiled, timing, err);
}

static bool simulate_collective(struct byte_buffer *request, struct byte_buffer *answer,
                                struct podsim_error *err)
{
    struct timing_options options;
    TAKE(request, options);
    struct compiled_collectives *compiled = single_collective_open(request, options.verify, err);
    if (!compiled)
        return false;

    const struct compiled_collective *item = compiled->list.items;
    struct podsim_group team = collective_team(item->collective, &compiled->layout.group);
    struct collective_timing timing = {item->algorithm, podsim_group_ranks(&team),
                                       .channels = item->call.channels, .busiest.channel = -1};
    if (timing.ranks > 1)
        timing.bound_s =
            compiled->view.launch_overhead_s + podsim_lower_bound(&item->call, &compiled->layout);
    if (!options.choose_only && !time_by_its_method(compiled, options, &timing, err))
        return false;
    if (options.explain && !podsim_estimate_knowing(timing.busiest, item->algorithm, &item->call,
                                                    &compiled->layout, &timing.estimate, err))
        return false;
    /* An algorithm that meets the bound must not seem to beat it by rounding. */
    if (timing.time_s < timing.bound_s && timing.time_s > timing.bound_s * (1 - 1e-6))
        timing.bound_s = timing.time_s;
    PUT(answer, timing);
    return true;
}

bool time_collective(struct comm_timer *timer, const struct network_view *view,
                     const struct collective *collective, struct timing_options options,
                     struct collective_timing *out, struct podsim_error *err)
{
    timer->request.size = 0;
    PUT(&timer->request, options);
    single_collective_pack(&timer->request, view, collective);
    if (!subsimulate(timer->fork_server, simulate_collective, &timer->request, &timer->answer, err))
        return false;
    TAKE(&timer->answer, *out);
    return true;
}
