/* Shortest paths on a healthy grid, by arithmetic. */
#include "topology/internal.h"

#include <limits.h>
#include <stdlib.h>

struct shortest {
    struct podsim_offset *offsets;
    int count;
    int length;
};

static void consider(struct shortest *best, struct podsim_offset offset)
{
    int length = abs(offset.hops[0]) + abs(offset.hops[1]) + abs(offset.hops[2]);
    if (length < best->length)
        *best = (struct shortest){best->offsets, 0, length};
    if (length == best->length)
        best->offsets[best->count++] = offset;
}

/* Takes each ordinary ring the short way round, and both ways when they tie. */
static void consider_rings(const struct podsim_topology *topology, struct podsim_offset offset,
                           struct shortest *best)
{
    unsigned tied = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = topology->spec.shape.size[axis];
        if (!topology->spec.wrap[axis] || size == topology->twist)
            continue;
        int forward = (offset.hops[axis] + 2 * size) % size;
        offset.hops[axis] = 2 * forward <= size ? forward : forward - size;
        if (2 * forward == size)
            tied |= 1U << axis;
    }
    for (unsigned reversed = 0; reversed <= tied; reversed++) {
        if (reversed & ~tied)
            continue;
        struct podsim_offset variant = offset;
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (reversed & (1U << axis))
                variant.hops[axis] = -offset.hops[axis];
        consider(best, variant);
    }
}

/* A short axis may be wrapped either way, which also moves half-way along the long axes. */
static struct podsim_offset wrap_short_axis(const struct podsim_topology *topology,
                                            struct podsim_offset offset, int short_axis, int turns)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (axis == short_axis || topology->spec.shape.size[axis] != topology->twist)
            offset.hops[axis] += turns * topology->twist;
    return offset;
}

static void consider_twists(const struct podsim_topology *topology, struct podsim_offset offset,
                            struct shortest *best)
{
    int short_axes[PODSIM_AXES] = {0};
    int count = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (topology->spec.shape.size[axis] == topology->twist)
            short_axes[count++] = axis;

    int reach = count > 1 ? 1 : 0;
    for (int first = -1; first <= 1; first++) {
        struct podsim_offset once = wrap_short_axis(topology, offset, short_axes[0], first);
        for (int second = -reach; second <= reach; second++)
            consider_rings(topology, wrap_short_axis(topology, once, short_axes[1], second), best);
    }
}

int podsim_shortest_offsets(const struct podsim_topology *topology, int from, int to,
                            struct podsim_offset offsets[PODSIM_MAX_OFFSETS], int *length)
{
    int start[PODSIM_AXES];
    int end[PODSIM_AXES];
    podsim_shape_locate(&topology->spec.shape, from, start);
    podsim_shape_locate(&topology->spec.shape, to, end);
    struct podsim_offset offset = {{end[0] - start[0], end[1] - start[1], end[2] - start[2]}};

    struct shortest best = {offsets, 0, INT_MAX};
    if (topology->twist)
        consider_twists(topology, offset, &best);
    else
        consider_rings(topology, offset, &best);
    *length = best.length;
    return best.count;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int round_ring(int hops, int size)
{
    return least(hops, size - hops);
}

/* Wrapping an odd number of short axes moves half way along the long ones. */
static int twisted_distance(const struct podsim_topology *topology, const int apart[PODSIM_AXES])
{
    int twist = topology->twist;
    int even = 0; /* the fewest hops on short axes, by how many of them are wrapped */
    int odd = INT_MAX / 2;
    int on_long_axes = 0;
    int long_axes = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        if (topology->spec.shape.size[axis] == twist) {
            int straight = apart[axis];
            int wrapped = twist - straight;
            int next_even = least(even + straight, odd + wrapped);
            odd = least(odd + straight, even + wrapped);
            even = next_even;
        } else {
            on_long_axes += round_ring(apart[axis], 2 * twist);
            long_axes++;
        }
    }
    return least(even + on_long_axes, odd + long_axes * twist - on_long_axes);
}

int podsim_grid_distance(const struct podsim_topology *topology, const int from[PODSIM_AXES],
                         const int to[PODSIM_AXES])
{
    const int apart[PODSIM_AXES] = {abs(to[0] - from[0]), abs(to[1] - from[1]),
                                    abs(to[2] - from[2])};
    if (topology->twist)
        return twisted_distance(topology, apart);
    int hops = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        hops += topology->spec.wrap[axis] ? round_ring(apart[axis], topology->spec.shape.size[axis])
                                          : apart[axis];
    return hops;
}

int podsim_topology_distance(const struct podsim_topology *topology, int from, int to)
{
    if (from == to)
        return 0;
    if (topology->spec.switched || from / topology->island_chips != to / topology->island_chips)
        return 2;
    int start[PODSIM_AXES];
    int end[PODSIM_AXES];
    podsim_shape_locate(&topology->spec.shape, from, start);
    podsim_shape_locate(&topology->spec.shape, to, end);
    return podsim_grid_distance(topology, start, end);
}
