/* What is known of each chip in a pod: status, health, load, power and assigned work. */
#ifndef PODSIM_ROSTER_H
#define PODSIM_ROSTER_H

#include "podsim/error.h"

#include <stdint.h>

PODSIM_BEGIN

/* From best to worst. Chips that are busy or in maintenance still get work. */
enum podsim_chip_status {
    PODSIM_CHIP_AVAILABLE,
    PODSIM_CHIP_BUSY,
    PODSIM_CHIP_MAINTENANCE,
    PODSIM_CHIP_ERROR,
    PODSIM_CHIP_OFFLINE,
};

struct podsim_chip_state {
    enum podsim_chip_status status;
    double health; /* 1 is full speed */
    double load;   /* the share of the chip in use, 0 to 1 */
    double power_w;
};

struct podsim_roster;

/* Chips 0 to `chips` - 1, each available, healthy, unloaded and drawing no power. */
struct podsim_roster *podsim_roster_create(int chips, uint64_t memory_bytes,
                                           struct podsim_error *err);
void podsim_roster_destroy(struct podsim_roster *roster);

/* Forgets every chip and assignment. The roster stays valid, and empty. */
void podsim_roster_shutdown(struct podsim_roster *roster);

int podsim_roster_chips(const struct podsim_roster *roster);

/* NULL for an unknown chip. Valid until shutdown. */
const struct podsim_chip_state *podsim_roster_state(const struct podsim_roster *roster, int chip);

/* Replaces a chip's state, clamping its load to [0, 1]. False for an unknown chip. */
bool podsim_roster_record(struct podsim_roster *roster, int chip, struct podsim_chip_state state);

/* Whether selection may choose the chip: its status is MAINTENANCE or better, and its health is
 * 0.5 or more. */
bool podsim_roster_usable(const struct podsim_roster *roster, int chip);

/* The chip's whole memory; 0 for an unknown chip. */
uint64_t podsim_roster_capacity(const struct podsim_roster *roster, int chip);

/* Stores each chip's recorded load in `loads`, which has room for all chips. */
void podsim_roster_utilization(const struct podsim_roster *roster, double *loads);

/* Notes a copy of the chips that a computation runs on, replacing an earlier list. Assignments do
 * not affect selection. */
bool podsim_roster_assign(struct podsim_roster *roster, uint64_t computation, const int *chips,
                          int count, struct podsim_error *err);

/* NULL for an unknown computation. Valid until it is assigned again, or shutdown. */
const int *podsim_roster_assigned(const struct podsim_roster *roster, uint64_t computation,
                                  int *count);

PODSIM_END

#endif
