/* Which of a pod's links can carry traffic, and which chips that leaves joined. A failed chip
 * forwards nothing. Slices need none of this, since their routes stay among their own chips. */
#ifndef SIM_HARDWARE_CONNECTIVITY_H
#define SIM_HARDWARE_CONNECTIVITY_H

#include "support/memory.h"
#include "topology/internal.h"

/* Chips and links are numbered within the pod. */
struct connectivity {
    const struct podsim_topology *wiring; /* has the links that have failed themselves */
    struct podsim_topology *routes;       /* has those of failed chips too */
    struct podsim_search search;
    unsigned char *chip_states;
    int *parts;              /* by chip; NULL while all working chips are joined */
    struct int_list changed; /* the links that stopped or began to carry; the owner clears it */
    struct int_list touched; /* the chips at and beside changes, until they are settled */
};

struct connectivity connectivity_open(const struct podsim_topology *wiring);
void connectivity_release(struct connectivity *connectivity);

/* Report any number of changes, and then settle them, which brings `parts` up to date. */
void connectivity_note_chip(struct connectivity *connectivity, int chip, bool failed);
void connectivity_note_link(struct connectivity *connectivity, int link);
void connectivity_settle(struct connectivity *connectivity);

/* True of a link that does not exist. */
bool connectivity_carries(const struct connectivity *connectivity, int link);

#endif
