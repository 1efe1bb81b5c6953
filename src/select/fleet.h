/* For the owner of a space: making it, and telling it which chips are usable. */
#ifndef PODSIM_SELECT_FLEET_H
#define PODSIM_SELECT_FLEET_H

#include "podsim/space.h"
#include "select/box.h"

struct podsim_fleet {
    const struct podsim_pod *pods;
    int pod_count;
    const struct podsim_strategy *strategy;
    const struct podsim_placement *placement;
    bool sharing;             /* requests for memory share chips while the memory lasts */
    bool network_failed;      /* no job of several slices can start; read afresh at each decision */
    uint64_t on_demand_pools; /* a bit for each */

    /* Optional: the `parts` that a pod will have once all its expected repairs are done. */
    const int *(*lasting_parts)(void *context, int pod);
    void *context;
};

/* Every chip starts usable and free. Borrows `fleet`. */
struct podsim_space *podsim_space_create(const struct podsim_fleet *fleet,
                                         struct podsim_error *err);

/* Only usable chips are ever free. Not for clones. */
void podsim_space_set_usable(struct podsim_space *space, int chip, bool usable);

/* When a chip that is not usable, a failed link or the failed network is expected back. Infinity
 * takes that back. Links are numbered on through the pods, as chips are. False without memory. */
bool podsim_space_expect_chip(struct podsim_space *space, int chip, double time_s);
bool podsim_space_expect_link(struct podsim_space *space, int link, double time_s);
bool podsim_space_expect_network(struct podsim_space *space, double time_s);

/* Makes the chips of a clone unusable outside these pools, whatever is given back or repaired. */
void podsim_space_keep_pools(struct podsim_space *clone, uint64_t pools);

/* As podsim_space_place, with this placement for the fleet's. */
bool podsim_space_place_by(const struct podsim_space *space,
                           const struct podsim_placement *placement,
                           const struct podsim_request *request, struct podsim_allocation *out,
                           struct podsim_error *err);

/* Whether a power cap is all that keeps the request from fitting. */
bool podsim_space_lacks_only_power(const struct podsim_space *space,
                                   const struct podsim_request *request);

/* How many chips of this pod the request would take in all; 0 if the pod is barred to it. */
int podsim_chips_wanted(const struct podsim_pod *pod, const struct podsim_request *request);

/* The fewest chips that could meet the request, in any pool; INT_MAX if no kind of pod may. */
int podsim_space_least_chips(const struct podsim_space *space,
                             const struct podsim_request *request);

/* For an elastic request, that for as many slices as so many chips make, if it allows them. */
struct podsim_request podsim_request_sized(const struct podsim_request *request, int chips);

/* Replaces an allocation for slices by the same chips in the order of their ranks, if they form
 * such slices. */
bool podsim_allocation_arrange(struct podsim_allocation *allocation,
                               const struct podsim_space *space,
                               const struct podsim_request *request, struct podsim_error *err);

/* Visits its chips in ascending order, a run at a time. One run may go on from the last. */
void podsim_allocation_visit(const struct podsim_allocation *allocation,
                             const struct podsim_space *space,
                             void (*visit)(void *context, int first, int count), void *context);

/* Whether the fleet's strategy or placement chose its chips, rather than a policy. */
bool podsim_allocation_was_placed(const struct podsim_allocation *allocation);

/* Counts the times that a chip has become usable, or stopped being so. */
uint64_t podsim_space_usable_changes(const struct podsim_space *space);

/* Bit c % 64 of word c / 64 is set when chip c of the pod is usable. */
const uint64_t *podsim_space_usable_bits(const struct podsim_space *space, int pod);

#endif
