#include "sim/network/internal/chained_load.h"

#include "sim/network/internal/chain_state.h"
#include "sim/network/internal/work_limits.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In place of a landing's task. In place of its owner, a launch has a stream, and a wake a tag. */
enum { LAUNCH = -1, WAKE = -2, SETTLE = -3 };

/* Where many flows share each link, finding their rates is most of the work. So the next time is
 * put off, by the share of the whole time that the last was of these visits, up to a limit. */
static const double visits_in_all = 5e7;
static const double fewest_visits_to_pause = 1e4;
static const double longest_pause = 0.01;

/* A pause would hold up the short messages of one stream for the long ones of another. So streams
 * that meet a crowded one get their rates in batches, which errs by up to 1%: less if they are
 * small enough for shorter ones, and 2% if they are so large as to need longer. Still larger
 * batches, which err by about 3%, serve one stream where even pauses leave too much work. */
static const double lives_in_a_batch = 0.04;
static const double hops_for_a_whole_batch = 1e5;
static const double hops_for_a_longer_batch = 2e6 * LINK_LOAD_DETAIL;
static const double most_lives_of_several_streams = 0.15;
static const double lives_in_a_large_batch = 0.4;

static const double work_of_a_visit = 0.06;
static const double work_of_a_visit_in_a_batch = 0.025;

static void launch_next_repeat(struct chain *chain, struct stream_state *stream)
{
    if (stream->repeats_left-- == 0)
        chain->hooks.ended(chain->hooks.context, stream->tag);
    else
        time_queue_add(&chain->queue, chain->now_s + stream->scale * stream->spec->launch_s,
                       (int)(stream - chain->streams.items), LAUNCH);
}

static void begin_repeat(struct chain *chain, struct stream_state *stream)
{
    for (int rank = 0; rank < stream->ranks; rank++) {
        int owner = stream->first_owner + rank;
        const struct task_graph *graph = chain->owners.items[owner].graph;
        if (!graph)
            continue;
        size_t tasks = graph->tasks.count - 1;
        memcpy(chain->owners.items[owner].waits, graph->waits, tasks);
        stream->unfinished += graph->live_tasks;
        chain->messages += (double)graph->sends.count;
        for (size_t i = 0; i < tasks; i++)
            if (graph->waits[i] == 0)
                APPEND(chain->ready, (struct owned_task){owner, (int)i});
    }
    if (stream->unfinished == 0)
        launch_next_repeat(chain, stream);
}

static void release_task(struct chain *chain, int owner, int task)
{
    if (--chain->owners.items[owner].waits[task] == 0)
        APPEND(chain->ready, (struct owned_task){owner, task});
}

static int receive_of(const struct stream_state *stream, int owner, const struct task *send,
                      int peer)
{
    if (send->receive >= 0)
        return send->receive;
    int rank = owner - stream->first_owner;
    return graph_set_find_receive(stream->set, &stream->spec->symmetry, rank,
                                  peer - stream->first_owner,
                                  graph_of(stream, rank)->sends.items[~send->receive].tag);
}

static void finish_task(struct chain *chain, struct owned_task done)
{
    const struct owner *owner = &chain->owners.items[done.owner];
    struct stream_state *stream = &chain->streams.items[owner->stream];
    const struct task *task = &owner->tasks[done.task];
    if (task->route > MEMORY_ROUTE && stream->spec->thinned.messages.count == 0) {
        const struct peer_route *to = &chain->routes.items[owner->first_route + task->route];
        double latency_s = stream->scale * task->rounds * to->route.latency_s;
        time_queue_add(&chain->queue, chain->now_s + latency_s, to->peer,
                       receive_of(stream, done.owner, task, to->peer));
    }
    for (int i = task->first_waiting; i < task[1].first_waiting; i++)
        release_task(chain, done.owner, owner->waiting[i]);
    if (--stream->unfinished == 0)
        launch_next_repeat(chain, stream);
}

static void foresee_end(struct chain *chain, int index)
{
    struct flow *flow = &chain->share.flows.items[index];
    double left_s = flow->left_bytes > 0 ? flow->left_bytes / flow->rate : 0;
    time_queue_add(&chain->queue, chain->now_s + left_s, ~index, ++flow->version);
}

static void start_task(struct chain *chain, struct owned_task ready)
{
    const struct owner *owner = &chain->owners.items[ready.owner];
    const struct task *task = &owner->tasks[ready.task];
    if (task->bytes == 0) {
        finish_task(chain, ready);
        return;
    }
    const struct peer_route *to = &chain->routes.items[owner->first_route + task->route];
    const struct resource_use *uses =
        to->route.uses == 1 ? &to->first_use : chain->resources->uses.items + to->route.first_use;
    const struct stream_state *stream = &chain->streams.items[owner->stream];
    double bytes = stream->scale * stream->spec->size * task->bytes / to->route.paths;
    if (chain->batch) {
        batch_share_start(chain->batch, ready, uses, to->route.uses, bytes);
        return;
    }
    int index = fair_share_start(&chain->share, uses, to->route.uses, bytes, chain->now_s);
    struct flow *flow = &chain->share.flows.items[index];
    flow->owner = ready.owner;
    flow->task = ready.task;
    if (flow->rate > 0)
        foresee_end(chain, index);
}

/* The end of a flow is void if its rate has changed since. */
static bool end_flow(struct chain *chain, struct timed_event event, struct owned_task *ended)
{
    if (chain->batch)
        return batch_share_handle(chain->batch, event, ended);
    struct flow *flow = &chain->share.flows.items[~event.subject];
    if (flow->version != event.detail)
        return false;
    flow->version++;
    fair_share_end(&chain->share, ~event.subject, chain->now_s);
    *ended = (struct owned_task){flow->owner, flow->task};
    return true;
}

static void handle(struct chain *chain, struct timed_event event)
{
    struct owned_task ended;
    if (event.subject < 0) {
        if (end_flow(chain, event, &ended))
            finish_task(chain, ended);
    } else if (event.detail == LAUNCH) {
        begin_repeat(chain, &chain->streams.items[event.subject]);
    } else if (event.detail == WAKE) {
        chain->hooks.ended(chain->hooks.context, event.subject);
    } else if (event.detail == SETTLE) {
        chain->is_paused = false;
    } else {
        release_task(chain, event.subject, event.detail);
    }
}

static void settle(struct chain *chain)
{
    fair_share_settle(&chain->share, chain->now_s);
    for (size_t i = 0; i < chain->share.changed.count; i++)
        foresee_end(chain, chain->share.changed.items[i]);
    double visits = (double)chain->share.crowded_visits;
    chain->is_paused = visits >= fewest_visits_to_pause;
    if (chain->is_paused)
        time_queue_add(&chain->queue,
                       chain->now_s +
                           chain->busiest_s * fmin(visits / visits_in_all, longest_pause),
                       0, SETTLE);
}

static void handle_instant(struct chain *chain)
{
    for (struct timed_event event; !chain->is_stopped;) {
        if (chain->ready.count > 0)
            start_task(chain, chain->ready.items[--chain->ready.count]);
        else if (time_queue_take(&chain->queue, &event))
            handle(chain, event);
        else
            break;
    }
    if (chain->batch)
        batch_share_settle(chain->batch, chain->now_s);
    else if (!chain->is_paused)
        settle(chain);
}

struct chain *chain_create(struct resources *resources, struct chain_hooks hooks)
{
    return duplicate(&(struct chain){resources, .hooks = hooks}, 1, sizeof(struct chain));
}

void chain_destroy(struct chain *chain)
{
    for (size_t i = 0; i < chain->owners.count; i++)
        free(chain->owners.items[i].waits);
    for (size_t i = 0; i < chain->streams.count; i++)
        graph_set_drop(chain->streams.items[i].set);
    free(chain->streams.items);
    free(chain->owners.items);
    free(chain->routes.items);
    free(chain->ready.items);
    time_queue_release(&chain->queue);
    free(chain);
}

void chain_start(struct chain *chain, int stream, int repeats, double scale)
{
    struct stream_state *state = &chain->streams.items[stream];
    state->repeats_left = repeats;
    state->scale = scale;
    launch_next_repeat(chain, state);
}

void chain_wake(struct chain *chain, double delay_s, int tag)
{
    time_queue_add(&chain->queue, chain->now_s + delay_s, tag, WAKE);
}

/* 0 if rates are not to be found in batches. */
static double batch_lives(const struct chain *chain)
{
    enum crowding crowding = UNCROWDED;
    for (size_t i = 0; i < chain->streams.count; i++)
        crowding = MAX(crowding, chain->streams.items[i].spec->crowding);
    if (crowding == UNCROWDED)
        return 0;
    if (chain->streams.count == 1)
        return crowding == TOO_CROWDED_TO_PAUSE ? lives_in_a_large_batch : 0;
    double hops = (double)chain->resources->uses.count;
    double length = fmax(fmin(1, hops / hops_for_a_whole_batch), hops / hops_for_a_longer_batch);
    return fmin(lives_in_a_batch * length, most_lives_of_several_streams);
}

bool chain_run(struct chain *chain, double give_up_s, struct podsim_error *err)
{
    if (chain->busiest_s > give_up_s)
        return true;
    double lives = batch_lives(chain);
    if (lives > 0)
        chain->batch = batch_share_create(chain->resources, &chain->queue, lives);
    else
        chain->share = fair_share_open(chain->resources);
    for (handle_instant(chain); !chain->is_stopped; handle_instant(chain)) {
        chain->now_s = time_queue_advance(&chain->queue);
        if (chain->now_s > give_up_s || isinf(chain->now_s))
            break;
    }
    if (chain->batch)
        batch_share_destroy(chain->batch);
    else
        fair_share_close(&chain->share);
    chain->batch = NULL;
    const struct stream_state *stuck = chain->streams.items;
    while (stuck->unfinished == 0 && stuck + 1 < chain->streams.items + chain->streams.count)
        stuck++;
    return isfinite(chain->now_s) || fail_for_deadlock(stuck->spec->instance.algorithm, err);
}

void chain_stop(struct chain *chain)
{
    chain->is_stopped = true;
}

double chain_now(const struct chain *chain)
{
    return chain->now_s;
}

double chain_work(const struct chain *chain)
{
    return chain->messages +
           (chain->batch ? work_of_a_visit_in_a_batch * (double)batch_share_visits(chain->batch)
                         : work_of_a_visit * (double)chain->share.visits);
}

double chain_messages(const struct chain *chain)
{
    return chain->messages;
}
