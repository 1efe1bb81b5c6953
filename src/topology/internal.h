/* What the files of topology/ share. */
#ifndef PODSIM_TOPOLOGY_INTERNAL_H
#define PODSIM_TOPOLOGY_INTERNAL_H

#include "topology/route.h"

#include <stdint.h>

struct podsim_topology {
    struct podsim_topology_spec spec;
    int island_chips;
    int stride[PODSIM_AXES];
    int twist;           /* the length of a twisted torus's short axes; otherwise 0 */
    double *shares;      /* of each link's bandwidth; NULL until a link first changes */
    uint64_t *failed_at; /* a bit for each chip with a failed link at a port; NULL likewise */
    int failed_links;
    int impaired_links; /* failed or degraded */

    /* Set only in a copy that shows placement a later time: see select/repairs.h. */
    const double *repair_s;
    double repaired_by_s;
};

/* From 0, for a link that carries nothing, to 1. */
static inline double podsim_link_share(const struct podsim_topology *topology, int link)
{
    return topology->shares ? topology->shares[link] : 1;
}

static inline struct podsim_link_speed podsim_port_speed(const struct podsim_topology *topology,
                                                         enum podsim_port port)
{
    return port == PODSIM_PORT_NETWORK ? topology->spec.network : topology->spec.link;
}

/* Signed hops along each axis. */
struct podsim_offset {
    int hops[PODSIM_AXES];
};

enum { PODSIM_MAX_OFFSETS = 27 };

/* The offsets of all shortest paths within one grid. Returns how many, and stores their length. */
int podsim_shortest_offsets(const struct podsim_topology *topology, int from, int to,
                            struct podsim_offset offsets[PODSIM_MAX_OFFSETS], int *length);

/* Their length alone, from the chips' places in the grid. */
int podsim_grid_distance(const struct podsim_topology *topology, const int from[PODSIM_AXES],
                         const int to[PODSIM_AXES]);

/* A breadth-first search over working links. Its nodes are the chips, then each island's switch,
 * then the network. */
struct podsim_search {
    const struct podsim_topology *topology;
    struct podsim_visit {
        unsigned stamp; /* of the search that reached this node */
        int previous;
        int channel; /* from `previous` */
        int hops;
        double latency_s;
    } * visits;
    int *order; /* the nodes reached, nearest first */
    int reached;
    unsigned stamp;
};

struct podsim_search_goal {
    int from;
    int to; /* -1 to reach all that can be reached */
    bool through_network;
    int first_edge; /* which of a chip's links to try first: varying it spreads detours */
};

bool podsim_search_open(struct podsim_search *search, const struct podsim_topology *topology,
                        struct podsim_error *err);
void podsim_search_release(struct podsim_search *search);

/* Whether `goal.to` was reached. */
bool podsim_search_run(struct podsim_search *search, struct podsim_search_goal goal);

#endif
