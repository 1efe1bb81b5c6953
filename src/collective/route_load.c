#include "collective/route_load.h"

#include "topology/internal.h"

#include <math.h>
#include <stdlib.h>

bool podsim_route_load_exact(struct podsim_router *router, int from, int to,
                             struct podsim_route_load *out, struct podsim_error *err)
{
    struct podsim_route found;
    if (!podsim_route(router, from, to, &found, err))
        return false;
    *out =
        (struct podsim_route_load){found.paths, found.hops, found.latency_s,
                                   .count = found.paths * found.hops, .channels = found.channels};
    return true;
}

static double *flows_of(struct podsim_route_load *route, enum podsim_port port, bool inward)
{
    return &route->lumped_flows[podsim_channel(podsim_link(0, port), inward)];
}

static void lump_offset(struct podsim_route_load *route, const struct podsim_topology_spec *spec,
                        struct podsim_offset offset, bool all_ranks_send)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int hops = abs(offset.hops[axis]);
        /* On a line of k chips, only k - h can send h hops. */
        int senders = spec->wrap[axis] ? hops : spec->shape.size[axis] - hops;
        *flows_of(route, (enum podsim_port)axis, offset.hops[axis] < 0) +=
            fmin(hops, all_ranks_send ? senders : 1);
    }
}

struct podsim_route_load podsim_route_load_lumped(const struct podsim_topology *topology, int from,
                                                  int to, bool all_ranks_send)
{
    static const int channels[LUMPED_CHANNELS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    struct podsim_route_load route = {
        .paths = 1, .hops = 2, .count = LUMPED_CHANNELS, .channels = channels, .lumped = true};
    bool apart = from / topology->island_chips != to / topology->island_chips;
    enum podsim_port hub = apart ? PODSIM_PORT_NETWORK : PODSIM_PORT_SWITCH;
    if (apart || topology->spec.switched) {
        *flows_of(&route, hub, false) = *flows_of(&route, hub, true) = 1;
    } else {
        struct podsim_offset offsets[PODSIM_MAX_OFFSETS];
        route.paths = podsim_shortest_offsets(topology, from, to, offsets, &route.hops);
        for (int i = 0; i < route.paths; i++)
            lump_offset(&route, &topology->spec, offsets[i], all_ranks_send);
    }
    route.latency_s = route.hops * podsim_port_speed(topology, hub).latency_s;
    return route;
}
