#include "graph.h"

#include "property.h"

#include <stdlib.h>

enum kind { MESH, TORUS, MIXED_WRAP, CUT_SHORT, TWISTED, SWITCH, ISLANDS, KINDS };

static int volume_of(const struct podsim_topology_spec *spec)
{
    return spec->shape.size[0] * spec->shape.size[1] * spec->shape.size[2];
}

static struct podsim_shape twistable_shape(uint64_t *seed)
{
    bool two_long = draw(seed, 0, 1);
    int k = two_long ? 3 : draw(seed, 3, 4);
    int others = two_long ? 2 * k : k;
    struct podsim_shape shape = {3, {others, others, others}};
    shape.size[draw(seed, 0, 2)] = two_long ? k : 2 * k;
    return shape;
}

static struct podsim_shape random_shape(uint64_t *seed, enum kind kind)
{
    if (kind == TWISTED)
        return twistable_shape(seed);
    struct podsim_shape shape = {kind == SWITCH ? 1 : draw(seed, 1, 3), {1, 1, 1}};
    for (int axis = 0; axis < shape.axes; axis++)
        shape.size[axis] = draw(seed, 1, kind == ISLANDS ? 3 : 8 - shape.axes);
    return shape;
}

static struct podsim_topology_spec random_spec(uint64_t seed)
{
    enum kind kind = (enum kind)(seed % KINDS);
    struct podsim_topology_spec spec = {
        .shape = random_shape(&seed, kind),
        .twisted = kind == TWISTED,
        .switched = kind == SWITCH,
        .link = {64, 1},
        .network = {8, 16},
    };
    spec.islands = kind == SWITCH || kind == ISLANDS ? draw(&seed, 1, 4) : 1;
    bool may_wrap = kind == MIXED_WRAP || (kind == ISLANDS && draw(&seed, 0, 1));
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        spec.wrap[axis] = spec.shape.size[axis] >= 3 &&
                          (kind == TORUS || kind == TWISTED || (may_wrap && draw(&seed, 0, 1)));
    spec.chips = spec.islands * volume_of(&spec);
    if (kind >= CUT_SHORT && kind != TWISTED && !may_wrap)
        spec.chips -= draw(&seed, 0, volume_of(&spec) - 1);
    return spec;
}

/* The next chip along an axis, or -1. */
static int next_chip(const struct podsim_topology_spec *spec, int chip, int axis)
{
    const int *size = spec->shape.size;
    int local = chip % volume_of(spec);
    int at[] = {local / size[2] / size[1], local / size[2] % size[1], local % size[2]};
    if (++at[axis] == size[axis]) {
        if (!spec->wrap[axis])
            return -1;
        at[axis] = 0;
        for (int other = 0; spec->twisted && other < PODSIM_AXES; other++)
            if (size[other] == 2 * size[axis])
                at[other] = (at[other] + size[axis]) % size[other];
    }
    int next = chip - local + (at[0] * size[1] + at[1]) * size[2] + at[2];
    return next < spec->chips ? next : -1;
}

static int far_end(const struct podsim_topology_spec *spec, int chip, int port)
{
    if (port == PODSIM_PORT_NETWORK)
        return spec->islands > 1 ? MAX_NODES - 1 : -1;
    if (port == PODSIM_PORT_SWITCH)
        return spec->switched && volume_of(spec) > 1 ? MAX_CHIPS + chip / volume_of(spec) : -1;
    return spec->switched ? -1 : next_chip(spec, chip, port);
}

static bool relax(const struct trip *from, struct trip *to, double latency_s)
{
    if (from->hops + 1 >= to->hops)
        return false;
    *to = (struct trip){from->hops + 1, from->latency_s + latency_s};
    return true;
}

/* Bellman-Ford. */
static void explore(const struct graph *graph, int from, bool network, struct trip *trips)
{
    for (int node = 0; node < MAX_NODES; node++)
        trips[node] = (struct trip){node == from ? 0 : UNREACHED, 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (int link = 0; link < graph->spec.chips * PODSIM_PORTS; link++) {
            const struct edge *edge = &graph->edges[link];
            bool is_network = edge->to == MAX_NODES - 1;
            if (!edge->exists || edge->share == 0 || (is_network && !network))
                continue;
            double latency_s = (is_network ? graph->spec.network : graph->spec.link).latency_s;
            changed |= relax(&trips[edge->from], &trips[edge->to], latency_s);
            changed |= relax(&trips[edge->to], &trips[edge->from], latency_s);
        }
    }
}

static void find_distances(struct graph *graph)
{
    for (int from = 0; from < graph->spec.chips; from++) {
        struct trip near[MAX_NODES];
        struct trip far[MAX_NODES];
        explore(graph, from, false, near);
        explore(graph, from, true, far);
        for (int to = 0; to < graph->spec.chips; to++)
            graph->trips[from][to] = near[to].hops < UNREACHED ? near[to] : far[to];
    }
}

struct graph *graph_create(uint64_t seed)
{
    struct graph *graph = calloc(1, sizeof *graph);
    ck_assert_ptr_nonnull(graph);
    graph->spec = random_spec(seed);
    graph->topology = podsim_topology_create(&graph->spec, NULL);
    ck_assert_ptr_nonnull(graph->topology);
    for (int chip = 0; chip < graph->spec.chips; chip++) {
        for (int port = 0; port < PODSIM_PORTS; port++) {
            int end = far_end(&graph->spec, chip, port);
            graph->edges[podsim_link(chip, port)] = (struct edge){end >= 0, chip, end, 1};
        }
    }
    find_distances(graph);
    return graph;
}

void graph_destroy(struct graph *graph)
{
    podsim_topology_destroy(graph->topology);
    free(graph);
}

void graph_damage(struct graph *graph, uint64_t seed)
{
    int percent = draw(&seed, 2, 60);
    for (int link = 0; link < graph->spec.chips * PODSIM_PORTS; link++) {
        struct edge *edge = &graph->edges[link];
        if (!edge->exists || draw(&seed, 1, 100) > percent)
            continue;
        edge->share = draw(&seed, 0, 2) == 0 ? 0.25 : 0;
        require(podsim_topology_degrade(graph->topology, link, edge->share, NULL),
                "link %d cannot be changed", link);
    }
    find_distances(graph);
}
