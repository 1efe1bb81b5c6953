/* What the files of a chain share. */
#ifndef SIM_NETWORK_INTERNAL_CHAIN_STATE_H
#define SIM_NETWORK_INTERNAL_CHAIN_STATE_H

#include "sim/network/internal/batch_share.h"
#include "sim/network/internal/chained_load.h"
#include "sim/network/internal/fair_share.h"
#include "sim/network/internal/graph_set.h"

/* An owner is one rank's part in one stream. */
struct peer_route {
    struct resource_route route;
    struct resource_use first_use; /* a copy, which spares most messages a cache miss */
    int peer;                      /* the owner that stands for the receiver */
};

/* All NULL for an owner that another stands for. */
struct owner {
    const struct task_graph *graph;
    const struct task *tasks; /* these two are its, to spare a cache miss */
    const int *waiting;
    unsigned char *waits;
    int first_route;
    int stream;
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

struct chain {
    struct resources *resources;
    struct chain_hooks hooks;
    LIST(struct stream_state) streams;
    LIST(struct owner) owners;
    LIST(struct peer_route) routes;

    struct fair_share share;
    struct batch_share *batch; /* in its place, unless NULL */
    struct time_queue queue;   /* of landings by owner, and of the ends of flows by ~index */
    LIST(struct owned_task) ready;
    double now_s;
    bool is_paused;   /* rates stay as they are until a SETTLE */
    double busiest_s; /* of any resource, in one repeat of each stream */
    bool is_stopped;
    double messages;
};

static inline struct task_graph *graph_of(const struct stream_state *stream, int rank)
{
    return &stream->set->graphs[plan_symmetry_model(&stream->spec->symmetry, rank)];
}

/* For a stream whose rounds are in groups, and whose routes are the last, from `first_route` on. */
void chain_average_latencies(struct chain *chain, const struct stream_state *stream,
                             int first_route);

#endif
