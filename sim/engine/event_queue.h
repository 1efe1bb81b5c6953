/* Events on the engine's clock. The engine fires the timers of one instant in no useful order, so
 * the queue collects them and hands them out in ours. */
#ifndef SIM_ENGINE_EVENT_QUEUE_H
#define SIM_ENGINE_EVENT_QUEUE_H

#include "sim/engine/engine.h"
#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* The order of events at one instant. Scheduling comes after all of these. */
enum event_priority {
    PRIORITY_JOBS,
    PRIORITY_END,
    PRIORITY_RECOVERIES,
    PRIORITY_FAULTS,
    PRIORITY_ARRIVALS
};

struct event_queue;

/* Set the first four, and zero the rest. It must not move or be freed while it is pending. */
struct event {
    void (*handle)(void *context);
    void *context;
    enum event_priority priority;
    uint64_t order; /* within its priority */

    struct event_queue *queue;
    double time_s;
    struct engine_timer *timer;
    size_t due_place; /* in the heap, from 1; 0 unless it is due */
};

/* Set the first three, and zero the rest. */
struct event_queue {
    void (*instant)(void *context); /* called once the instant's events are all due */
    void *context;
    double end_s; /* nothing later is ever handled */

    double now_s;
    bool in_instant;
    bool gathering;
    LIST(struct event *) due;
};

/* Moves an event that is pending. During an instant, one for now joins that instant. */
void event_schedule(struct event_queue *queue, struct event *event, double time_s);
void event_cancel(struct event *event);

/* Removes the first event that is due; NULL if there is none. */
struct event *event_queue_pop(struct event_queue *queue);

static inline bool event_is_pending(const struct event *event)
{
    return event->timer || event->due_place > 0;
}

void event_queue_release(struct event_queue *queue);

#endif
