/* Chips and the links between them. Memory grows with the chips, never with their square.
 *
 * A topology is one or more identical islands joined by a data-centre network, to which every chip
 * has a link of its own. An island is a grid (a mesh or a torus), or a host whose chips share a
 * switch. Chips are numbered island by island, with the last axis fastest. */
#ifndef PODSIM_TOPOLOGY_H
#define PODSIM_TOPOLOGY_H

#include "podsim/error.h"

PODSIM_BEGIN

enum { PODSIM_AXES = 3, PODSIM_MAX_CHIPS = 1 << 20 };

/* The sizes of axes past `axes` are 1. */
struct podsim_shape {
    int axes;
    int size[PODSIM_AXES];
};

int podsim_shape_volume(const struct podsim_shape *shape);
void podsim_shape_locate(const struct podsim_shape *shape, int index, int at[PODSIM_AXES]);
int podsim_shape_index(const struct podsim_shape *shape, const int at[PODSIM_AXES]);

struct podsim_link_speed {
    double bytes_per_s; /* one way */
    double latency_s;   /* of one hop */
};

struct podsim_topology_spec {
    struct podsim_shape shape; /* of one island */
    int islands;               /* 0 means 1 */
    int chips;                 /* keeps only the first so many of a mesh or a switch; 0 keeps all */
    bool wrap[PODSIM_AXES];    /* an axis shorter than 3 never wraps: its ends are neighbours */
    bool twisted;              /* wrapping a short axis moves half-way along every long one */
    bool switched;             /* an island's chips share a switch instead of forming a grid */
    struct podsim_link_speed link;
    struct podsim_link_speed network;
};

struct podsim_topology;

struct podsim_topology *podsim_topology_create(const struct podsim_topology_spec *spec,
                                               struct podsim_error *err);
void podsim_topology_destroy(struct podsim_topology *topology);

/* The spec with its defaults filled in: `islands` and `chips` are never 0. */
const struct podsim_topology_spec *podsim_topology_spec(const struct podsim_topology *topology);

/* The chip one link away along an axis, or -1. `direction` is 1 or -1. Ignores link status. */
int podsim_topology_step(const struct podsim_topology *topology, int chip, int axis, int direction);

/* The fewest hops between two chips, whatever the links' status. Crossing a switch takes two. */
int podsim_topology_distance(const struct podsim_topology *topology, int from, int to);

PODSIM_END

#endif
