#include "sim/engine/event_queue.h"

#include <math.h>
#include <stdlib.h>

/* Times this close are one instant: a hundred steps of 0.1 s end with a fault at 10 s. */
static double end_of_instant(double time_s)
{
    double slack_s = time_s * 0x1p-46;
    return time_s + (slack_s > 1e-18 ? slack_s : 1e-18);
}

static bool goes_before(const struct event_slot *a, const struct event_slot *b)
{
    return __builtin_expect(a->key == b->key, false) ? a->order < b->order : a->key < b->key;
}

static void put(struct event_heap *heap, size_t place, struct event_slot slot)
{
    heap->items[place - 1] = slot;
    slot.event->place = place;
}

static inline void rise(struct event_heap *heap, size_t place, struct event_slot slot)
{
    const struct event_slot *items = heap->items;
    for (; place > 1 && goes_before(&slot, &items[place / 2 - 1]); place /= 2)
        put(heap, place, items[place / 2 - 1]);
    put(heap, place, slot);
}

/* Fills a vacant place with the event that was last. */
static void refill(struct event_heap *heap, size_t place)
{
    const struct event_slot *items = heap->items;
    size_t count = heap->count;
    /* Most events belong near the bottom, so the vacancy goes all the way down first. */
    for (size_t child = 2 * place; child <= count; place = child, child *= 2) {
        child += (child < count) & goes_before(&items[child], &items[child - 1]);
        put(heap, place, items[child - 1]);
    }
    rise(heap, place, items[count]);
}

static inline void add(struct event_heap *heap, struct event_slot slot)
{
    slot.event->heap = heap;
    if (heap->count == heap->capacity)
        heap->items = reserve(heap->items, &heap->capacity, heap->count + 1, sizeof slot);
    rise(heap, ++heap->count, slot);
}

static void make_due(struct event *event)
{
    add(&event->queue->due, (struct event_slot){event->priority, event->order, event});
}

void event_cancel(struct event *event)
{
    struct event_heap *heap = event->heap;
    if (!heap)
        return;
    if (event->place != heap->count--)
        refill(heap, event->place);
    event->heap = NULL;
}

/* NULL if there is none. */
static inline const struct event_slot *first_future(const struct event_queue *queue)
{
    const struct event_slot *first = NULL;
    for (const struct event_heap *it = queue->future; it < queue->future + FUTURE_KINDS; it++)
        if (it->count > 0 && (!first || goes_before(it->items, first)))
            first = it->items;
    return first;
}

static void handle_instant(struct event_queue *queue, const struct event_slot *first, double end_s)
{
    queue->now_s = fmax(queue->now_s, first->key);
    for (; first && first->key <= end_s; first = first_future(queue)) {
        struct event *event = first->event;
        event_cancel(event);
        make_due(event);
    }
    queue->in_instant = true;
    queue->instant(queue->context);
    queue->in_instant = false;
}

static void on_timer(void *context);

/* Sets the timer to the end of the first instant, unless it is set for earlier. */
static void set_timer(struct event_queue *queue)
{
    const struct event_slot *first = first_future(queue);
    if (!first)
        return;
    double time_s = end_of_instant(fmax(first->key, engine_now()));
    if (queue->timer && queue->timer_s <= time_s)
        return;
    if (queue->timer)
        engine_timer_cancel(queue->timer);
    queue->timer = engine_timer_set(time_s, on_timer, queue);
    queue->timer_s = time_s;
}

static void on_timer(void *context)
{
    struct event_queue *queue = context;
    queue->timer = NULL;
    const struct event_slot *first = first_future(queue);
    if (first && first->key <= queue->timer_s) /* or else its events were cancelled */
        handle_instant(queue, first, queue->timer_s);
    while ((first = first_future(queue)) && first->event->needs_no_timer)
        handle_instant(queue, first, end_of_instant(first->key));
    set_timer(queue);
}

static struct event_heap *future_for(struct event_queue *queue, const struct event *event,
                                     double time_s)
{
    const double soon_s = 120;
    if (time_s - queue->now_s <= soon_s)
        return &queue->future[FUTURE_SOON];
    return &queue->future[event->priority == PRIORITY_JOBS ? FUTURE_OF_JOBS : FUTURE_OF_OTHERS];
}

void event_schedule(struct event_queue *queue, struct event *event, double time_s)
{
    event_cancel(event);
    event->queue = queue;
    if (queue->in_instant && time_s <= end_of_instant(queue->now_s))
        make_due(event);
    else if (time_s <= end_of_instant(queue->end_s))
        add(future_for(queue, event, time_s),
            (struct event_slot){time_s, queue->scheduled++, event});
    if (!queue->in_instant)
        set_timer(queue);
}

struct event *event_queue_pop(struct event_queue *queue)
{
    if (queue->due.count == 0)
        return NULL;
    struct event *first = queue->due.items->event;
    event_cancel(first);
    return first;
}

void event_queue_release(struct event_queue *queue)
{
    free(queue->due.items);
    for (int kind = 0; kind < FUTURE_KINDS; kind++)
        free(queue->future[kind].items);
}
