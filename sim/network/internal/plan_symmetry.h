/* Which ranks have the same plan but for their peers, whatever the links are like. One plan then
 * serves them all. */
#ifndef SIM_NETWORK_INTERNAL_PLAN_SYMMETRY_H
#define SIM_NETWORK_INTERNAL_PLAN_SYMMETRY_H

#include "sim/network/internal/fold.h"
#include "sim/network/internal/instance.h"

struct plan_symmetry {
    const struct podsim_topology_spec *spec;
    const struct podsim_group *group;
    bool is_ring;  /* all ranks are alike along it */
    bool has_root; /* or else away from that, round closed axes */
    int root_at[PODSIM_AXES];
    struct fold fold; /* otherwise */
    int models;       /* how many ranks need a plan of their own */
};

bool plan_symmetry_find(const struct collective_instance *instance, struct plan_symmetry *out,
                        struct podsim_error *err);

/* The rank whose plan serves this one. */
int plan_symmetry_model(const struct plan_symmetry *symmetry, int rank);

/* Whether like ranks may have this very peer in common, which then has a receive for each. */
bool plan_symmetry_shares_peer(const struct plan_symmetry *symmetry, int model, int peer);

/* What is to rank `to` as `peer` is to the like rank `from`. */
int plan_symmetry_move(const struct plan_symmetry *symmetry, int peer, int from, int to);

#endif
