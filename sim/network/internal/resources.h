/* The links, memories and uplinks that a collective loads, for the link-load method. Where chips
 * are alike, the resources of one stand for those of all. */
#ifndef SIM_NETWORK_INTERNAL_RESOURCES_H
#define SIM_NETWORK_INTERNAL_RESOURCES_H

#include "sim/network/collective_cost.h"
#include "sim/network/internal/instance.h"
#include "support/table.h"
#include "topology/route.h"

struct resource {
    int number; /* as in struct resource_load */
    double bytes_per_s;
    double traffic_bytes_per_s; /* a background flow competes for up to this much */

    /* What the collective puts on it. */
    double bytes;
    double flows; /* at once, on average while it is busy */
};

/* A flow that moves one byte along each of its paths moves `weight` bytes over the resource. */
struct resource_use {
    int resource;
    float weight;
};

struct resource_route {
    int first_use;
    int uses;
    int paths;
    double latency_s;
};

struct resources {
    LIST(struct resource) list;
    LIST(struct resource_use) uses;
    int *stand_ins;      /* by chip: the one that stands for it */
    int *index_of;       /* by number: the index in `list` plus one, or 0 */
    size_t *last_use_of; /* by index: the place in `uses` plus one, or 0 */
    size_t last_use_capacity;
    int chips;
    int multiplicity; /* of a chip on its uplink */

    /* Only where several jobs meet. */
    struct table *fleet_indices;           /* like `index_of`, by the fleet's numbers */
    const struct network_view *fleet_view; /* NULL if the present job shares only uplinks */
};

/* Takes over `stand_ins`. */
struct resources resources_open(int chips, int *stand_ins, int multiplicity);
void resources_release(struct resources *resources);

/* Goes on with the chips of `next`, which has no resources yet and is taken over. */
void resources_turn_to(struct resources *resources, struct resources next);

/* The rank that stands for this one. Scattered chips never fold. */
static inline int resources_stand_in(const struct resources *resources,
                                     const struct collective_instance *instance, int rank)
{
    return instance->layout->chips ? rank : resources->stand_ins[rank];
}

/* The fleet's number for a resource of a view. */
int fleet_resource(const struct network_view *view, int number);

/* The index of the resource that stands for a channel. */
int resources_find_channel(struct resources *resources, const struct collective_instance *instance,
                           int channel);

/* Stores the indices of the two uplinks between these chips, if there are any. */
bool resources_find_uplinks(struct resources *resources, const struct network_view *view, int from,
                            int to, int indices[2]);

/* These two append to `uses`. */
struct resource_route resources_add_route(struct resources *resources,
                                          const struct collective_instance *instance, int from,
                                          int to, const struct podsim_route *route);
struct resource_route resources_add_memory(struct resources *resources,
                                           const struct network_view *view, int chip);

/* How long its bytes take, beside its background traffic. */
double resource_busy_s(const struct resource *resource);
double resources_busiest_s(const struct resources *resources);

/* Appends the load on every chip's resources, of a collective that is done `per_s` times a second.
 */
void resources_list_loads(const struct resources *resources, double per_s,
                          struct resource_loads *loads);

#endif
