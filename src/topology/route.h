/* The route that a message takes between two chips.
 *
 * Routing is dimension-ordered, the short way round. When several paths are equally short, the
 * message is split equally among them. A path over a failed link takes the axes in reverse order,
 * or else drops out; if none is left, the message takes one shortest detour. */
#ifndef PODSIM_TOPOLOGY_ROUTE_H
#define PODSIM_TOPOLOGY_ROUTE_H

#include "topology/links.h"

/* Every path of a route has the same number of hops. From a chip to itself there are no paths. */
struct podsim_route {
    int paths;
    int hops;
    const int *channels; /* path p crosses channels[p * hops] to channels[p * hops + hops - 1] */
    double latency_s;
};

/* Holds the scratch memory of searches, so use one for each thread. */
struct podsim_router;

/* Borrows `topology`, and follows its links' status as that changes. */
struct podsim_router *podsim_router_create(const struct podsim_topology *topology,
                                           struct podsim_error *err);
void podsim_router_destroy(struct podsim_router *router);

/* The route is valid until the router's next use. Fails with PODSIM_UNREACHABLE. */
bool podsim_route(struct podsim_router *router, int from, int to, struct podsim_route *out,
                  struct podsim_error *err);

/* The rate of one long message that has the route to itself. */
double podsim_route_bandwidth(const struct podsim_topology *topology,
                              const struct podsim_route *route);

/* The chip at which a channel ends; -1 for one that ends at a switch or the network. */
int podsim_channel_end(const struct podsim_topology *topology, int channel);

#endif
