/* The ways in which XLA spells groups of devices: as lists, as a reshaped range, or by a mesh. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_GROUP_LISTING_H
#define SIM_PROGRAM_HLO_INTERNAL_GROUP_LISTING_H

#include "support/memory.h"

#include <stdbool.h>

/* Start from all zeroes, and free both lists. */
struct listing {
    struct int_list members; /* group after group; none for {} */
    struct int_list sizes;
};

bool listing_parse(const char *text, struct listing *listing);

#endif
