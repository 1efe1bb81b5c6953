/* The rules that a slice must keep. */
#include "select/box.h"

#include "topology/internal.h"

#include <string.h>

const int podsim_axis_orders[PODSIM_ROTATIONS][PODSIM_AXES] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                                               {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

bool podsim_is_assembled(const struct podsim_pod *pod, const struct podsim_shape *shape)
{
    return pod->optical && shape->size[0] % PODSIM_CUBE_EDGE == 0 &&
           shape->size[1] % PODSIM_CUBE_EDGE == 0 && shape->size[2] % PODSIM_CUBE_EDGE == 0;
}

bool podsim_may_twist(const struct podsim_pod *pod, const struct podsim_shape *shape)
{
    return podsim_is_assembled(pod, shape) && podsim_shape_can_twist(shape);
}

static bool fits_in_pod(const struct podsim_pod *pod, const int length[PODSIM_AXES])
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (length[axis] > (pod->optical ? PODSIM_CUBE_EDGE : pod->topology->spec.shape.size[axis]))
            return false;
    return true;
}

/* Made of whole hosts, or inside one. */
static bool suits_hosts(const struct podsim_pod *pod, const int length[PODSIM_AXES])
{
    bool whole = true;
    bool inside = true;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        whole = whole && length[axis] % pod->host.size[axis] == 0;
        inside = inside && length[axis] <= pod->host.size[axis];
    }
    return whole || inside;
}

/* Of one shape, two lengths settle the third. */
static bool is_listed(const struct podsim_rotation *rotations, int count,
                      const int length[PODSIM_AXES])
{
    for (int i = 0; i < count; i++)
        if (rotations[i].length[0] == length[0] && rotations[i].length[1] == length[1])
            return true;
    return false;
}

int podsim_rotations(const struct podsim_pod *pod, const struct podsim_shape *shape,
                     struct podsim_rotation rotations[PODSIM_ROTATIONS])
{
    int count = 0;
    /* A shape that suits the hosts in no rotation may take parts of them. */
    for (int must_suit_hosts = 1; must_suit_hosts >= 0 && count == 0; must_suit_hosts--) {
        for (int i = 0; i < PODSIM_ROTATIONS; i++) {
            struct podsim_rotation rotation;
            for (int axis = 0; axis < PODSIM_AXES; axis++) {
                rotation.pod_axis[axis] = podsim_axis_orders[i][axis];
                rotation.length[rotation.pod_axis[axis]] = shape->size[axis];
            }
            if (!is_listed(rotations, count, rotation.length) &&
                fits_in_pod(pod, rotation.length) &&
                (!must_suit_hosts || suits_hosts(pod, rotation.length)))
                rotations[count++] = rotation;
        }
    }
    return count;
}

bool podsim_may_start(const struct podsim_pod *pod, const struct podsim_rotation *rotation,
                      const int origin[PODSIM_AXES])
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (!podsim_may_start_along(pod, rotation, axis, origin[axis]))
            return false;
    return true;
}

/* How far the chip that lies so many steps along an axis is from the one at `origin`. */
static int offset_along(const struct podsim_topology *topology, const int origin[PODSIM_AXES],
                        int axis, int steps)
{
    int size = topology->spec.shape.size[axis];
    return (origin[axis] + steps < size ? steps : steps - size) * topology->stride[axis];
}

/* Whether the chips beside the first lie as this order of the axes says. */
static bool begins_along(const struct podsim_pod *pod, const struct podsim_shape *shape,
                         const int order[PODSIM_AXES], const int origin[PODSIM_AXES],
                         const int *chips)
{
    for (int axis = PODSIM_AXES - 1, rank = 1; axis >= 0; rank *= shape->size[axis--])
        if (shape->size[axis] > 1 &&
            chips[rank] - chips[0] != offset_along(pod->topology, origin, order[axis], 1))
            return false;
    return true;
}

static bool orient_box(const struct podsim_pod *pod, const int origin[PODSIM_AXES],
                       const int *chips, struct podsim_slice *slice)
{
    const struct podsim_topology_spec *spec = &pod->topology->spec;
    const struct podsim_shape *shape = &slice->spec.shape;
    struct podsim_rotation allowed[PODSIM_ROTATIONS];
    int count = podsim_rotations(pod, shape, allowed);

    for (int i = 0; i < PODSIM_ROTATIONS * count; i++) {
        const int *order = podsim_axis_orders[i % PODSIM_ROTATIONS];
        const struct podsim_rotation *rotation = &allowed[i / PODSIM_ROTATIONS];
        bool matches = true;
        for (int axis = 0; axis < PODSIM_AXES; axis++) {
            matches = matches && rotation->length[order[axis]] == shape->size[axis];
            slice->pod_axis[axis] = order[axis];
            slice->spec.wrap[axis] = podsim_box_may_wrap(pod, order[axis]) &&
                                     shape->size[axis] == spec->shape.size[order[axis]];
        }
        if (matches && podsim_may_start(pod, rotation, origin) &&
            begins_along(pod, shape, order, origin, chips))
            return true;
    }
    return false;
}

/* All the cubes are turned the same way. */
static bool orient_cubes(const struct podsim_pod *pod, const int origin[PODSIM_AXES],
                         const int *chips, struct podsim_slice *slice)
{
    for (int i = 0; i < PODSIM_ROTATIONS; i++) {
        memcpy(slice->pod_axis, podsim_axis_orders[i], sizeof slice->pod_axis);
        if (begins_along(pod, &slice->spec.shape, slice->pod_axis, origin, chips))
            return true;
    }
    return false;
}

bool podsim_slice_orient(const struct podsim_pod *pod, const struct podsim_shape *shape,
                         bool twisted, const int *chips, int first_chip, struct podsim_slice *out)
{
    const struct podsim_topology_spec *spec = &pod->topology->spec;
    *out = (struct podsim_slice){.spec = {*shape, .wrap = {true, true, true}, .twisted = twisted,
                                          .link = spec->link, .network = spec->network}};
    int origin[PODSIM_AXES];
    podsim_shape_locate(&spec->shape, chips[0] - first_chip, origin);
    return (podsim_is_assembled(pod, shape) ? orient_cubes : orient_box)(pod, origin, chips, out);
}

/* Whether each chip of a block of the slice lies where the block's first, `chips[0]`, says. */
static bool block_follows(const struct podsim_topology *topology, const struct podsim_slice *slice,
                          const int block[PODSIM_AXES], const int origin[PODSIM_AXES],
                          const int *chips)
{
    const int *own = slice->spec.shape.size;
    const int *axis = slice->pod_axis;
    for (int i = 0; i < block[0]; i++) {
        for (int j = 0; j < block[1]; j++) {
            int row = chips[0] + offset_along(topology, origin, axis[0], i) +
                      offset_along(topology, origin, axis[1], j);
            for (int k = 0; k < block[2]; k++)
                if (chips[(i * own[1] + j) * own[2] + k] !=
                    row + offset_along(topology, origin, axis[2], k))
                    return false;
        }
    }
    return true;
}

/* A slice is one block of its own shape, or else cubes. */
static bool blocks_follow(const struct podsim_pod *pod, const struct podsim_slice *slice,
                          const int *chips)
{
    const struct podsim_shape *shape = &slice->spec.shape;
    const int cube[PODSIM_AXES] = {PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE};
    const int *block = podsim_is_assembled(pod, shape) ? cube : shape->size;
    struct podsim_shape blocks = *shape;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        blocks.size[axis] /= block[axis];
    for (int i = 0; i < podsim_shape_volume(&blocks); i++) {
        int at[PODSIM_AXES];
        int origin[PODSIM_AXES];
        podsim_shape_locate(&blocks, i, at);
        int first = PODSIM_CUBE_EDGE * podsim_shape_index(shape, at);
        podsim_shape_locate(&pod->topology->spec.shape, chips[first], origin);
        if ((block == cube && (origin[0] | origin[1] | origin[2]) % PODSIM_CUBE_EDGE != 0) ||
            !block_follows(pod->topology, slice, block, origin, chips + first))
            return false;
    }
    return true;
}

bool podsim_slice_describe(const struct podsim_pod *pod, const struct podsim_shape *shape,
                           bool twisted, const int *chips, struct podsim_slice *out,
                           struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = &pod->topology->spec;
    if (spec->switched)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "a switch fabric has no slices");
    if (twisted && !podsim_may_twist(pod, shape))
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                           "only optical switches twist, and only k x k x 2k or k x 2k x 2k");
    for (int rank = 0, ranks = podsim_shape_volume(shape); rank < ranks; rank++)
        if (chips[rank] < 0 || chips[rank] >= spec->chips)
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "there is no chip %d", chips[rank]);
    if (podsim_slice_orient(pod, shape, twisted, chips, 0, out) && blocks_follow(pod, out, chips))
        return true;
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "the chips are not %s",
                       podsim_is_assembled(pod, shape)
                           ? "whole cubes in order"
                           : "a box of that shape, in order and in line with hosts");
}
