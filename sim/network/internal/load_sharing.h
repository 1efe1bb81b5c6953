/* The link-load method for collectives that run at once. Each is one flow, which alone takes its
 * own time and loads its resources evenly. One that is overloaded is shared by how many messages
 * each has there. */
#ifndef SIM_NETWORK_INTERNAL_LOAD_SHARING_H
#define SIM_NETWORK_INTERNAL_LOAD_SHARING_H

#include "sim/network/collective_cost.h"

/* Past this a resource is overloaded. Shares are floats. */
#define FULL_LOAD (1 + 1e-5)

struct load_user {
    struct resource_loads loads;
    int party; /* users of one party are never active together */
};

struct load_sharing;

/* All the users number their resources alike. NULL if they can never slow each other. */
struct load_sharing *load_sharing_create(const struct load_user *users, int count);
void load_sharing_destroy(struct load_sharing *sharing);

/* Of those with some of `left_s` left, each as a share of its speed alone. NULL if none is slowed.
 * They last as long as `sharing`, which may be NULL. */
const double *load_sharing_speeds(struct load_sharing *sharing, const double *left_s, int count);

/* `left_s` is what each user would still take alone. Goes on until one of them ends, or for
 * `most_s`, and returns how long that was. `sharing` may be NULL. */
double load_sharing_advance(struct load_sharing *sharing, double *left_s, int count, double most_s);

#endif
