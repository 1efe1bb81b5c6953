#include "sim/network/internal/team_shape.h"

#include "collective/team.h"
#include "sim/network/shift.h"

#include <string.h>

/* How one team lies along an axis, or across islands. */
struct extent {
    int size;
    int wraps; /* at even spaces, all the way round */
};

static int coordinate(const struct podsim_topology_spec *spec, int chip, int axis)
{
    struct shift at = shift_to(spec, chip);
    return axis < PODSIM_AXES ? at.along[axis] : at.islands;
}

/* Whether the chips are every combination of some places along each axis, the last the fastest. */
static bool find_grid(const struct podsim_topology_spec *spec, const int *chips, int count,
                      struct extent extents[TEAM_AXES])
{
    static const int fastest_first[TEAM_AXES] = {2, 1, 0, PODSIM_AXES};
    int stride = 1;
    for (const int *axis = fastest_first; axis < fastest_first + TEAM_AXES; axis++) {
        int size = 1;
        while (size * stride < count &&
               coordinate(spec, chips[(size_t)size * stride], *axis) >
                   coordinate(spec, chips[(size_t)(size - 1) * stride], *axis))
            size++;
        int length = *axis < PODSIM_AXES && spec->wrap[*axis] ? spec->shape.size[*axis] : 0;
        bool wraps = size >= 3 && length > 0 && length % size == 0;
        for (int i = 0; i < count; i++) {
            int place = i / stride % size;
            int at = coordinate(spec, chips[i], *axis);
            if (at != coordinate(spec, chips[(size_t)place * stride], *axis))
                return false;
            wraps = wraps && at == coordinate(spec, chips[0], *axis) + place * (length / size);
        }
        extents[*axis] = (struct extent){size, wraps};
        stride *= size;
    }
    return stride == count;
}

struct podsim_group shape_of_teams(const struct podsim_topology_spec *spec,
                                   const struct int_list *chips, int team_size)
{
    struct extent extents[TEAM_AXES];
    bool is_grid = find_grid(spec, chips->items, team_size, extents);
    for (size_t first = team_size; is_grid && first < chips->count; first += team_size) {
        struct extent other[TEAM_AXES];
        is_grid = find_grid(spec, chips->items + first, team_size, other) &&
                  memcmp(extents, other, sizeof other) == 0;
    }
    struct podsim_group group = podsim_group_flat((int)chips->count);
    group.switched = spec->switched;
    if (!is_grid)
        return group;
    group.shape = spec->shape;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        group.shape.size[axis] = extents[axis].size;
    int volume = podsim_shape_volume(&group.shape);
    group.islands = (int)chips->count / volume;
    group.twisted = spec->twisted && volume == podsim_shape_volume(&spec->shape);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        group.wrap[axis] = extents[axis].wraps &&
                           (spec->twisted == group.twisted || is_long_axis(&spec->shape, axis));
    return group;
}
