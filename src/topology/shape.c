#include "topology/links.h"

int podsim_shape_volume(const struct podsim_shape *shape)
{
    return shape->size[0] * shape->size[1] * shape->size[2];
}

void podsim_shape_locate(const struct podsim_shape *shape, int index, int at[PODSIM_AXES])
{
    for (int axis = PODSIM_AXES - 1; axis >= 0; axis--) {
        at[axis] = index % shape->size[axis];
        index /= shape->size[axis];
    }
}

int podsim_shape_index(const struct podsim_shape *shape, const int at[PODSIM_AXES])
{
    return (at[0] * shape->size[1] + at[1]) * shape->size[2] + at[2];
}

bool podsim_shape_can_twist(const struct podsim_shape *shape)
{
    int shortest = shape->size[0];
    for (int axis = 1; axis < PODSIM_AXES; axis++)
        if (shape->size[axis] < shortest)
            shortest = shape->size[axis];

    int long_axes = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        if (shape->size[axis] == 2 * shortest)
            long_axes++;
        else if (shape->size[axis] != shortest)
            return false;
    }
    return shortest >= 3 && long_axes > 0;
}
