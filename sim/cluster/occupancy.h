/* Which jobs hold which chips. */
#ifndef SIM_CLUSTER_OCCUPANCY_H
#define SIM_CLUSTER_OCCUPANCY_H

#include "sim/cluster/context.h"

/* The chips of one job. Set the first five, and zero the rest. It must not move while it is held.
 */
struct holding {
    void *owner;
    const int *chips;
    int count;
    bool is_shared;     /* others may hold the same chips */
    double memory_load; /* then, its share of each one's memory */

    double held_chips; /* a shared chip counts as a part */
    struct holder *holders;
    size_t unlisted_place; /* from 1, while it is not yet listed by chip */
};

/* One of those on a chip. */
struct holder {
    struct holding *holding;
    struct holder *next;
};

struct occupancy;

struct occupancy *occupancy_create(struct run_context *run);
void occupancy_destroy(struct occupancy *occupancy);

/* Both change `held_chips` and the speed of those who share the chips, so pause them first. */
void occupancy_take(struct occupancy *occupancy, struct holding *holding);
void occupancy_give_back(struct occupancy *occupancy, struct holding *holding);

/* NULL for a free chip. */
const struct holder *occupancy_holders(struct occupancy *occupancy, int chip);

/* A chip's speed on this hardware, divided among those who share it. */
double occupancy_chip_speed(const struct occupancy *occupancy, int chip,
                            const struct hardware *hardware);

/* That of its slowest chip. */
double occupancy_speed(struct occupancy *occupancy, const struct holding *holding,
                       const struct hardware *hardware);

#endif
