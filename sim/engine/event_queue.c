#include "sim/engine/event_queue.h"

#include <math.h>
#include <stdlib.h>

/* Times this close are one instant: a hundred steps of 0.1 s end with a fault at 10 s. */
static double slack_at(double time_s)
{
    return fmax(time_s * 0x1p-46, 1e-18);
}

static bool goes_before(const struct event *a, const struct event *b)
{
    return a->priority != b->priority ? a->priority < b->priority : a->order < b->order;
}

static void put(struct event_queue *queue, size_t place, struct event *event)
{
    queue->due.items[place - 1] = event;
    event->due_place = place;
}

/* Lets an event rise or sink from a vacant place of the heap. */
static void settle(struct event_queue *queue, size_t place, struct event *event)
{
    struct event **due = queue->due.items;
    for (; place > 1 && goes_before(event, due[place / 2 - 1]); place /= 2)
        put(queue, place, due[place / 2 - 1]);
    for (size_t child = 2 * place; child <= queue->due.count; place = child, child *= 2) {
        if (child < queue->due.count && goes_before(due[child], due[child - 1]))
            child++;
        if (!goes_before(due[child - 1], event))
            break;
        put(queue, place, due[child - 1]);
    }
    put(queue, place, event);
}

static void make_due(struct event *event)
{
    struct event_queue *queue = event->queue;
    APPEND(queue->due, event);
    settle(queue, queue->due.count, event);
}

static void begin_instant(void *context)
{
    struct event_queue *queue = context;
    queue->gathering = false;
    queue->in_instant = true;
    queue->instant(queue->context);
    queue->in_instant = false;
}

static void fall_due(void *context)
{
    struct event *event = context;
    struct event_queue *queue = event->queue;
    event->timer = NULL;
    make_due(event);
    if (queue->gathering)
        return;
    queue->gathering = true;
    queue->now_s = fmax(queue->now_s, event->time_s);
    engine_timer_set(engine_now() + slack_at(engine_now()), begin_instant, queue);
}

void event_schedule(struct event_queue *queue, struct event *event, double time_s)
{
    event_cancel(event);
    event->queue = queue;
    event->time_s = time_s;
    if (queue->in_instant && time_s <= queue->now_s + slack_at(queue->now_s))
        make_due(event);
    else if (time_s <= queue->end_s + slack_at(queue->end_s))
        event->timer = engine_timer_set(time_s, fall_due, event);
}

void event_cancel(struct event *event)
{
    if (event->timer)
        engine_timer_cancel(event->timer);
    event->timer = NULL;
    if (event->due_place == 0)
        return;
    struct event_queue *queue = event->queue;
    struct event *last = queue->due.items[--queue->due.count];
    if (last != event)
        settle(queue, event->due_place, last);
    event->due_place = 0;
}

struct event *event_queue_pop(struct event_queue *queue)
{
    if (queue->due.count == 0)
        return NULL;
    struct event *first = queue->due.items[0];
    event_cancel(first);
    return first;
}

void event_queue_release(struct event_queue *queue)
{
    free(queue->due.items);
}
