#include "sim/graph/stage_graph.h"

#include "sim/graph/step_schedule.h"

#include <glib.h>
#include <stdlib.h>

struct podsim_call call_across_stages(const struct graph *graph)
{
    return (struct podsim_call){.axes = graph->stages.axes, .part = graph->stages.part};
}

int stage_of_rank(const struct graph *graph, const struct podsim_group *whole, int rank)
{
    const struct podsim_call stages = call_across_stages(graph);
    return podsim_team_position(whole, &stages, rank);
}

struct copier {
    const struct schedule *shared;
    const struct podsim_group *whole;
    struct int_list *ranks; /* by stage */
    struct graph graph;
    int *copy_of;          /* by operation: its latest */
    struct table routines; /* the copies, by routine and stages */
    struct table groups;   /* by team and stages */
};

/* A permute goes to another stage, or else round its team's ring. */
static int target_of(const struct copier *copier, const struct op *top,
                     const struct podsim_call *call, int rank)
{
    const struct podsim_call stages = call_across_stages(&copier->graph);
    if (top->to_stage > 0)
        return podsim_team_member(copier->whole, &stages, rank, top->to_stage - 1);
    const struct podsim_group team = podsim_team(copier->whole, call);
    int place = podsim_ring_position(&team, podsim_team_position(copier->whole, call, rank));
    return podsim_team_member(copier->whole, call, rank,
                              podsim_ring_rank(&team, (place + 1) % podsim_group_ranks(&team)));
}

static const struct rank_groups *list_groups(struct copier *copier, const struct op *top,
                                             const struct podsim_call *call, bool is_permute)
{
    const struct podsim_group team = podsim_team(copier->whole, call);
    const struct int_list *own = &copier->ranks[top->stage - 1];
    int size = is_permute ? 2 : podsim_group_ranks(&team);
    struct int_list listed = {0};
    for (const int *rank = own->items; rank < own->items + own->count; rank++) {
        if (is_permute) {
            APPEND(listed, *rank);
            APPEND(listed, target_of(copier, top, call, *rank));
        } else if (podsim_team_position(copier->whole, call, *rank) == 0) {
            for (int i = 0; i < size; i++)
                APPEND(listed, podsim_team_member(copier->whole, call, *rank, i));
        }
    }
    const struct rank_groups *groups =
        graph_add_groups(&copier->graph, listed.items, (int)listed.count / size, size);
    free(listed.items);
    return groups;
}

static const struct rank_groups *groups_of(struct copier *copier, const struct op *top,
                                           const struct collective *collective)
{
    const struct podsim_call call = {.axes = collective->axes, .part = collective->part};
    bool is_permute = collective->operation == PODSIM_PERMUTE;
    const int key[] = {(int)call.axes, call.part.stride, call.part.size,
                       is_permute,     top->stage,       top->to_stage};
    void **known = table_place(&copier->groups, key, sizeof key);
    if (!*known)
        *known = (void *)list_groups(copier, top, &call, is_permute);
    return *known;
}

static void copy_op(struct copier *copier, const struct op *top, int number, int loop);

static void copy_body(struct copier *copier, const struct op *top, int number)
{
    const struct schedule *shared = copier->shared;
    const struct body *body = &shared->bodies.items[shared->index.items[number].body];
    for (int i = 0; i < body->count; i++)
        copy_op(copier, top, body_members(shared, body)[i], copier->copy_of[number]);
}

static int copy_routine(struct copier *copier, const struct op *top)
{
    const int key[] = {top->routine, top->stage, top->to_stage};
    size_t next = copier->graph.ops.count;
    int copy = table_number(&copier->routines, key, sizeof key, next);
    if ((size_t)copy == next)
        copy_op(copier, top, top->routine, TOP_LEVEL);
    return copy;
}

/* Only the top level of a pipeline has calls. */
static void copy_op(struct copier *copier, const struct op *top, int number, int loop)
{
    const struct graph *shared = &copier->shared->graph;
    struct op op = shared->ops.items[number];
    if (op.kind == OP_CALL)
        op.routine = copy_routine(copier, top);
    if (op.kind == OP_COMPUTE)
        op.rank = top->stage;
    if (op.kind == OP_COLLECTIVE)
        op.collective.groups = groups_of(copier, top, &op.collective);
    g_autofree int *after = allocate(op.after_count, sizeof *after);
    for (int i = 0; i < op.after_count; i++)
        after[i] = copier->copy_of[shared->after.items[op.first_after + i]];
    copier->copy_of[number] = graph_add(&copier->graph, op, loop, after, op.after_count);
    if (op.kind == OP_LOOP || op.kind == OP_ROUTINE)
        copy_body(copier, top, number);
}

static struct graph graph_with_stages_apart(const struct schedule *shared,
                                            const struct podsim_group *whole)
{
    struct copier copier = {shared,
                            whole,
                            allocate(shared->graph.stages.count, sizeof *copier.ranks),
                            {.stages = shared->graph.stages, .borrows_weights = true},
                            .copy_of = allocate(shared->graph.ops.count, sizeof *copier.copy_of)};
    for (int rank = 0; rank < podsim_group_ranks(whole); rank++) {
        struct int_list *own = &copier.ranks[stage_of_rank(&shared->graph, whole, rank)];
        APPEND(*own, rank);
    }
    for (int i = 0; i < shared->bodies.items->count; i++) {
        int number = body_members(shared, shared->bodies.items)[i];
        copy_op(&copier, &shared->graph.ops.items[number], number, TOP_LEVEL);
    }
    for (int stage = 0; stage < shared->graph.stages.count; stage++)
        free(copier.ranks[stage].items);
    free(copier.ranks);
    free(copier.copy_of);
    table_release(&copier.routines, free);
    table_release(&copier.groups, NULL);
    return copier.graph;
}

/* All that teams and rings depend on, member by member for the sake of padding. */
static void **place_of_group(struct table *table, const struct podsim_group *group)
{
    struct byte_buffer key = {0};
    PUT(&key, group->shape);
    PUT(&key, group->islands);
    PUT(&key, group->wrap);
    PUT(&key, group->twisted);
    PUT(&key, group->switched);
    byte_buffer_put_array(&key, group->island_starts, group->island_starts ? group->islands + 1 : 0,
                          sizeof(int));
    void **place = table_place(table, key.bytes, key.size);
    free(key.bytes);
    return place;
}

const struct step *step_with_stages_apart(struct scheduled_step *shared,
                                          const struct podsim_group *whole,
                                          struct podsim_error *err)
{
    void **known = place_of_group(&shared->apart, whole);
    if (*known)
        return *known;
    struct step *step = allocate(1, sizeof *step);
    if (step_schedule(graph_with_stages_apart(&shared->schedule, whole), step, err))
        return *known = step;
    step_destroy(step);
    return NULL;
}
