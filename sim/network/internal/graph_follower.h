/* The backend that follows each message of the graphs' collectives. It serves only subsimulations,
 * and what it allocates lasts until the process ends. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_FOLLOWER_H
#define SIM_NETWORK_INTERNAL_GRAPH_FOLLOWER_H

#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/graph_backend.h"

struct graph_follower;

struct graph_follower *graph_follower_create(void);

/* Borrows a job's collectives, which are numbered on from those before. `runs` says how often each
 * is played. With `is_private`, the job meets others only on uplinks. */
bool graph_follower_add(struct graph_follower *follower,
                        const struct compiled_collectives *compiled, const double *runs,
                        bool is_private, struct podsim_error *err);

/* Puts rounds in groups if the work of all those runs is over `wanted_work`. Stores NULL if that
 * leaves over `most_work`. */
bool graph_follower_open(struct graph_follower *follower, double wanted_work, double most_work,
                         struct graph_backend **out, struct podsim_error *err);

#endif
