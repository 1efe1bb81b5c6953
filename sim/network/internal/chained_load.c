#include "sim/network/internal/chained_load.h"

#include "sim/network/internal/fair_share.h"
#include "sim/network/internal/graph_set.h"
#include "sim/network/internal/time_queue.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An owner is one rank's part in one stream. */
struct peer_route {
    struct resource_route route;
    struct resource_use first_use; /* a copy, which spares most messages a cache miss */
    int peer;                      /* the owner that stands for the receiver */
    double further_latency_s;      /* for each further round that a message stands for */
};

/* All NULL for an owner that another stands for. */
struct owner {
    const struct task *tasks;
    const int *waiting;
    unsigned char *waits;
    int first_route;
    int stream;
};

struct owned_task {
    int owner;
    int task;
};

struct stream_state {
    const struct chained_stream *spec;
    struct graph_set *set;
    int first_owner;
    int ranks;
    int tag;
    int repeats_left; /* to begin */
    double scale;
    size_t unfinished;
};

/* In place of a landing's task. In place of its owner, a launch has a stream, and a wake a tag. */
enum { LAUNCH = -1, WAKE = -2, SETTLE = -3 };

/* Where many flows share each link, finding their rates is most of the work. So the next time is
 * put off, by the share of the whole time that the last was of these visits, up to a limit. */
static const double visits_in_all = 5e7;
static const double fewest_visits_to_pause = 1e4;
static const double longest_pause = 0.01;

static const double work_of_a_visit = 0.06;

struct chain {
    struct resources *resources;
    struct chain_hooks hooks;
    LIST(struct stream_state) streams;
    LIST(struct owner) owners;
    LIST(struct peer_route) routes;

    struct fair_share share;
    struct time_queue queue; /* of landings by owner, and of the ends of flows by ~index */
    LIST(struct owned_task) ready;
    double now_s;
    bool is_paused;   /* rates stay as they are until a SETTLE */
    double busiest_s; /* of any resource, in one repeat of each stream */
    bool is_stopped;
    double messages;
};

static int stand_in_for(const struct chain *chain, const struct stream_state *stream, int rank)
{
    return stream->spec->instance.layout->chips ? rank : chain->resources->stand_ins[rank];
}

static struct task_graph *graph_of(const struct stream_state *stream, int rank)
{
    return &stream->set->graphs[plan_symmetry_model(&stream->spec->symmetry, rank)];
}

static void add_route(struct chain *chain, struct resource_route route, int peer, double bytes)
{
    const struct resource_use *uses = chain->resources->uses.items + route.first_use;
    APPEND(chain->routes, (struct peer_route){route, uses[0], peer, route.latency_s});
    for (int i = 0; i < route.uses; i++) {
        struct resource *resource = &chain->resources->list.items[uses[i].resource];
        resource->bytes += bytes / route.paths * uses[i].weight;
        if (bytes > 0)
            chain->busiest_s = MAX(chain->busiest_s, resource->bytes / resource->bytes_per_s);
    }
}

static bool add_owner(struct chain *chain, const struct stream_state *stream, int rank,
                      struct podsim_router *router, struct podsim_error *err)
{
    const struct collective_instance *instance = &stream->spec->instance;
    const struct plan_symmetry *symmetry = &stream->spec->symmetry;
    int model = plan_symmetry_model(symmetry, rank);
    const struct task_graph *graph = &stream->set->graphs[model];
    chain->owners.items[stream->first_owner + rank] =
        (struct owner){graph->tasks.items, graph->waiting.items, allocate(graph->tasks.count, 1),
                       (int)chain->routes.count, (int)(stream - chain->streams.items)};

    int from = podsim_layout_chip(instance->layout, rank);
    add_route(chain, resources_add_memory(chain->resources, instance->view, from), 0,
              stream->spec->size * graph->memory_bytes);
    for (size_t i = 0; i < graph->peers.count; i++) {
        int peer = plan_symmetry_move(symmetry, graph->peers.items[i], model, rank);
        int to = podsim_layout_chip(instance->layout, peer);
        struct podsim_route route;
        if (!podsim_route(router, from, to, &route, err))
            return false;
        add_route(chain, resources_add_route(chain->resources, instance, from, to, &route),
                  stream->first_owner + stand_in_for(chain, stream, peer),
                  stream->spec->size * graph->peer_bytes.items[i]);
    }
    return true;
}

static int first_route_of(const struct chain *chain, const struct stream_state *stream, int rank)
{
    return chain->owners.items[stream->first_owner + rank].first_route;
}

/* Over a group of rounds, data move on round a ring, so they meet a long hop only once. On one ring
 * of all ranks they meet every hop, wherever they start. */
static void average_latencies(struct chain *chain, const struct stream_state *stream)
{
    g_autofree double *sums_s = allocate(chain->routes.count, sizeof *sums_s);
    g_autofree int *like = allocate(stream->ranks, sizeof *like);
    for (int pass = 0; pass < 2; pass++) {
        for (int rank = 0; rank < stream->ranks; rank++) {
            if (stand_in_for(chain, stream, rank) != rank)
                continue;
            int model = plan_symmetry_model(&stream->spec->symmetry, rank);
            struct peer_route *routes = chain->routes.items + first_route_of(chain, stream, rank);
            double *model_sums_s = sums_s + first_route_of(chain, stream, model);
            like[model] += pass == 0;
            for (size_t i = 1; i <= graph_of(stream, rank)->peers.count; i++) {
                if (pass == 0)
                    model_sums_s[i] += routes[i].route.latency_s;
                else
                    routes[i].further_latency_s = model_sums_s[i] / like[model];
                if (pass == 1 && stream->spec->symmetry.is_ring)
                    routes[i].route.latency_s = routes[i].further_latency_s;
            }
        }
    }
}

static bool add_owners(struct chain *chain, const struct stream_state *stream,
                       struct podsim_error *err)
{
    struct podsim_router *router =
        checked(podsim_router_create(stream->spec->instance.layout->topology, NULL));
    bool added = true;
    for (int rank = 0; added && rank < stream->ranks; rank++)
        added = stand_in_for(chain, stream, rank) != rank ||
                add_owner(chain, stream, rank, router, err);
    podsim_router_destroy(router);
    if (added && stream->spec->groups.repeats_peers)
        average_latencies(chain, stream);
    return added;
}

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
        if (!chain->owners.items[owner].waits)
            continue;
        const struct task_graph *graph = graph_of(stream, rank);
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
    if (task->route > MEMORY_ROUTE) {
        const struct peer_route *to = &chain->routes.items[owner->first_route + task->route];
        double latency_s =
            stream->scale * (to->route.latency_s + (task->rounds - 1) * to->further_latency_s);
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
    int index = fair_share_start(&chain->share, uses, to->route.uses, bytes, chain->now_s);
    struct flow *flow = &chain->share.flows.items[index];
    flow->owner = ready.owner;
    flow->task = ready.task;
    if (flow->rate > 0)
        foresee_end(chain, index);
}

/* The end of a flow is void if its rate has changed since. */
static void handle(struct chain *chain, struct timed_event event)
{
    if (event.subject >= 0) {
        if (event.detail == LAUNCH)
            begin_repeat(chain, &chain->streams.items[event.subject]);
        else if (event.detail == WAKE)
            chain->hooks.ended(chain->hooks.context, event.subject);
        else if (event.detail == SETTLE)
            chain->is_paused = false;
        else
            release_task(chain, event.subject, event.detail);
        return;
    }
    struct flow *flow = &chain->share.flows.items[~event.subject];
    if (flow->version != event.detail)
        return;
    flow->version++;
    fair_share_end(&chain->share, ~event.subject, chain->now_s);
    finish_task(chain, (struct owned_task){flow->owner, flow->task});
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
    if (!chain->is_paused)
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

bool chain_add(struct chain *chain, const struct chained_stream *spec, int tag,
               struct podsim_error *err)
{
    const int *stand_ins = spec->instance.layout->chips ? NULL : chain->resources->stand_ins;
    struct graph_set *set =
        graph_set_find(&spec->instance, &spec->symmetry, &spec->groups, stand_ins, err);
    if (!set)
        return false;
    APPEND(chain->streams,
           (struct stream_state){spec, set, (int)chain->owners.count, set->ranks, .tag = tag});
    for (int rank = 0; rank < set->ranks; rank++)
        APPEND(chain->owners, (struct owner){0});
    return add_owners(chain, &chain->streams.items[chain->streams.count - 1], err);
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

bool chain_run(struct chain *chain, double give_up_s, struct podsim_error *err)
{
    if (chain->busiest_s > give_up_s)
        return true;
    chain->share = fair_share_open(chain->resources);
    for (handle_instant(chain); !chain->is_stopped; handle_instant(chain)) {
        chain->now_s = time_queue_advance(&chain->queue);
        if (chain->now_s > give_up_s || isinf(chain->now_s))
            break;
    }
    fair_share_close(&chain->share);
    const struct stream_state *stuck = chain->streams.items;
    while (isinf(chain->now_s) && stuck->unfinished == 0)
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
    return chain->messages + work_of_a_visit * (double)chain->share.visits;
}

double chain_messages(const struct chain *chain)
{
    return chain->messages;
}
