/* Plays a scenario's events: when each strikes which unit, and when that is undone. */
#ifndef SIM_HARDWARE_INJECTOR_H
#define SIM_HARDWARE_INJECTOR_H

#include "sim/engine/event_queue.h"
#include "sim/hardware/hardware.h"

/* One striking of one unit. */
struct occurrence {
    const struct fault_spec *event;
    struct target target;
    uint64_t number; /* in the hardware's effects */
};

struct injector_hooks {
    void *context;
    /* Optional, all three. The first two come while the hardware still lists what changed. */
    void (*struck)(void *context, const struct occurrence *occurrence);
    void (*undone)(void *context, const struct occurrence *occurrence);
    void (*grace_over)(void *context, const struct occurrence *occurrence);
};

struct injector;

/* Books the first occurrence of every event. */
struct injector *injector_start(struct hardware *hardware, struct event_queue *queue,
                                struct injector_hooks hooks);

/* Only once the engine has stopped. */
void injector_destroy(struct injector *injector);

/* What the events still to come could do for a job that is getting nowhere. */
struct prospects {
    struct hardware *best; /* as good as it can ever be again */
    bool *will_be_cleared; /* by chip: any job on it will be sent back to the queue */
};

/* They are worked out anew only when they may have changed. */
const struct prospects *injector_forecast(struct injector *injector);

/* preview.c: starts the engine, and plays the events up to and including `time_s` without jobs. */
bool play_events(struct hardware *hardware, double time_s, struct podsim_error *err);

#endif
