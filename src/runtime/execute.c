#include "runtime/execute.h"

#include <stdlib.h>

enum { NONE = -1, SLOTS = 2 };

/* A step's progress. Steps that wait for the same one are chained; a link of the chain is a step
 * times SLOTS, plus the slot of `after` through which it waits. */
struct progress {
    int dependencies; /* unmet: earlier steps, and its message */
    int first_waiter;
    int next_waiter[SLOTS];
    struct podsim_message *message;
};

/* A step that needs a message. */
struct posted_receive {
    int peer;
    struct podsim_tag tag;
    int step; /* NONE once the message has come */
};

struct execution {
    struct podsim_comm *comm;
    const struct podsim_plan *plan;
    const struct podsim_workspace *workspace;
    struct podsim_statistics *statistics;
    struct progress *progress;
    struct posted_receive *receives; /* sorted */
    size_t receive_count;
    int *ready; /* steps in the order in which they became free to run */
    int ready_count;
};

static int compare_receives(const void *a, const void *b)
{
    const struct posted_receive *first = a;
    const struct posted_receive *second = b;
    if (first->peer != second->peer)
        return first->peer < second->peer ? -1 : 1;
    if (first->tag.lane != second->tag.lane)
        return first->tag.lane < second->tag.lane ? -1 : 1;
    return (first->tag.round > second->tag.round) - (first->tag.round < second->tag.round);
}

static void register_step(struct execution *run, int index)
{
    const struct podsim_step *step = &run->plan->steps[index];
    struct progress *progress = &run->progress[index];
    progress->first_waiter = NONE;
    for (int slot = 0; slot < (step->action == PODSIM_JOIN ? SLOTS : 1); slot++) {
        if (step->after[slot] == PODSIM_AT_ONCE)
            continue;
        struct progress *earlier = &run->progress[step->after[slot]];
        progress->next_waiter[slot] = earlier->first_waiter;
        earlier->first_waiter = index * SLOTS + slot;
        progress->dependencies++;
    }
    if (step->action == PODSIM_RECEIVE || step->action == PODSIM_FOLD) {
        run->receives[run->receive_count++] = (struct posted_receive){step->peer, step->tag, index};
        run->comm->pending[step->peer]++;
        progress->dependencies++;
    }
    if (progress->dependencies == 0)
        run->ready[run->ready_count++] = index;
}

static void satisfy_dependency(struct execution *run, int index)
{
    if (--run->progress[index].dependencies == 0)
        run->ready[run->ready_count++] = index;
}

/* The step that a message is for, or NONE. */
static int match_receive(struct execution *run, const struct podsim_message *message)
{
    struct posted_receive key = {.peer = message->envelope.source, .tag = message->envelope.tag};
    struct posted_receive *receive =
        bsearch(&key, run->receives, run->receive_count, sizeof key, compare_receives);
    if (!receive)
        return NONE;
    int index = receive->step;
    receive->step = NONE;
    return index;
}

static bool await_message(struct execution *run, struct podsim_error *err)
{
    struct podsim_comm *comm = run->comm;
    struct podsim_match match = {PODSIM_MESSAGE_STEP, comm->collective, PODSIM_ANY_RANK,
                                 comm->pending};
    struct podsim_message *message =
        podsim_mailbox_take(comm->mailbox, &match, comm->options.timeout_s, err);
    if (!message)
        return false;

    struct podsim_envelope envelope = message->envelope;
    int index = match_receive(run, message);
    if (index == NONE) {
        free(message);
        return podsim_fail(err, PODSIM_MISMATCH,
                           "rank %d sent a message that no step expects (lane %d, round %d)",
                           envelope.source, envelope.tag.lane, envelope.tag.round);
    }
    comm->pending[envelope.source]--;
    run->progress[index].message = message;
    satisfy_dependency(run, index);
    return true;
}

static bool send_step(struct execution *run, const struct podsim_step *step,
                      struct podsim_error *err)
{
    enum podsim_type type = run->workspace->call->type;
    struct podsim_envelope envelope = {.kind = PODSIM_MESSAGE_STEP,
                                       .topic = run->comm->collective,
                                       .tag = step->tag,
                                       .type = type};
    struct podsim_message *message =
        podsim_message_create(envelope, NULL, podsim_message_bytes(step, type), err);
    if (!message)
        return false;
    podsim_workspace_pack(run->workspace, step, message->bytes);
    run->statistics->transferred_bytes += message->size;
    return podsim_comm_post(run->comm, step->peer, message, err);
}

static bool receive_step(struct execution *run, const struct podsim_step *step,
                         const struct podsim_message *message, struct podsim_error *err)
{
    size_t expected = podsim_message_bytes(step, run->workspace->call->type);
    if (message->size != expected)
        return podsim_fail(err, PODSIM_MISMATCH, "rank %d sent %zu bytes, but %zu were expected",
                           step->peer, message->size, expected);
    run->statistics->transferred_bytes += message->size;
    return podsim_workspace_apply(run->workspace, step, message->bytes, err);
}

static uint64_t folds_of(const struct podsim_step *step)
{
    if (step->to.length == 0 || step->from.length == 0)
        return 0;
    if (step->action == PODSIM_COMBINE)
        return step->from.length / step->to.length - 1;
    return step->action == PODSIM_FOLD;
}

static bool perform(struct execution *run, const struct podsim_step *step,
                    const struct podsim_message *message, struct podsim_error *err)
{
    run->statistics->steps++;
    run->statistics->folds += folds_of(step);
    if (step->action == PODSIM_SEND)
        return send_step(run, step, err);
    if (message)
        return receive_step(run, step, message, err);
    return podsim_workspace_apply(run->workspace, step, NULL, err);
}

static void complete(struct execution *run, int index)
{
    free(run->progress[index].message);
    run->progress[index].message = NULL;
    for (int link = run->progress[index].first_waiter; link != NONE;
         link = run->progress[link / SLOTS].next_waiter[link % SLOTS])
        satisfy_dependency(run, link / SLOTS);
}

static bool run_steps(struct execution *run, struct podsim_error *err)
{
    for (int index = 0; index < run->plan->count; index++)
        register_step(run, index);
    qsort(run->receives, run->receive_count, sizeof *run->receives, compare_receives);

    for (int done = 0; done < run->plan->count; done++) {
        while (done == run->ready_count)
            if (!await_message(run, err))
                return false;
        int index = run->ready[done];
        if (!perform(run, &run->plan->steps[index], run->progress[index].message, err))
            return false;
        complete(run, index);
    }
    return true;
}

bool podsim_execute(struct podsim_comm *comm, const struct podsim_plan *plan,
                    const struct podsim_workspace *workspace, struct podsim_statistics *statistics,
                    struct podsim_error *err)
{
    if (plan->count == 0)
        return true;
    struct execution run = {
        .comm = comm,
        .plan = plan,
        .workspace = workspace,
        .statistics = statistics,
        .progress = calloc((size_t)plan->count, sizeof *run.progress),
        .receives = calloc((size_t)plan->count, sizeof *run.receives),
        .ready = calloc((size_t)plan->count, sizeof *run.ready),
    };
    bool done = run.progress && run.receives && run.ready ? run_steps(&run, err)
                                                          : podsim_out_of_memory(err);
    for (int index = 0; run.progress && index < plan->count; index++)
        free(run.progress[index].message);
    free(run.progress);
    free(run.receives);
    free(run.ready);
    return done;
}
