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
    bool sharing;        /* requests for memory share chips while the memory lasts */
    bool network_failed; /* no job of several slices can start; read afresh at each decision */
};

/* Every chip starts usable and free. Borrows `fleet`. */
struct podsim_space *podsim_space_create(const struct podsim_fleet *fleet,
                                         struct podsim_error *err);

/* Only usable chips are ever free. Not for clones, which follow their original. */
void podsim_space_set_usable(struct podsim_space *space, int chip, bool usable);

/* The fewest chips that could meet the request; INT_MAX if no pod may take it. */
int podsim_space_least_chips(const struct podsim_space *space,
                             const struct podsim_request *request);

/* Replaces an allocation for slices by the same chips in the order of their ranks, if they form
 * such slices. */
bool podsim_allocation_arrange(struct podsim_allocation *allocation,
                               const struct podsim_space *space,
                               const struct podsim_request *request, struct podsim_error *err);

/* Whether the fleet's strategy or placement chose its chips, rather than a policy. */
bool podsim_allocation_was_placed(const struct podsim_allocation *allocation);

/* Counts the times that a chip has become usable, or stopped being so. */
uint64_t podsim_space_usable_changes(const struct podsim_space *space);

/* Bit c % 64 of word c / 64 is set when chip c of the pod is usable. */
const uint64_t *podsim_space_usable_bits(const struct podsim_space *space, int pod);

#endif
