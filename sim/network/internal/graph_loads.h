/* The backend on which the graphs' collectives share links by their mean loads. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_LOADS_H
#define SIM_NETWORK_INTERNAL_GRAPH_LOADS_H

#include "sim/network/collective_cost.h"
#include "sim/network/internal/graph_backend.h"

/* Each of `count` collectives has its time alone, which is borrowed, and its loads, with each
 * resource at most once and in order. */
struct graph_backend *graph_loads_create(const double *alone_s, const struct resource_loads *loads,
                                         int count);
void graph_loads_destroy(struct graph_backend *backend);

#endif
