/* Events in order of time, for a clock that never runs back. It is a radix heap, which hands over
 * the many events of one instant together. */
#ifndef SIM_NETWORK_INTERNAL_TIME_QUEUE_H
#define SIM_NETWORK_INTERNAL_TIME_QUEUE_H

#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct timed_event {
    uint64_t key;
    int subject;
    int detail;
};

enum { KEY_DIGITS = 7, DIGIT_BITS = 6, DIGIT_VALUES = 1 << DIGIT_BITS };

struct timed_events {
    struct timed_event *items;
    size_t count;
    size_t capacity;
};

/* Start from all zeroes. A later key lies by its highest digit that differs from now's, and by the
 * value there. */
struct time_queue {
    uint64_t now_key;
    struct timed_events now;
    uint64_t filled[KEY_DIGITS]; /* a bit for each bucket that has events */
    struct timed_events buckets[KEY_DIGITS][DIGIT_VALUES];
};

void time_queue_release(struct time_queue *queue);

/* Times within a few parts in a billion are one instant, so that rounding parts no events. */
void time_queue_add(struct time_queue *queue, double time_s, int subject, int detail);

/* The least delay that is sure to lead to a later instant, unless the time is 0. */
static inline double time_queue_least_delay_s(double now_s)
{
    return 2e-9 * now_s;
}

/* Takes an event of the present instant, if one is left. */
static inline bool time_queue_take(struct time_queue *queue, struct timed_event *out)
{
    if (queue->now.count == 0)
        return false;
    *out = queue->now.items[--queue->now.count];
    return true;
}

/* Moves on to the next instant that has events, and returns it; infinite if there is none. */
double time_queue_advance(struct time_queue *queue);

#endif
