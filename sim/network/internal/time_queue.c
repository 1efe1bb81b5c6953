#include "sim/network/internal/time_queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A key is the bits of a time, which order as the times do, without the last few. */
enum { DROPPED_BITS = 22 };

void time_queue_release(struct time_queue *queue)
{
    free(queue->now.items);
    for (int digit = 0; digit < KEY_DIGITS; digit++)
        for (int value = 0; value < DIGIT_VALUES; value++)
            free(queue->buckets[digit][value].items);
}

static inline void put(struct time_queue *queue, struct timed_event event)
{
    struct timed_events *bucket = &queue->now;
    if (event.key != queue->now_key) {
        int digit = (63 - __builtin_clzll(event.key ^ queue->now_key)) / DIGIT_BITS;
        unsigned value = event.key >> digit * DIGIT_BITS & (DIGIT_VALUES - 1);
        queue->filled[digit] |= (uint64_t)1 << value;
        bucket = &queue->buckets[digit][value];
    }
    APPEND(*bucket, event);
}

void time_queue_add(struct time_queue *queue, double time_s, int subject, int detail)
{
    uint64_t bits;
    memcpy(&bits, &time_s, sizeof bits);
    uint64_t key = (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    put(queue, (struct timed_event){key > queue->now_key ? key : queue->now_key, subject, detail});
}

double time_queue_advance(struct time_queue *queue)
{
    for (int digit = 0; queue->now.count == 0; digit++) {
        if (digit == KEY_DIGITS)
            return INFINITY;
        if (!queue->filled[digit])
            continue;
        struct timed_events *first = &queue->buckets[digit][__builtin_ctzll(queue->filled[digit])];
        queue->filled[digit] &= queue->filled[digit] - 1;
        uint64_t least = UINT64_MAX;
        for (size_t i = 0; i < first->count; i++)
            least = first->items[i].key < least ? first->items[i].key : least;
        queue->now_key = least;
        for (size_t i = 0; i < first->count; i++)
            put(queue, first->items[i]);
        first->count = 0;
    }
    uint64_t bits = queue->now_key << DROPPED_BITS;
    double now_s;
    memcpy(&now_s, &bits, sizeof now_s);
    return now_s;
}
