#include "sim/graph/rank_groups.h"

#include "collective/team.h"
#include "support/memory.h"

#include <glib.h>

struct rank_groups *rank_groups_create(int count, int size)
{
    const struct rank_groups head = {count, size};
    struct rank_groups *groups = allocate(1, rank_groups_bytes(&head));
    *groups = head;
    return groups;
}

static bool has_each_rank_once(const struct rank_groups *groups, int ranks)
{
    if (rank_groups_ranks(groups) != (size_t)ranks)
        return false;
    g_autofree bool *is_listed = allocate(ranks, sizeof *is_listed);
    for (int i = 0; i < ranks; i++) {
        bool *listed = &is_listed[groups->ranks[i]];
        if (*listed)
            return false;
        *listed = true;
    }
    return true;
}

static bool are_teams(const struct rank_groups *groups, const struct podsim_group *whole,
                      const struct podsim_call *call)
{
    const struct podsim_group team = podsim_team(whole, call);
    bool has_root = podsim_operation_has_root(call->operation);
    for (size_t i = 0; i < rank_groups_ranks(groups); i++) {
        int first = groups->ranks[i - i % groups->size];
        int leader = podsim_team_member(whole, call, first, 0);
        if (podsim_team_member(whole, call, groups->ranks[i], 0) != leader ||
            (has_root && first != leader))
            return false;
    }
    return podsim_group_ranks(&team) == groups->size;
}

static bool try_parts(const struct rank_groups *groups, const struct podsim_group *whole,
                      struct podsim_call *call)
{
    call->part = (struct podsim_part){0};
    if (are_teams(groups, whole, call))
        return true;
    const struct podsim_group row = podsim_team(whole, call);
    int length = podsim_group_ranks(&row);
    for (int stride = 1; (long)stride * groups->size <= length; stride++) {
        call->part = (struct podsim_part){stride, groups->size};
        if (podsim_part_divides(whole, call) && are_teams(groups, whole, call))
            return true;
    }
    return false;
}

bool rank_groups_find_teams(const struct rank_groups *groups, const struct podsim_group *whole,
                            struct podsim_call *call)
{
    if (!has_each_rank_once(groups, podsim_group_ranks(whole)))
        return false;
    unsigned usable = whole->islands > 1 ? PODSIM_AXIS_ISLANDS : 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        usable |= (unsigned)(whole->shape.size[axis] > 1) << axis;
    for (call->axes = 0; call->axes < usable || call->axes == 0; call->axes++)
        if ((call->axes & ~usable) == 0 && try_parts(groups, whole, call))
            return true;
    return false;
}
