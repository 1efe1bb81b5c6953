#include "sim/cost/timing.h"

#include "sim/cost/cargo.h"
#include "sim/cost/solo.h"
#include "topology/route.h"

#include <stdlib.h>

static void find_busiest(const struct program *program, struct timing *timing)
{
    double *bytes = program_link_bytes(program);
    double longest_s = 0;
    for (size_t i = 0; i < program->links.count; i++) {
        const struct link_spec *link = &program->links.items[i];
        if (link->name.family != FAMILY_UPLINKS && bytes[i] / link->bytes_per_s > longest_s) {
            longest_s = bytes[i] / link->bytes_per_s;
            timing->busiest_channel = link->name.number;
            timing->busiest_bytes = bytes[i];
            timing->busiest_bytes_per_s = link->bytes_per_s;
        }
    }
    free(bytes);
}

/* A ring that was unrolled loads all its links alike, so the first stands for the busiest. */
static int first_ring_channel(const struct stage *stage)
{
    const struct podsim_layout *layout = &stage->layout;
    struct podsim_router *router = checked(podsim_router_create(stage->topology, NULL));
    struct podsim_route route;
    int next = podsim_ring_rank(&layout->group, 1 % podsim_group_ranks(&layout->group));
    bool routed = podsim_route(router, podsim_layout_chip(layout, 0),
                               podsim_layout_chip(layout, next), &route, NULL);
    int channel = routed && route.hops > 0 ? route.channels[0] : -1;
    podsim_router_destroy(router);
    return channel;
}

static bool simulate(struct stage *stage, struct timing_options options, struct timing *timing,
                     struct podsim_error *err)
{
    const struct act *act = stage->acts.items;
    if (options.verify && !sample_fits(act->algorithm, &act->call, &stage->layout.group, err))
        return false;
    int ring_channel = first_ring_channel(stage);
    static struct network network;
    int family = options.exact || options.verify ? FAMILY_CHANNELS : FIRST_PRIVATE_FAMILY;
    if (!stage_build(stage, family, &network, err))
        return false;
    timing->messages_played = act->program.messages;
    timing->ranks_played = podsim_group_ranks(&stage->layout.group) /
                           fold_multiplicity(&stage->fold, podsim_topology_spec(stage->topology));
    if (options.explain)
        find_busiest(&act->program, timing);
    if (stage->unrolled && timing->busiest_channel >= 0)
        timing->busiest_channel = ring_channel;
    return options.verify ? cargo_play(stage, &timing->time_s, &timing->verdict, err)
                          : solo_play(act, (struct execution_hooks){0}, &timing->time_s, err);
}

static bool probe_timing(struct parcel *request, struct parcel *answer, struct podsim_error *err)
{
    struct timing_options options;
    TAKE(request, options);
    struct stage *stage = solo_open(request, options.verify, err);
    if (!stage)
        return false;

    const struct act *act = stage->acts.items;
    struct podsim_group team = collective_team(act->collective, &stage->layout.group);
    struct timing timing = {act->algorithm, podsim_group_ranks(&team),
                            .passed_over = act->passed_over, .busiest_channel = -1};
    if (options.explain &&
        !podsim_estimate(act->algorithm, &act->call, &stage->layout, &timing.estimate, err))
        return false;
    if (timing.ranks > 1)
        timing.bound_s =
            stage->site.launch_overhead_s + podsim_lower_bound(&act->call, &stage->layout);
    if (!options.choose_only && !simulate(stage, options, &timing, err))
        return false;
    /* An algorithm that meets the bound must not seem to beat it by rounding. */
    if (timing.time_s < timing.bound_s && timing.time_s > timing.bound_s * (1 - 1e-6))
        timing.bound_s = timing.time_s;
    PUT(answer, timing);
    return true;
}

bool time_collective(struct prober *prober, const struct site *site,
                     const struct collective *collective, struct timing_options options,
                     struct timing *out, struct podsim_error *err)
{
    struct parcel request = {0};
    struct parcel answer = {0};
    PUT(&request, options);
    solo_pack(&request, site, collective);
    bool timed = probe(prober, probe_timing, &request, &answer, err);
    if (timed)
        TAKE(&answer, *out);
    free(request.bytes);
    free(answer.bytes);
    return timed;
}
