/* A topology's links one by one: their names, their state, and metrics over them all. */
#ifndef PODSIM_TOPOLOGY_LINKS_H
#define PODSIM_TOPOLOGY_LINKS_H

#include "podsim/topology.h"

/* Whether the shape is k x k x 2k or k x 2k x 2k in some order, with k at least 3. */
bool podsim_shape_can_twist(const struct podsim_shape *shape);

/* A link is named by a chip and a port. On an axis, it leads to the next chip. */
enum podsim_port {
    PODSIM_PORT_X,
    PODSIM_PORT_Y,
    PODSIM_PORT_Z,
    PODSIM_PORT_SWITCH,
    PODSIM_PORT_NETWORK,
    PODSIM_PORTS,
};

static inline int podsim_link(int chip, enum podsim_port port)
{
    return chip * PODSIM_PORTS + (int)port;
}

static inline int podsim_link_chip(int link)
{
    return link / PODSIM_PORTS;
}

static inline enum podsim_port podsim_link_port(int link)
{
    return (enum podsim_port)(link % PODSIM_PORTS);
}

/* A channel is one direction of a link: away from the link's chip, or `inward` to it. */
static inline int podsim_channel(int link, bool inward)
{
    return 2 * link + (inward ? 1 : 0);
}

static inline int podsim_channel_link(int channel)
{
    return channel / 2;
}

static inline bool podsim_channel_inward(int channel)
{
    return channel % 2 == 1;
}

enum podsim_link_type {
    PODSIM_LINK_INTRA_CHIP, /* along the last axis, within a row */
    PODSIM_LINK_INTER_CHIP, /* between rows */
    PODSIM_LINK_INTER_NODE, /* to the data-centre network */
    PODSIM_LINK_HIGH_SPEED, /* to the host's switch */
};

enum podsim_link_status {
    PODSIM_LINK_ACTIVE,
    PODSIM_LINK_DEGRADED,
    PODSIM_LINK_ERROR, /* it carries nothing */
};

struct podsim_link_state {
    enum podsim_link_type type;
    enum podsim_link_status status;
    struct podsim_link_speed speed; /* as it is now */
};

/* A chip's neighbours on a grid, axis by axis with the lower one first, and the links to them.
 * Returns how many. Ignores link status. */
int podsim_topology_neighbours(const struct podsim_topology *topology, int chip,
                               int chips[2 * PODSIM_AXES], int links[2 * PODSIM_AXES]);

bool podsim_topology_has_link(const struct podsim_topology *topology, int link);

/* The link must exist. */
struct podsim_link_state podsim_topology_link(const struct podsim_topology *topology, int link);

/* Leaves `share` of the link's bandwidth: 1 is active, 0 an error, anything between degraded. */
bool podsim_topology_degrade(struct podsim_topology *topology, int link, double share,
                             struct podsim_error *err);

/* Numbers the sets of chips that can still reach one another from 0, in `labels`, which has room
 * for all chips. Stores how many there are in `count`. */
bool podsim_topology_partition(const struct podsim_topology *topology, int *labels, int *count,
                               struct podsim_error *err);

/* Metrics over working links. Hops and latencies cover the pairs that can reach each other. */
struct podsim_topology_properties {
    int links; /* each cable once */
    int parts; /* 1 unless failed links cut the topology */
    int diameter;
    double mean_hops;
    double mean_latency_s;
    double bisection_bytes_per_s; /* one way, across the thinnest cut that halves an axis */
};

bool podsim_topology_measure(const struct podsim_topology *topology,
                             struct podsim_topology_properties *out, struct podsim_error *err);

#endif
