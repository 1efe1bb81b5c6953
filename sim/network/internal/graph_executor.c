#include "sim/network/internal/graph_executor.h"

#include "sim/engine/engine.h"

#include <stdlib.h>

/* A body under way. */
struct frame {
    GList link, waking_link;
    struct frame *parent; /* NULL for the outermost */
    int op;               /* of the parent */
    int body;
    double left;    /* runs, this one included */
    double stretch; /* of each */
    double scale;
    double begun_s;
    struct body_run run;
};

/* Computing or a collective under way. */
struct leaf {
    GList link;
    struct graph_executor *executor;
    struct frame *frame;
    int op;
    double left;     /* repeats of a collective, this one included; the share of computing */
    double stretch;  /* of each repeat */
    double since_s;  /* of computing */
    double length_s; /* of all that computing, at its speed since then */
    struct engine_timer *timer;
    struct execution *execution;
};

static const struct op *op_at(const struct graph_executor *executor, int op)
{
    return &executor->schedule->graph.ops.items[op];
}

double graph_executor_now(const struct graph_executor *executor)
{
    return executor->backend ? executor->backend->now(executor->backend) : engine_now();
}

/* NULL on a backend. */
static struct engine_timer *set_timer(const struct graph_executor *executor, double delay_s,
                                      engine_callback *callback, void *context)
{
    if (!executor->backend)
        return engine_timer_set(engine_now() + delay_s, callback, context);
    executor->backend->wake(executor->backend, delay_s, (struct graph_call){callback, context});
    return NULL;
}

static void dispatch(void *context);

/* Timers of one instant fire in any order, so nothing starts until they all have. */
static void wake(struct graph_executor *executor, struct frame *frame)
{
    if (!frame->waking_link.data) {
        frame->waking_link.data = frame;
        g_queue_push_tail_link(&executor->waking, &frame->waking_link);
    }
    if (!executor->will_dispatch)
        executor->dispatch = set_timer(executor, 0, dispatch, executor);
    executor->will_dispatch = true;
}

static void end_op(struct graph_executor *executor, struct frame *frame, int op)
{
    body_run_end(&frame->run, op, graph_executor_now(executor) - frame->begun_s);
    wake(executor, frame);
}

/* Of a fraction of repeats, the part comes first, as a shorter one. */
static double next_share(double left)
{
    return left - ceil(left) + 1;
}

static void begin_run(struct graph_executor *executor, struct frame *frame, struct op_time *times)
{
    frame->scale = next_share(frame->left) * frame->stretch *
                   (frame->parent ? frame->parent->scale : executor->scale);
    frame->begun_s = graph_executor_now(executor);
    frame->run = body_run_open(executor->schedule, frame->body, times);
    wake(executor, frame);
}

static void open_frame(struct graph_executor *executor, struct frame spec)
{
    struct frame *frame = duplicate(&spec, 1, sizeof spec);
    frame->link.data = frame;
    g_queue_push_tail_link(&executor->frames, &frame->link);
    begin_run(executor, frame,
              allocate(executor->schedule->bodies.items[spec.body].count, sizeof(struct op_time)));
}

static void free_frame(struct frame *frame)
{
    free(frame->run.times);
    body_run_release(&frame->run);
    free(frame);
}

static const struct program *program_of(const struct leaf *leaf)
{
    const struct graph_executor *executor = leaf->executor;
    return executor->program_of(executor->context, executor->schedule->index.items[leaf->op].phase);
}

static void end_leaf(void *context)
{
    struct leaf *leaf = context;
    g_queue_unlink(&leaf->executor->leaves, &leaf->link);
    end_op(leaf->executor, leaf->frame, leaf->op);
    free(leaf);
}

static void end_repeat(void *context);

static void begin_repeat(struct leaf *leaf)
{
    const struct graph_executor *executor = leaf->executor;
    int phase = executor->schedule->index.items[leaf->op].phase;
    double scale = next_share(leaf->left) * leaf->stretch * leaf->frame->scale *
                   (executor->stretches ? executor->stretches[phase] : 1);
    if (executor->backend)
        executor->backend->start(executor->backend, executor->numbers[phase], scale,
                                 (struct graph_call){end_repeat, leaf});
    else
        leaf->execution =
            execution_start(program_of(leaf), scale,
                            (struct execution_hooks){.context = leaf, .finished = end_repeat});
}

static void end_repeat(void *context)
{
    struct leaf *leaf = context;
    leaf->left = ceil(leaf->left) - 1;
    if (leaf->left > 0)
        begin_repeat(leaf);
    else
        end_leaf(leaf);
}

static void begin_compute(struct leaf *leaf)
{
    const struct graph_executor *executor = leaf->executor;
    leaf->since_s = graph_executor_now(executor);
    leaf->length_s = leaf->frame->scale * op_compute_s(op_at(executor, leaf->op), executor->rate);
    leaf->timer = set_timer(executor, leaf->left * leaf->length_s, end_leaf, leaf);
}

static void start_op(struct graph_executor *executor, struct frame *frame, int number)
{
    const struct op *op = op_at(executor, number);
    const struct op_index *index = &executor->schedule->index.items[number];
    double share = executor->shares && !frame->parent ? executor->shares[index->place] : 1;
    double repeats = share * op->repeat;
    double played = executor->most_repeats > 0 ? fmin(repeats, executor->most_repeats) : repeats;
    if (repeats == 0) {
        end_op(executor, frame, number);
    } else if (index->body >= 0) {
        const struct frame inner = {.parent = frame, number, index->body, played, repeats / played};
        open_frame(executor, inner);
    } else {
        struct leaf *leaf = allocate(1, sizeof *leaf);
        *leaf = (struct leaf){{.data = leaf},
                              executor,
                              frame,
                              number,
                              op->kind == OP_COMPUTE ? share : played,
                              .stretch = repeats / played};
        g_queue_push_tail_link(&executor->leaves, &leaf->link);
        (op->kind == OP_COMPUTE ? begin_compute : begin_repeat)(leaf);
    }
}

/* Returns the frame if it is the outermost. */
static struct frame *end_run(struct graph_executor *executor, struct frame *frame)
{
    frame->left = ceil(frame->left) - 1;
    if (frame->left > 0) {
        body_run_release(&frame->run);
        begin_run(executor, frame, frame->run.times);
        return NULL;
    }
    g_queue_unlink(&executor->frames, &frame->link);
    if (!frame->parent)
        return frame;
    end_op(executor, frame->parent, frame->op);
    free_frame(frame);
    return NULL;
}

static void dispatch(void *context)
{
    struct graph_executor *executor = context;
    struct frame *outermost = NULL;
    for (GList *link; (link = g_queue_pop_head_link(&executor->waking));) {
        struct frame *frame = link->data;
        for (int op; (op = body_run_start(&frame->run,
                                          graph_executor_now(executor) - frame->begun_s)) >= 0;)
            start_op(executor, frame, op);
        link->data = NULL;
        if (frame->run.unfinished == 0)
            outermost = end_run(executor, frame);
    }
    executor->dispatch = NULL;
    executor->will_dispatch = false;
    if (outermost) {
        executor->finished(executor->context, &outermost->run);
        free_frame(outermost);
    }
}

void graph_executor_start(struct graph_executor *executor, int body)
{
    open_frame(executor, (struct frame){.body = body, .left = 1, .stretch = 1});
}

void graph_executor_suspend(struct graph_executor *executor)
{
    executor->is_suspended = graph_executor_is_playing(executor);
    if (executor->dispatch)
        engine_timer_cancel(executor->dispatch);
    executor->dispatch = NULL;
    executor->will_dispatch = false;
    for (GList *link = executor->leaves.head; link; link = link->next) {
        struct leaf *leaf = link->data;
        if (leaf->execution) {
            execution_suspend(leaf->execution);
            continue;
        }
        double length_s = leaf->length_s;
        leaf->left =
            length_s > 0 ? fmax(0, leaf->left - (engine_now() - leaf->since_s) / length_s) : 0;
        engine_timer_cancel(leaf->timer);
    }
}

void graph_executor_resume(struct graph_executor *executor)
{
    executor->is_suspended = false;
    for (GList *link = executor->leaves.head; link; link = link->next) {
        struct leaf *leaf = link->data;
        if (leaf->execution)
            execution_resume(leaf->execution, program_of(leaf));
        else
            begin_compute(leaf);
    }
    if (executor->waking.head)
        wake(executor, executor->waking.head->data);
}

void graph_executor_stop(struct graph_executor *executor)
{
    if (!executor->is_suspended && !executor->backend)
        graph_executor_suspend(executor);
    for (GList *link; (link = g_queue_pop_head_link(&executor->leaves));) {
        struct leaf *leaf = link->data;
        if (leaf->execution)
            execution_destroy(leaf->execution);
        free(leaf);
    }
    g_queue_init(&executor->waking);
    for (GList *link; (link = g_queue_pop_head_link(&executor->frames));)
        free_frame(link->data);
    executor->is_suspended = false;
}
