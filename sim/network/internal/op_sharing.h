/* The link-load method for the operations of one step that run at once. As they come and go, only
 * those that an overloaded link ties to them change their speeds. */
#ifndef SIM_NETWORK_INTERNAL_OP_SHARING_H
#define SIM_NETWORK_INTERNAL_OP_SHARING_H

#include "sim/network/collective_cost.h"

struct sharer {
    int user;     /* whose loads it has */
    double speed; /* as a share of its speed alone */
    long visit;   /* private */
};

struct sharer_list {
    struct sharer **items;
    size_t count;
    size_t capacity;
};

struct op_sharing;

/* Each user has a resource at most once. */
struct op_sharing *op_sharing_create(const struct resource_loads *loads, int users);
void op_sharing_destroy(struct op_sharing *sharing);

void op_sharing_add(struct op_sharing *sharing, struct sharer *sharer);
void op_sharing_remove(struct op_sharing *sharing, struct sharer *sharer);

/* Brings the speeds up to date, and lists those that may have changed. */
const struct sharer_list *op_sharing_update(struct op_sharing *sharing);

/* Sorts by resource, and adds up the shares of each. */
void resource_loads_merge(struct resource_loads *loads);

#endif
