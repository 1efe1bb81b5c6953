#include "sim/network/internal/rerouter.h"

#include "sim/network/internal/sample_place.h"
#include "topology/internal.h"

#include <math.h>

static const double most_hops_routed = 3e7;
static const double fewest_samples = 1000; /* for each channel */

struct rerouter rerouter_open(const struct podsim_topology *topology, struct channel_sum *sums)
{
    struct podsim_topology *healthy = checked(podsim_topology_create(&topology->spec, NULL));
    return (struct rerouter){topology, healthy, checked(podsim_router_create(topology, NULL)),
                             checked(podsim_router_create(healthy, NULL)), .sums = sums};
}

void rerouter_close(struct rerouter *rerouter)
{
    podsim_router_destroy(rerouter->router);
    podsim_router_destroy(rerouter->healthy_router);
    podsim_topology_destroy(rerouter->healthy);
}

double rerouter_samples(const struct rerouter *rerouter, int channel)
{
    const struct podsim_topology *topology = rerouter->topology;
    const int *size = topology->spec.shape.size;
    /* A detour from a hub is searched for among the chips of an island. */
    double hops = (int)podsim_link_port(podsim_channel_link(channel)) >= PODSIM_AXES
                      ? 10.0 * topology->island_chips
                      : size[0] + size[1] + size[2];
    return fmax(fewest_samples, floor(most_hops_routed / hops / (2 * topology->failed_links)));
}

static int blocking_channel(const struct podsim_topology *topology,
                            const struct podsim_route *route)
{
    for (int i = 0; i < route->paths * route->hops; i++)
        if (podsim_link_share(topology, podsim_channel_link(route->channels[i])) == 0)
            return route->channels[i];
    return -1;
}

bool reroute(struct rerouter *rerouter, int channel, int from, int to, double bytes, double copies,
             struct podsim_error *err)
{
    struct podsim_route route;
    if (!podsim_route(rerouter->healthy_router, from, to, &route, err))
        return false;
    if (blocking_channel(rerouter->topology, &route) != channel)
        return true;
    channel_sums_add(rerouter->sums, NULL, &route, bytes, -copies);
    if (!podsim_route(rerouter->router, from, to, &route, err))
        return false;
    channel_sums_add(rerouter->sums, NULL, &route, bytes, copies);
    rerouter->routes++;
    return true;
}

size_t sampled_index(size_t sample, double stretch)
{
    return (size_t)(stretch * ((double)sample + sample_place((double)sample)));
}
