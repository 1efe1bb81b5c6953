/* The task graphs of a collective's ranks, with each send matched to its receive. Scattered chips
 * differ from job to job in their routes but not in their plans, so their sets are cached. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_SET_H
#define SIM_NETWORK_INTERNAL_GRAPH_SET_H

#include "sim/network/internal/plan_symmetry.h"
#include "sim/network/internal/task_graph.h"
#include "support/table.h"

struct graph_set {
    struct task_graph *graphs; /* by rank; only those of models are made */
    int ranks;
    bool is_cached;
};

/* Start from all zeroes. */
struct graph_cache {
    struct table sets;
    size_t tasks;
};

void graph_cache_release(struct graph_cache *cache);

/* Empties a cache that has grown large. None of its sets may be in use. */
void graph_cache_trim(struct graph_cache *cache);

/* For the ranks that stand for themselves in `stand_ins`, or for all if that is NULL. Returns NULL
 * if a plan is wrong. */
struct graph_set *graph_set_find(const struct collective_instance *instance,
                                 const struct plan_symmetry *symmetry,
                                 const struct round_groups *groups, const int *stand_ins,
                                 struct podsim_error *err);
void graph_set_drop(struct graph_set *set);

/* The task of rank `to` that takes this message; -1 if there is none. */
int graph_set_find_receive(const struct graph_set *set, const struct plan_symmetry *symmetry,
                           int from, int to, struct podsim_tag tag);

#endif
