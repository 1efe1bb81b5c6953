#include "sim/network/internal/graph_loads.h"

#include "sim/graph/body_run.h"
#include "sim/network/internal/op_sharing.h"

#include <stdlib.h>

/* A collective or, with no user, a wake. */
struct pending {
    struct sharer sharer; /* first, so that it leads back here */
    struct graph_call call;
    double end_s;
    double speed; /* that `end_s` goes by */
    long number;
    int heap_place;
};

struct graph_loads {
    struct graph_backend backend; /* first, likewise */
    const double *alone_s;
    struct op_sharing *sharing;
    struct podsim_heap heap;
    LIST(struct graph_call) due;
    long added;
    double now_s;
    bool is_stopped;
};

static bool is_due_first(const void *a, const void *b)
{
    const struct pending *one = a;
    const struct pending *other = b;
    return one->end_s < other->end_s || (one->end_s == other->end_s && one->number < other->number);
}

static double now(struct graph_backend *backend)
{
    return ((struct graph_loads *)backend)->now_s;
}

static void add(struct graph_loads *loads, int user, double length_s, struct graph_call call)
{
    struct pending *pending = allocate(1, sizeof *pending);
    *pending = (struct pending){
        {user, .speed = 1}, call, loads->now_s + length_s, 1, .number = loads->added++};
    heap_add(&loads->heap, pending);
    if (user >= 0)
        op_sharing_add(loads->sharing, &pending->sharer);
}

static void wake(struct graph_backend *backend, double delay_s, struct graph_call call)
{
    add((struct graph_loads *)backend, -1, delay_s, call);
}

static void start(struct graph_backend *backend, int collective, double scale,
                  struct graph_call call)
{
    struct graph_loads *loads = (struct graph_loads *)backend;
    add(loads, collective, scale * loads->alone_s[collective], call);
}

static void follow_speeds(struct graph_loads *loads)
{
    const struct sharer_list *changed = op_sharing_update(loads->sharing);
    for (size_t i = 0; i < changed->count; i++) {
        struct pending *it = (struct pending *)changed->items[i];
        if (it->speed == it->sharer.speed)
            continue;
        it->end_s = loads->now_s + (it->end_s - loads->now_s) * it->speed / it->sharer.speed;
        it->speed = it->sharer.speed;
        podsim_heap_update(&loads->heap, it);
    }
}

/* Rounding must not decide which of two takes a stream, so ends that close are one instant. */
static void take_due(struct graph_loads *loads)
{
    struct pending *first = podsim_heap_first(&loads->heap);
    double instant_s = first->end_s * (1 + 1e-13);
    loads->due.count = 0;
    for (; first && first->end_s <= instant_s; first = podsim_heap_first(&loads->heap)) {
        podsim_heap_remove(&loads->heap, first);
        if (first->sharer.user >= 0)
            op_sharing_remove(loads->sharing, &first->sharer);
        loads->now_s = first->end_s;
        APPEND(loads->due, first->call);
        free(first);
    }
}

static bool run(struct graph_backend *backend, struct podsim_error *err)
{
    (void)err;
    struct graph_loads *loads = (struct graph_loads *)backend;
    while (!loads->is_stopped && loads->heap.count > 0) {
        follow_speeds(loads);
        take_due(loads);
        for (size_t i = 0; i < loads->due.count && !loads->is_stopped; i++)
            loads->due.items[i].callback(loads->due.items[i].context);
    }
    return true;
}

static void stop(struct graph_backend *backend)
{
    ((struct graph_loads *)backend)->is_stopped = true;
}

struct graph_backend *graph_loads_create(const double *alone_s, const struct resource_loads *loads,
                                         int count)
{
    const struct graph_loads backend = {
        {now, wake, start, run, stop, NULL},
        alone_s,
        op_sharing_create(loads, count),
        .heap = {.goes_before = is_due_first, offsetof(struct pending, heap_place)}};
    return duplicate(&backend, 1, sizeof backend);
}

void graph_loads_destroy(struct graph_backend *backend)
{
    struct graph_loads *loads = (struct graph_loads *)backend;
    for (int i = 0; i < loads->heap.count; i++)
        free(loads->heap.items[i]);
    free((void *)loads->heap.items);
    free(loads->due.items);
    op_sharing_destroy(loads->sharing);
    free(loads);
}
