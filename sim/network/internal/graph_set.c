#include "sim/network/internal/graph_set.h"

#include "support/byte_buffer.h"

#include <glib.h>
#include <stdlib.h>

enum { MOST_CACHED_TASKS = 1 << 20 }; /* about 50 MB */

static void destroy(void *pointer)
{
    struct graph_set *set = pointer;
    if (!set)
        return;
    for (int rank = 0; rank < set->ranks; rank++)
        task_graph_release(&set->graphs[rank]);
    free(set->graphs);
    free(set);
}

void graph_set_drop(struct graph_set *set)
{
    if (set && !set->is_cached)
        destroy(set);
}

void graph_cache_release(struct graph_cache *cache)
{
    table_release(&cache->sets, destroy);
    *cache = (struct graph_cache){0};
}

void graph_cache_trim(struct graph_cache *cache)
{
    if (cache->tasks > MOST_CACHED_TASKS)
        graph_cache_release(cache);
}

int graph_set_find_receive(const struct graph_set *set, const struct plan_symmetry *symmetry,
                           int from, int to, struct podsim_tag tag)
{
    int model = plan_symmetry_model(symmetry, to);
    return task_graph_find_receive(&set->graphs[model],
                                   plan_symmetry_move(symmetry, from, to, model), tag);
}

static bool match_sends(struct graph_set *set, const struct collective_instance *instance,
                        const struct plan_symmetry *symmetry, int model, struct podsim_error *err)
{
    struct task_graph *graph = &set->graphs[model];
    for (size_t i = 0; i < graph->sends.count; i++) {
        const struct message_end *send = &graph->sends.items[i];
        int receive = graph_set_find_receive(set, symmetry, model, send->peer, send->tag);
        if (receive < 0)
            return podsim_fail(
                err, PODSIM_ILLEGAL_DECISION,
                "%s: rank %d expects no such message from rank %d in lane %d, round %d",
                instance->algorithm->name, send->peer, model, send->tag.lane, send->tag.round);
        graph->tasks.items[send->task].receive =
            plan_symmetry_shares_peer(symmetry, model, send->peer) ? ~(int)i : receive;
    }
    return true;
}

static struct graph_set *make(const struct collective_instance *instance,
                              const struct plan_symmetry *symmetry,
                              const struct round_groups *groups, const int *stand_ins,
                              struct podsim_error *err)
{
    int ranks = instance_ranks(instance);
    struct graph_set *set = allocate(1, sizeof *set);
    *set = (struct graph_set){allocate(ranks, sizeof *set->graphs), .ranks = ranks};
    g_autofree int *route_of_peer = allocate(ranks, sizeof *route_of_peer);
    struct podsim_plan plan = {0};
    bool made = true;
    for (int rank = 0; made && rank < ranks; rank++) {
        int model = plan_symmetry_model(symmetry, rank);
        if ((stand_ins && stand_ins[rank] != rank) || set->graphs[model].waits)
            continue;
        made = round_groups_plan(groups, instance, model, &plan, err);
        if (made)
            set->graphs[model] = task_graph_of(instance, &plan, groups, route_of_peer);
    }
    podsim_plan_release(&plan);
    for (int rank = 0; made && rank < ranks; rank++)
        made = match_sends(set, instance, symmetry, rank, err);
    if (made)
        return set;
    destroy(set);
    return NULL;
}

/* All that the graphs depend on, member by member for the sake of padding. */
static void **place_in_cache(const struct collective_instance *instance,
                             const struct round_groups *groups)
{
    const struct podsim_call *call = instance->call;
    const struct podsim_group *group = &instance->layout->group;
    const uint64_t scalars[] = {(uintptr_t)instance->algorithm,
                                call->operation,
                                call->type,
                                call->reduction,
                                call->count,
                                call->root,
                                call->axes,
                                call->channels,
                                group->islands,
                                group->twisted,
                                group->switched,
                                instance->view->memory_bytes_per_s > 0};
    struct byte_buffer key = {0};
    PUT(&key, scalars);
    PUT(&key, groups->scale);
    PUT(&key, groups->outlined);
    PUT(&key, call->part);
    PUT(&key, group->shape);
    PUT(&key, group->wrap);
    byte_buffer_put_array(&key, groups->sizes, groups->rounds, sizeof *groups->sizes);
    void **place = table_place(&instance->graph_cache->sets, key.bytes, key.size);
    free(key.bytes);
    return place;
}

struct graph_set *graph_set_find(const struct collective_instance *instance,
                                 const struct plan_symmetry *symmetry,
                                 const struct round_groups *groups, const int *stand_ins,
                                 struct podsim_error *err)
{
    if (!instance->graph_cache || stand_ins || instance->layout->group.island_starts ||
        instance->call->operation == PODSIM_ALL_TO_ALL_V)
        return make(instance, symmetry, groups, stand_ins, err);
    void **place = place_in_cache(instance, groups);
    struct graph_set *set = *place ? *place : make(instance, symmetry, groups, NULL, err);
    if (set && !set->is_cached) {
        set->is_cached = true;
        for (int rank = 0; rank < set->ranks; rank++)
            instance->graph_cache->tasks += set->graphs[rank].tasks.count;
    }
    return *place = set;
}
