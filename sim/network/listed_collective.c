#include "sim/network/listed_collective.h"

#include "sim/network/internal/team_shape.h"

#include <stdlib.h>

static void send_to_second(const struct podsim_task *task, struct podsim_plan *plan)
{
    const struct podsim_tag tag = {0, 0};
    const struct podsim_range all = {.buffer = task->rank == 0 ? PODSIM_INPUT : PODSIM_OUTPUT,
                                     .length = task->call->count};
    (task->rank == 0 ? podsim_plan_send : podsim_plan_receive)(plan, PODSIM_AT_ONCE, 1 - task->rank,
                                                               tag, all);
}

/* The library's permute would have the two exchange. */
static const struct podsim_algorithm one_way = {
    .name = "direct", .operations = 1U << PODSIM_PERMUTE, .build = send_to_second};

static bool lies_in_one_pod(const struct network_view *view)
{
    int pods[2];
    for (size_t i = 1; i < view->chips.count; i++)
        if (network_view_crosses_uplinks(view, view->chips.items[0], view->chips.items[i], pods))
            return false;
    return true;
}

struct listed_collective listed_collective_of(const struct network_view *view,
                                              const struct collective *collective)
{
    const struct rank_groups *groups = collective->groups;
    struct listed_collective listed = {*collective, *view};
    listed.view.team_size = groups->size;
    listed.view.chips = (struct int_list){0};
    for (const int *rank = groups->ranks; rank < groups->ranks + rank_groups_ranks(groups); rank++)
        APPEND(listed.view.chips, view->chips.count > 0 ? view->chips.items[*rank] : *rank);
    if (lies_in_one_pod(&listed.view))
        listed.view.island_pods.count = 0;

    listed.plain.groups = NULL;
    listed.plain.axes = 0;
    listed.plain.part =
        groups->count > 1 ? (struct podsim_part){1, groups->size} : (struct podsim_part){0};
    if (collective->operation == PODSIM_PERMUTE)
        listed.plain.algorithm = &one_way;
    return listed;
}

struct podsim_group listed_collective_make_plain(struct collective *collective,
                                                 const struct podsim_group *whole)
{
    const struct network_view view = {
        .spec = {whole->shape, .islands = whole->islands, .switched = whole->switched}};
    struct listed_collective listed = listed_collective_of(&view, collective);
    struct podsim_group teams =
        shape_of_teams(&view.spec, &listed.view.chips, listed.view.team_size);
    free(listed.view.chips.items);
    *collective = listed.plain;
    return teams;
}
