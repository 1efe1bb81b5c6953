#include "sim/graph/body_run.h"

#include <stdlib.h>

struct pending_op {
    int op;
    int order;
    int waits;
    int heap_place;
};

struct stream_queue {
    struct podsim_heap waiting;
    bool is_busy;
    int last; /* the operation that had it last */
};

void heap_add(struct podsim_heap *heap, void *item)
{
    checked(podsim_heap_reserve(heap, heap->count + 1) ? heap : NULL);
    podsim_heap_add(heap, item);
}

static bool goes_before(const void *a, const void *b)
{
    const struct pending_op *first = a;
    const struct pending_op *second = b;
    return first->order != second->order ? first->order < second->order : first->op < second->op;
}

static const struct podsim_heap no_ops = {.goes_before = goes_before,
                                          offsetof(struct pending_op, heap_place)};

static const struct op *op_at(const struct body_run *run, int op)
{
    return &run->schedule->graph.ops.items[op];
}

static int place_of(const struct body_run *run, int op)
{
    return run->schedule->index.items[op].place;
}

static void make_ready(struct body_run *run, struct pending_op *pending, int cause)
{
    const struct op *op = op_at(run, pending->op);
    run->times[pending - run->ops].cause = cause;
    if (op->kind == OP_COMPUTE && op->time_s == 0 && op->flop == 0 && op->stream == 0)
        APPEND(run->joins, pending->op);
    else
        heap_add(&run->ready, pending);
}

struct body_run body_run_open(const struct schedule *schedule, int number, struct op_time *times)
{
    const struct body *body = &schedule->bodies.items[number];
    struct body_run run = {schedule,
                           body,
                           times,
                           body->count,
                           -1,
                           allocate(body->count, sizeof *run.ops),
                           allocate(body->streams + 1, sizeof *run.streams),
                           .ready = no_ops};
    for (int i = 0; i <= body->streams; i++)
        run.streams[i].waiting = no_ops;
    for (int i = 0; i < body->count; i++) {
        int op = body_members(schedule, body)[i];
        run.ops[i] =
            (struct pending_op){op, op_at(&run, op)->order, .waits = op_at(&run, op)->after_count};
        if (run.ops[i].waits == 0)
            make_ready(&run, &run.ops[i], -1);
    }
    return run;
}

void body_run_release(struct body_run *run)
{
    for (int i = 0; i <= run->body->streams; i++)
        free((void *)run->streams[i].waiting.items);
    free(run->streams);
    free(run->ops);
    free((void *)run->ready.items);
    free(run->joins.items);
}

/* Lets the first that waits for a free stream try again. */
static void offer(struct body_run *run, struct stream_queue *stream)
{
    struct pending_op *first = podsim_heap_first(&stream->waiting);
    if (!first || stream->is_busy)
        return;
    podsim_heap_remove(&stream->waiting, first);
    make_ready(run, first, stream->last);
}

/* It takes all of its streams or none, so that two can never hold each other up. */
static bool take_streams(struct body_run *run, struct pending_op *pending)
{
    const int *streams;
    int count = graph_streams_of(&run->schedule->graph, op_at(run, pending->op), &streams);
    int busy = 0;
    while (busy < count && !run->streams[streams[busy]].is_busy)
        busy++;
    if (busy < count)
        heap_add(&run->streams[streams[busy]].waiting, pending);
    for (int i = 0; i < count; i++) {
        run->streams[streams[i]].is_busy |= busy == count;
        offer(run, &run->streams[streams[i]]);
    }
    return busy == count;
}

int body_run_start(struct body_run *run, double now_s)
{
    while (run->joins.count > 0) {
        int join = run->joins.items[--run->joins.count];
        run->times[place_of(run, join)].start_s = now_s;
        body_run_end(run, join, now_s);
    }
    for (struct pending_op *first; (first = podsim_heap_first(&run->ready));) {
        podsim_heap_remove(&run->ready, first);
        if (take_streams(run, first)) {
            run->times[first - run->ops].start_s = now_s;
            return first->op;
        }
    }
    return -1;
}

void body_run_end(struct body_run *run, int op, double now_s)
{
    const struct schedule *schedule = run->schedule;
    const struct op_index *index = &schedule->index.items[op];
    run->times[index->place].end_s = now_s;
    run->unfinished--;
    run->last = op;
    for (int i = index->first_next; i < index[1].first_next; i++) {
        struct pending_op *next = &run->ops[place_of(run, schedule->next.items[i])];
        if (--next->waits == 0)
            make_ready(run, next, op);
    }
    const int *streams;
    for (int i = graph_streams_of(&schedule->graph, op_at(run, op), &streams) - 1; i >= 0; i--) {
        struct stream_queue *stream = &run->streams[streams[i]];
        stream->is_busy = false;
        stream->last = op;
        offer(run, stream);
    }
}
