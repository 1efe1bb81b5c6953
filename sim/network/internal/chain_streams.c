/* Gives a chain its streams: each rank's tasks, and their routes. */
#include "sim/network/internal/chain_state.h"

#include <glib.h>

static int stand_in_for(const struct chain *chain, const struct stream_state *stream, int rank)
{
    return resources_stand_in(chain->resources, &stream->spec->instance, rank);
}

static void add_route(struct chain *chain, struct resource_route route, int peer, double bytes)
{
    const struct resource_use *uses = chain->resources->uses.items + route.first_use;
    APPEND(chain->routes, (struct peer_route){route, uses[0], peer});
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
        (struct owner){graph,
                       graph->tasks.items,
                       graph->waiting.items,
                       allocate(graph->tasks.count, 1),
                       (int)chain->routes.count,
                       (int)(stream - chain->streams.items)};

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

static bool add_owners(struct chain *chain, const struct stream_state *stream,
                       struct podsim_error *err)
{
    struct podsim_router *router =
        checked(podsim_router_create(stream->spec->instance.layout->topology, NULL));
    int first_route = (int)chain->routes.count;
    bool added = true;
    for (int rank = 0; added && rank < stream->ranks; rank++)
        added = stand_in_for(chain, stream, rank) != rank ||
                add_owner(chain, stream, rank, router, err);
    podsim_router_destroy(router);
    if (added && stream->spec->groups.repeats_peers)
        chain_average_latencies(chain, stream, first_route);
    return added;
}

/* One owner sends all the messages, and nothing waits for them. */
static bool add_thinned(struct chain *chain, const struct chained_stream *spec, int tag,
                        struct podsim_error *err)
{
    size_t count = spec->thinned.messages.count;
    g_autofree struct resource_route *routes = allocate(count, sizeof *routes);
    if (!thinned_round_route(&spec->thinned, &spec->instance, chain->resources, routes, err))
        return false;
    struct graph_set *set = allocate(1, sizeof *set);
    *set = (struct graph_set){allocate(1, sizeof *set->graphs), .ranks = 1};
    struct task_graph *graph = set->graphs;
    int first_route = (int)chain->routes.count;
    for (size_t i = 0; i < count; i++) {
        double bytes = spec->thinned.messages.items[i].bytes;
        APPEND(graph->tasks, (struct task){bytes, .route = graph->live_tasks++});
        add_route(chain, routes[i], 0, bytes);
    }
    APPEND(graph->tasks, (struct task){0});
    graph->waits = allocate(count, 1);
    APPEND(chain->streams,
           (struct stream_state){spec, set, (int)chain->owners.count, 1, .tag = tag});
    APPEND(chain->owners, (struct owner){graph, graph->tasks.items, NULL, allocate(count, 1),
                                         first_route, (int)chain->streams.count - 1});
    return true;
}

bool chain_add(struct chain *chain, const struct chained_stream *spec, int tag,
               struct podsim_error *err)
{
    if (spec->thinned.messages.count > 0)
        return add_thinned(chain, spec, tag, err);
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
