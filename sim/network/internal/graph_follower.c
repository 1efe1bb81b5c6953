#include "sim/network/internal/graph_follower.h"

#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/time_queue.h"

#include <glib.h>
#include <math.h>

/* A chain's stream does one run at a time, so a collective has several. Further runs wait for one,
 * which leaves the links as busy. */
enum { MOST_AT_ONCE = 4 };

struct waiting_run {
    double scale;
    struct graph_call call;
};

struct followed_collective {
    struct load_stream stream;
    struct chained_stream chained;
    int ranks; /* that stand for themselves */
    struct int_list idle_streams;
    GQueue waiting;
};

struct followed_job {
    const struct compiled_collectives *compiled;
    bool is_private;
    struct fold fold;
};

/* What a tag of the chain stands for. Streams come first, and have their own numbers. */
struct tagged {
    struct graph_call call;
    int collective; /* -1 for a wake */
};

struct graph_follower {
    struct graph_backend backend; /* first, so that it leads back here */
    LIST(struct followed_job) jobs;
    LIST(struct followed_collective) collectives;
    LIST(struct tagged) tags;
    struct int_list idle_wakes;
    struct table fleet_indices;
    struct resources resources;
    struct chain *chain;
};

static struct chain *chain_of(struct graph_backend *backend)
{
    return ((struct graph_follower *)backend)->chain;
}

static double now(struct graph_backend *backend)
{
    return chain_now(chain_of(backend));
}

static void wake(struct graph_backend *backend, double delay_s, struct graph_call call)
{
    struct graph_follower *follower = (struct graph_follower *)backend;
    if (follower->idle_wakes.count == 0) {
        APPEND(follower->idle_wakes, (int)follower->tags.count);
        APPEND(follower->tags, (struct tagged){.collective = -1});
    }
    int tag = follower->idle_wakes.items[--follower->idle_wakes.count];
    follower->tags.items[tag].call = call;
    chain_wake(follower->chain, delay_s > 0 ? delay_s : time_queue_least_delay_s(now(backend)),
               tag);
}

static void start(struct graph_backend *backend, int collective, double scale,
                  struct graph_call call)
{
    struct graph_follower *follower = (struct graph_follower *)backend;
    struct followed_collective *own = &follower->collectives.items[collective];
    if (own->idle_streams.count == 0) {
        const struct waiting_run run = {scale, call};
        g_queue_push_tail(&own->waiting, duplicate(&run, 1, sizeof run));
        return;
    }
    int stream = own->idle_streams.items[--own->idle_streams.count];
    follower->tags.items[stream].call = call;
    chain_start(follower->chain, stream, 1, scale);
}

static void note_end(void *context, int tag)
{
    struct graph_follower *follower = context;
    const struct tagged ended = follower->tags.items[tag];
    if (ended.collective < 0) {
        APPEND(follower->idle_wakes, tag);
    } else {
        struct followed_collective *own = &follower->collectives.items[ended.collective];
        APPEND(own->idle_streams, tag);
        g_autofree struct waiting_run *next = g_queue_pop_head(&own->waiting);
        if (next)
            start(&follower->backend, ended.collective, next->scale, next->call);
    }
    ended.call.callback(ended.call.context);
}

static bool run(struct graph_backend *backend, struct podsim_error *err)
{
    return chain_run(chain_of(backend), INFINITY, err);
}

static void stop(struct graph_backend *backend)
{
    chain_stop(chain_of(backend));
}

static double work_done(struct graph_backend *backend)
{
    return chain_work(chain_of(backend));
}

struct graph_follower *graph_follower_create(void)
{
    const struct graph_follower follower = {.backend = {now, wake, start, run, stop, work_done}};
    return duplicate(&follower, 1, sizeof follower);
}

bool graph_follower_add(struct graph_follower *follower,
                        const struct compiled_collectives *compiled, const double *runs,
                        bool is_private, struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(compiled->layout.topology);
    struct fold fold = is_private ? (struct fold){{1, {1, 1, 1}}} : fold_none(spec);
    for (size_t i = 0; is_private && i < compiled->list.count; i++) {
        struct collective_instance it = compiled_instance(compiled, &compiled->list.items[i]);
        struct fold own;
        if (!fold_find(it.view, it.layout, it.algorithm, it.call, &own, err))
            return false;
        fold = fold_common(fold, own);
    }
    APPEND(follower->jobs, (struct followed_job){compiled, is_private, fold});
    for (size_t i = 0; i < compiled->list.count; i++) {
        const struct compiled_collective *item = &compiled->list.items[i];
        const struct load_stream stream = {compiled_instance(compiled, item), &item->survey,
                                           runs[i], .meets_other_jobs = true};
        APPEND(follower->collectives,
               (struct followed_collective){stream, .ranks = instance_ranks(&stream.instance) /
                                                             fold_multiplicity(&fold, spec)});
    }
    return true;
}

/* With the rounds that are kept. A message counts for each of its links: where flows crowd, the
 * chain finds their rates less often. */
static double work_of_all(const struct graph_follower *follower)
{
    double work = 0;
    for (size_t i = 0; i < follower->collectives.count; i++) {
        const struct followed_collective *it = &follower->collectives.items[i];
        const struct survey *survey = it->stream.survey;
        work += it->stream.repeat * kept_messages(&it->stream, it->ranks, &it->chained.groups) *
                survey->mean_paths * survey->mean_hops;
    }
    return work;
}

static struct resources resources_of(const struct followed_job *job)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(job->compiled->layout.topology);
    return resources_open(spec->chips, fold_stand_ins(&job->fold, spec),
                          fold_multiplicity(&job->fold, spec));
}

static bool add_streams(struct graph_follower *follower, int collective, struct podsim_error *err)
{
    struct followed_collective *own = &follower->collectives.items[collective];
    for (int copy = 0; copy < MIN(own->stream.repeat, MOST_AT_ONCE); copy++) {
        int tag = (int)follower->tags.count;
        if (!chain_add(follower->chain, &own->chained, tag, err))
            return false;
        APPEND(follower->tags, (struct tagged){.collective = collective});
        APPEND(own->idle_streams, tag);
    }
    return true;
}

static bool make_chain(struct graph_follower *follower, struct podsim_error *err)
{
    follower->resources.fleet_indices = &follower->fleet_indices;
    follower->chain = chain_create(&follower->resources, (struct chain_hooks){follower, note_end});
    int collective = 0;
    for (size_t i = 0; i < follower->jobs.count; i++) {
        const struct followed_job *job = &follower->jobs.items[i];
        follower->resources.fleet_view = job->is_private ? NULL : &job->compiled->view;
        resources_turn_to(&follower->resources, resources_of(job));
        for (size_t j = 0; j < job->compiled->list.count; j++)
            if (!add_streams(follower, collective++, err))
                return false;
    }
    return true;
}

bool graph_follower_open(struct graph_follower *follower, double wanted_work, double most_work,
                         struct graph_backend **out, struct podsim_error *err)
{
    double excess = work_of_all(follower) / wanted_work;
    for (size_t i = 0; i < follower->collectives.count; i++) {
        struct followed_collective *it = &follower->collectives.items[i];
        if (!chained_stream_open(&it->stream, it->ranks, excess > 1 ? excess : 0, &it->chained,
                                 &(double){0}, err))
            return false;
    }
    *out = work_of_all(follower) <= most_work ? &follower->backend : NULL;
    return !*out || make_chain(follower, err);
}
