/* The roster's representation, for selection's inner loops. */
#ifndef PODSIM_DEVICE_ROSTER_INTERNAL_H
#define PODSIM_DEVICE_ROSTER_INTERNAL_H

#include "podsim/roster.h"

#include <stddef.h>

#define PODSIM_MIN_USABLE_HEALTH 0.5

struct podsim_roster {
    int chips;
    uint64_t memory_bytes;
    struct podsim_chip_state *states;
    int loaded;     /* chips whose load is other than +0 */
    int below_zero; /* chips whose load or power sorts before +0 */

    struct podsim_assignment {
        uint64_t computation;
        int *chips;
        int count;
    } * assignments; /* by ascending computation */
    size_t assignment_count;
    size_t assignment_capacity;
};

#endif
