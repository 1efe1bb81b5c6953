#include "sim/workload/program/program_step.h"

#include "sim/graph/step_schedule.h"
#include "sim/workload/program/host_reduce.h"
#include "sim/workload/program/partition_layout.h"

#include <glib.h>
#include <stdlib.h>

struct layout {
    const struct program_settings *settings;
    struct podsim_group whole;
    struct graph *graph;
    struct table placed; /* by groups and operation */
};

/* Where a collective runs. Without `communicates`, each group is one rank. */
struct placed_groups {
    const struct rank_groups *groups;
    struct podsim_call teams; /* if there are no groups */
    bool communicates;
};

/* The order of a group means nothing to the time, but for its root. */
static struct placed_groups place_groups(const struct layout *layout,
                                         const struct collective *collective)
{
    const struct rank_groups *given = collective->groups;
    bool is_permute = collective->operation == PODSIM_PERMUTE;
    int fixed = is_permute ? 2 : podsim_operation_has_root(collective->operation);
    g_autofree int *ranks = allocate(rank_groups_ranks(given), sizeof *ranks);
    int count = 0;
    for (size_t first = 0; given->size > 1 && first < rank_groups_ranks(given);
         first += given->size) {
        int *group = ranks + (size_t)count * given->size;
        for (int i = 0; i < given->size; i++)
            group[i] = layout->settings->ranks.items[given->ranks[first + i]];
        qsort(group + fixed, given->size - fixed, sizeof *group, compare_ints);
        count += group[0] != group[1];
    }
    if (count == 0)
        return (struct placed_groups){0};
    struct placed_groups placed = {graph_add_groups(layout->graph, ranks, count, given->size),
                                   {.operation = collective->operation},
                                   true};
    if (!is_permute && rank_groups_find_teams(placed.groups, &layout->whole, &placed.teams))
        placed.groups = NULL;
    else
        placed.teams = (struct podsim_call){0};
    return placed;
}

static void place_collective(struct layout *layout, struct op *op)
{
    struct collective *collective = &op->collective;
    struct placed_groups placed = {.communicates = layout->settings->ranks.count > 1};
    if (collective->groups) {
        const intptr_t key[] = {(intptr_t)collective->groups, collective->operation};
        void **known = table_place(&layout->placed, key, sizeof key);
        if (!*known) {
            placed = place_groups(layout, collective);
            *known = duplicate(&placed, 1, sizeof placed);
        }
        placed = *(const struct placed_groups *)*known;
    }
    const struct podsim_algorithm *algorithm = layout->settings->algorithm;
    collective->groups = placed.groups;
    collective->axes = placed.teams.axes;
    collective->part = placed.teams.part;
    if (algorithm && algorithm->operations & 1U << collective->operation)
        collective->algorithm = algorithm;
    if (!placed.communicates)
        op->kind = OP_COMPUTE;
}

static struct graph lay_out(struct graph graph, const struct program_settings *settings,
                            const struct job_chips *chips)
{
    struct layout layout = {settings, group_of_mesh(&chips->mesh), .graph = &graph};
    for (struct op *op = graph.ops.items; op < graph.ops.items + graph.ops.count; op++) {

        op->rank = op->rank > 0 ? settings->ranks.items[op->rank - 1] + 1 : 0;
        if (op->kind == OP_COLLECTIVE)
            place_collective(&layout, op);
    }
    table_release(&layout.placed, free);
    add_host_reduce(&graph, chips);
    return graph;
}

const struct step *program_step(struct imported_program *program,
                                const struct program_settings *settings,
                                const struct job_chips *chips, struct podsim_error *err)
{
    const int *size = chips->mesh.shape.size;
    const uint64_t key[] = {
        (uintptr_t)chips->device,
        (uintptr_t)settings->algorithm,
        size[0],
        size[1],
        size[2],
        hash_bytes(0, settings->ranks.items, settings->ranks.count * sizeof(int))};
    void **place = table_place(&program->steps, key, sizeof key);
    if (*place)
        return *place;
    struct step step;
    if (step_schedule(
            lay_out(program->format->graph(program->content, chips->device), settings, chips),
            &step, err))
        return *place = duplicate(&step, 1, sizeof step);
    step_release(&step);
    return NULL;
}
