/* A random topology, beside the same links as a plain graph that is searched by brute force. */
#ifndef TESTS_TOPOLOGY_GRAPH_H
#define TESTS_TOPOLOGY_GRAPH_H

#include "topology/links.h"

#include <stdint.h>

enum { MAX_CHIPS = 128, MAX_NODES = 2 * MAX_CHIPS + 1, UNREACHED = 1000 };

/* Nodes are the chips, then the switches, then the network. */
struct graph {
    struct podsim_topology_spec spec;
    struct podsim_topology *topology;
    struct edge {
        bool exists;
        int from, to;
        double share;
    } edges[MAX_CHIPS * PODSIM_PORTS]; /* by link */
    /* A pair uses the network only when its own island does not join it. */
    struct trip {
        int hops;
        double latency_s;
    } trips[MAX_CHIPS][MAX_CHIPS];
};

struct graph *graph_create(uint64_t seed);
void graph_destroy(struct graph *graph);

/* Fails, degrades and deactivates links at random. */
void graph_damage(struct graph *graph, uint64_t seed);

#endif
