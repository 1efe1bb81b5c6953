#include "graph.h"
#include "property.h"
#include "topology/route.h"

#include <math.h>
#include <stdlib.h>

enum { SEEDS = 70 };

START_TEST(links_and_distances_match_brute_force)
{
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
        struct graph *graph = graph_create(seed);
        int chips = graph->spec.chips;
        for (int link = 0; link < chips * PODSIM_PORTS; link++)
            require(podsim_topology_has_link(graph->topology, link) == graph->edges[link].exists,
                    "seed %d: link %d", seed, link);
        for (int from = 0; from < chips; from++)
            for (int to = 0; to < chips; to++)
                require(podsim_topology_distance(graph->topology, from, to) ==
                            graph->trips[from][to].hops,
                        "seed %d: from %d to %d", seed, from, to);
        graph_destroy(graph);
    }
}
END_TEST

/* Returns the node that the channels lead to. */
static int follow(const struct graph *graph, int node, const int *channels, int hops)
{
    for (int hop = 0; hop < hops; hop++) {
        const struct edge *edge = &graph->edges[podsim_channel_link(channels[hop])];
        bool inward = podsim_channel_inward(channels[hop]);
        require(edge->exists && edge->share > 0, "channel %d carries nothing", channels[hop]);
        require(node == (inward ? edge->to : edge->from), "the path breaks at node %d", node);
        node = inward ? edge->from : edge->to;
        require(podsim_channel_end(graph->topology, channels[hop]) ==
                    (node < MAX_CHIPS ? node : -1),
                "channel %d ends elsewhere", channels[hop]);
    }
    return node;
}

/* The rate at which the first channel fills, when each path takes an equal part. */
static double bandwidth_of(const struct graph *graph, const struct podsim_route *route)
{
    double rate = INFINITY;
    int count = route->paths * route->hops;
    for (int i = 0; i < count; i++) {
        int uses = 0;
        for (int other = 0; other < count; other++)
            uses += route->channels[other] == route->channels[i];
        const struct edge *edge = &graph->edges[podsim_channel_link(route->channels[i])];
        double full =
            (edge->to == MAX_NODES - 1 ? graph->spec.network : graph->spec.link).bytes_per_s;
        rate = fmin(rate, full * edge->share * route->paths / uses);
    }
    return rate;
}

static void check_route(const struct graph *graph, struct podsim_router *router, int from, int to)
{
    struct trip trip = graph->trips[from][to];
    struct podsim_route route;
    struct podsim_error err;
    if (!podsim_route(router, from, to, &route, &err)) {
        require(trip.hops == UNREACHED && err.status == PODSIM_UNREACHABLE, "%s", err.message);
        return;
    }
    require(route.hops == trip.hops && route.latency_s == trip.latency_s,
            "from %d to %d takes %d hops, not %d", from, to, route.hops, trip.hops);
    require((route.paths > 0) == (from != to), "from %d to %d has %d paths", from, to, route.paths);
    for (size_t path = 0; path < (size_t)route.paths; path++)
        require(follow(graph, from, route.channels + path * route.hops, route.hops) == to,
                "a path from %d misses %d", from, to);
    require(podsim_route_bandwidth(graph->topology, &route) == bandwidth_of(graph, &route),
            "from %d to %d has the wrong bandwidth", from, to);
}

/* All pairs of a small graph, and an even sample of a large one's. */
static void check_routes(const struct graph *graph, struct podsim_router *router)
{
    int chips = graph->spec.chips;
    for (int pair = 0; pair<chips * chips; pair += chips> 50 ? 7 : 1)
        check_route(graph, router, pair / chips, pair % chips);
}

START_TEST(routes_are_shortest_before_and_after_damage)
{
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
        struct graph *graph = graph_create(seed);
        struct podsim_router *router = podsim_router_create(graph->topology, NULL);
        check_routes(graph, router);
        graph_damage(graph, seed);
        check_routes(graph, router);
        podsim_router_destroy(router);
        graph_destroy(graph);
    }
}
END_TEST

static struct podsim_topology *torus(int x, int y, int z, bool twisted)
{
    const struct podsim_topology_spec spec = {
        {3, {x, y, z}}, .wrap = {true, true, true}, .twisted = twisted, .link = {100, 1}};
    return podsim_topology_create(&spec, NULL);
}

START_TEST(routes_go_axis_by_axis_the_short_way_round)
{
    struct podsim_topology *topology = torus(5, 5, 1, false);
    struct podsim_router *router = podsim_router_create(topology, NULL);
    struct podsim_route route;
    ck_assert(podsim_route(router, 0, 4 * 5 + 2, &route, NULL));
    ck_assert_int_eq(route.paths, 1);
    ck_assert_int_eq(route.hops, 3);
    for (int hop = 0; hop < 3; hop++)
        ck_assert_int_eq(podsim_channel_end(topology, route.channels[hop]), 4 * 5 + hop);
    ck_assert(!podsim_route(router, 0, 25, &route, NULL));
    ck_assert(!podsim_route(router, -1, 0, &route, NULL));
    podsim_router_destroy(router);
    podsim_topology_destroy(topology);
}
END_TEST

START_TEST(ties_split_among_the_paths_that_work)
{
    struct podsim_topology *topology = torus(4, 4, 4, false);
    struct podsim_router *router = podsim_router_create(topology, NULL);
    struct podsim_route route;
    ck_assert(podsim_route(router, 0, 2 * 16 + 2 * 4 + 2, &route, NULL));
    ck_assert_int_eq(route.paths, 2 * 2 * 2);
    ck_assert(podsim_route(router, 0, 2, &route, NULL));
    ck_assert_int_eq(route.paths, 2);
    ck_assert_double_eq(podsim_route_bandwidth(topology, &route), 2 * 100);

    ck_assert(podsim_topology_degrade(topology, podsim_link(1, PODSIM_PORT_Z), 0, NULL));
    ck_assert(podsim_route(router, 0, 2, &route, NULL));
    ck_assert_int_eq(route.paths, 1);
    ck_assert_int_eq(podsim_channel_end(topology, route.channels[0]), 3);
    podsim_router_destroy(router);
    podsim_topology_destroy(topology);
}
END_TEST

struct span {
    double least, most;
};

/* The messages that cross a channel when every chip sends one to every other. */
static struct span all_to_all_loads(int x, int y, int z, bool twisted)
{
    struct podsim_topology *topology = torus(x, y, z, twisted);
    struct podsim_router *router = podsim_router_create(topology, NULL);
    int chips = x * y * z;
    double *loads = calloc((size_t)2 * PODSIM_PORTS * chips, sizeof *loads);
    ck_assert_ptr_nonnull(loads);
    for (int pair = 0; pair < chips * chips; pair++) {
        struct podsim_route route;
        require(podsim_route(router, pair / chips, pair % chips, &route, NULL), "no route");
        for (int i = 0; i < route.paths * route.hops; i++)
            loads[route.channels[i]] += 1.0 / route.paths;
    }
    struct span span = {INFINITY, 0};
    for (int channel = 0; channel < 2 * PODSIM_PORTS * chips; channel++)
        if (podsim_topology_has_link(topology, podsim_channel_link(channel)))
            span = (struct span){fmin(span.least, loads[channel]), fmax(span.most, loads[channel])};
    free(loads);
    podsim_router_destroy(router);
    podsim_topology_destroy(topology);
    return span;
}

START_TEST(twisting_evens_an_all_to_all_and_gives_the_ideal_gain)
{
    const double gains[] = {1.745, 1.391};
    for (int y = 4; y <= 8; y += 4) {
        /* Untwisted, a message goes 8 / 4 hops along the longest axis, over two channels a chip. */
        double plain = all_to_all_loads(4, y, 8, false).most;
        ck_assert_double_eq_tol(plain, 4 * y * 8, 1e-9);
        struct span twisted = all_to_all_loads(4, y, 8, true);
        ck_assert_double_eq_tol(twisted.least, twisted.most, 1e-9);
        ck_assert_double_eq_tol(plain / twisted.most, gains[y / 8], 5e-4);
    }
}
END_TEST

SUITE(links_and_distances_match_brute_force, routes_are_shortest_before_and_after_damage,
      routes_go_axis_by_axis_the_short_way_round, ties_split_among_the_paths_that_work,
      twisting_evens_an_all_to_all_and_gives_the_ideal_gain)
