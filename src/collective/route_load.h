/* The links that a message loads, for an estimate: exact, or lumped by direction. */
#ifndef PODSIM_COLLECTIVE_ROUTE_LOAD_H
#define PODSIM_COLLECTIVE_ROUTE_LOAD_H

#include "topology/route.h"

/* Lumped, the channels of chip 0 stand for all those that point the same way. */
enum { LUMPED_CHANNELS = 2 * PODSIM_PORTS };

struct podsim_route_load {
    int paths;
    int hops;
    double latency_s;

    int count;
    const int *channels;
    double lumped_flows[LUMPED_CHANNELS]; /* unused unless lumped */
    bool lumped;
};

/* How many flows, each of one path's bytes, the message puts on its channel at `index`. */
static inline double route_flows(const struct podsim_route_load *route, int index)
{
    return route->lumped ? route->lumped_flows[index] : 1;
}

/* The result is valid until the router's next use. */
bool podsim_route_load_exact(struct podsim_router *router, int from, int to,
                             struct podsim_route_load *out, struct podsim_error *err);

/* Takes constant time, and ignores faults. With `all_ranks_send`, every chip sends by the same
 * offset at once, so a link carries a flow for each of the message's hops. */
struct podsim_route_load podsim_route_load_lumped(const struct podsim_topology *topology, int from,
                                                  int to, bool all_ranks_send);

#endif
