#include "collective/symmetry.h"

#include "topology/internal.h"

struct podsim_unit_cell podsim_unit_cell_of(const struct podsim_call *call,
                                            const struct podsim_layout *layout)
{
    const struct podsim_group *group = &layout->group;
    struct podsim_part spacing[TEAM_AXES];
    struct podsim_unit_cell cell = {.copies = 1};
    if (layout->chips || group->twisted || layout->topology->impaired_links > 0 ||
        !podsim_team_spacing(group, call, spacing))
        return cell;
    cell.copies = podsim_group_ranks(group);
    for (int axis = 0; axis < TEAM_AXES; axis++) {
        cell.size[axis] = spacing[axis].stride * spacing[axis].size;
        cell.copies /= cell.size[axis];
    }
    return cell;
}

bool podsim_unit_cell_contains(const struct podsim_unit_cell *cell,
                               const struct podsim_group *group, int rank)
{
    if (cell->copies == 1)
        return true;
    int at[PODSIM_AXES];
    podsim_shape_locate(&group->shape, rank, at);
    return at[0] < cell->size[0] && at[1] < cell->size[1] && at[2] < cell->size[2] &&
           rank / podsim_shape_volume(&group->shape) < cell->size[PODSIM_AXES];
}

bool podsim_ranks_are_symmetric(const struct podsim_algorithm *algorithm,
                                const struct podsim_call *call, const struct podsim_layout *layout)
{
    struct podsim_group team = podsim_team(&layout->group, call);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (team.shape.size[axis] > 1 && !layout->group.wrap[axis])
            return false;
    enum podsim_symmetry symmetry = podsim_call_symmetry(algorithm, call);
    /* Of a ring's ranks, only some cross to another island. */
    return (team.islands > 1 ? symmetry == PODSIM_SAME_ALONG_AXES
                             : symmetry != PODSIM_ASYMMETRIC) &&
           layout->topology->impaired_links == 0 && !team.twisted && !team.island_starts;
}
