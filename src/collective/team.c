/* A call's axes cut its group into rows, and its part cuts each row into teams. */
#include "collective/team.h"

/* The axes from fastest to slowest, as digits of a rank. */
static const int digit_axes[TEAM_AXES] = {2, 1, 0, PODSIM_AXES};

static int length_along(const struct podsim_group *group, int axis)
{
    return axis < PODSIM_AXES ? group->shape.size[axis] : group->islands;
}

static bool varies_along(unsigned axes, int axis)
{
    return axes == 0 || axes & (1U << axis);
}

static int row_length(const struct podsim_group *group, unsigned axes)
{
    if (axes == 0)
        return podsim_group_ranks(group);
    int length = 1;
    for (int axis = 0; axis < TEAM_AXES; axis++)
        length *= varies_along(axes, axis) ? length_along(group, axis) : 1;
    return length;
}

bool podsim_part_divides(const struct podsim_group *group, const struct podsim_call *call)
{
    struct podsim_part part = call->part;
    if (part.size == 0 && part.stride == 0)
        return true;
    return part.size > 0 && part.stride > 0 &&
           row_length(group, call->axes) % ((long long)part.stride * part.size) == 0;
}

/* A position in a row is a number whose digits are the axes. The part is a run of its factors, from
 * `first` up to `last`, and each axis takes its share of those. */
bool podsim_team_spacing(const struct podsim_group *group, const struct podsim_call *call,
                         struct podsim_part spacing[TEAM_AXES])
{
    if (group->island_starts)
        return false;
    int first = call->part.size > 0 ? call->part.stride : 1;
    int last = call->part.size > 0 ? first * call->part.size : row_length(group, call->axes);
    int weight = 1;
    for (int digit = 0; digit < TEAM_AXES; digit++) {
        int axis = digit_axes[digit];
        int end = weight * (varies_along(call->axes, axis) ? length_along(group, axis) : 1);
        int low = first > weight ? first : weight;
        int high = last < end ? last : end;
        if (low < high && (low % weight || low % first || high % low || end % high || last % high))
            return false;
        spacing[axis] = low < high ? (struct podsim_part){low / weight, high / low}
                                   : (struct podsim_part){1, 1};
        weight = end;
    }
    return true;
}

struct podsim_group podsim_team(const struct podsim_group *group, const struct podsim_call *call)
{
    struct podsim_group team = *group;
    struct podsim_part spacing[TEAM_AXES];
    if (podsim_call_is_whole(call))
        return team;
    if (!podsim_team_spacing(group, call, spacing)) {
        team = podsim_group_flat(call->part.size > 0 ? call->part.size : podsim_group_ranks(group));
        team.switched = group->switched;
        return team;
    }

    const int *size = group->shape.size;
    team.islands = spacing[PODSIM_AXES].size;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        team.shape.size[axis] = spacing[axis].size;
        team.twisted = team.twisted && spacing[axis].size == size[axis];
    }
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        bool is_short = size[axis] < size[0] || size[axis] < size[1] || size[axis] < size[2];
        bool wraps_into_another_team = group->twisted && !team.twisted && is_short;
        bool goes_round = spacing[axis].stride * spacing[axis].size == size[axis];
        if (spacing[axis].size < 3 || !goes_round || wraps_into_another_team)
            team.wrap[axis] = false;
    }
    return team;
}

static int place_in_row(const struct podsim_group *group, unsigned axes, int rank)
{
    if (axes == 0)
        return rank;
    int place = 0;
    int weight = 1;
    for (int digit = 0; digit < TEAM_AXES; digit++) {
        int base = length_along(group, digit_axes[digit]);
        if (varies_along(axes, digit_axes[digit])) {
            place += rank % base * weight;
            weight *= base;
        }
        rank /= base;
    }
    return place;
}

/* The rank at `place` in the row of `rank`. */
static int rank_in_row(const struct podsim_group *group, unsigned axes, int rank, int place)
{
    if (axes == 0)
        return place;
    int member = 0;
    int weight = 1;
    for (int digit = 0; digit < TEAM_AXES; digit++) {
        int base = length_along(group, digit_axes[digit]);
        bool varies = varies_along(axes, digit_axes[digit]);
        member += (varies ? place : rank) % base * weight;
        if (varies)
            place /= base;
        rank /= base;
        weight *= base;
    }
    return member;
}

int podsim_team_position(const struct podsim_group *group, const struct podsim_call *call, int rank)
{
    int place = place_in_row(group, call->axes, rank);
    return call->part.size > 0 ? place / call->part.stride % call->part.size : place;
}

int podsim_team_member(const struct podsim_group *group, const struct podsim_call *call, int rank,
                       int position)
{
    int place = position;
    if (call->part.size > 0)
        place = place_in_row(group, call->axes, rank) +
                (position - podsim_team_position(group, call, rank)) * call->part.stride;
    return rank_in_row(group, call->axes, rank, place);
}
