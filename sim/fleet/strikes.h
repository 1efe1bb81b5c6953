/* Plays a scenario's events: when each strikes which unit, and when that is undone. */
#ifndef SIM_FLEET_STRIKES_H
#define SIM_FLEET_STRIKES_H

#include "sim/fleet/agenda.h"
#include "sim/fleet/hardware.h"

/* One striking of one unit. */
struct occurrence {
    const struct event *event;
    struct target target;
    uint64_t number; /* in the hardware's effects */
};

struct strike_hooks {
    void *context;
    /* Optional, all three. The first two come while the hardware still lists what changed. */
    void (*struck)(void *context, const struct occurrence *occurrence);
    void (*undone)(void *context, const struct occurrence *occurrence);
    void (*grace_over)(void *context, const struct occurrence *occurrence);
};

struct strikes;

/* Books the first occurrence of every event. */
struct strikes *strikes_start(struct hardware *hardware, struct agenda *agenda,
                              struct strike_hooks hooks);

/* Only once the engine has stopped. */
void strikes_destroy(struct strikes *strikes);

/* What the events still to come could do for a job that is getting nowhere. */
struct prospects {
    struct hardware *best; /* as good as it can ever be again */
    bool *will_be_cleared; /* by chip: any job on it will be sent back to the queue */
};

/* They are worked out anew only when they may have changed. */
const struct prospects *strikes_prospects(struct strikes *strikes);

/* preview.c: starts the engine, and plays the events up to and including `time_s` without jobs. */
bool play_events(struct hardware *hardware, double time_s, struct podsim_error *err);

#endif
