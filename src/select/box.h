/* Boxes of chips within one pod. */
#ifndef PODSIM_SELECT_BOX_H
#define PODSIM_SELECT_BOX_H

#include "podsim/slice.h"
#include "topology/internal.h"

/* A slice's chips are listed in the order of its own shape, however that is turned in the pod. */
struct podsim_slice {
    struct podsim_topology_spec spec;
    int pod_axis[PODSIM_AXES]; /* the pod's axis along which each of its own lies */
};

/* Works out how `chips` form a slice of `shape`. Fails with PODSIM_ILLEGAL_DECISION, saying why, if
 * they do not. */
bool podsim_slice_describe(const struct podsim_pod *pod, const struct podsim_shape *shape,
                           bool twisted, const int *chips, struct podsim_slice *out,
                           struct podsim_error *err);

/* The same for chips that are known to form one, by looking at the first few only. They are
 * numbered on from `first_chip`, which is the pod's chip 0. */
bool podsim_slice_orient(const struct podsim_pod *pod, const struct podsim_shape *shape,
                         bool twisted, const int *chips, int first_chip, struct podsim_slice *out);

/* Every order of the axes, the upright one first. */
extern const int podsim_axis_orders[PODSIM_ROTATIONS][PODSIM_AXES];

/* A shape as it lies in a pod. */
struct podsim_rotation {
    int pod_axis[PODSIM_AXES]; /* of each of the shape's own axes */
    int length[PODSIM_AXES];   /* along each of the pod's */
};

/* The different ways in which the shape can lie in line with the pod's hosts, as written first. */
int podsim_rotations(const struct podsim_pod *pod, const struct podsim_shape *shape,
                     struct podsim_rotation rotations[PODSIM_ROTATIONS]);

/* Whether a box can use the axis's wraparound links. A twisted one leads to another row. */
static inline bool podsim_box_may_wrap(const struct podsim_pod *pod, int axis)
{
    const struct podsim_topology_spec *spec = &pod->topology->spec;
    return !pod->optical && spec->wrap[axis] && spec->shape.size[axis] != pod->topology->twist;
}

/* Whether a box may start at this coordinate: in line with hosts, and within the pod or cube. */
static inline bool podsim_may_start_along(const struct podsim_pod *pod,
                                          const struct podsim_rotation *rotation, int axis, int at)
{
    int length = rotation->length[axis];
    int host = pod->host.size[axis];
    int into_host = host > 1 ? at % host : 0;
    if (into_host > 0 && (into_host + length > host || into_host % length != 0))
        return false;
    int size = pod->optical ? PODSIM_CUBE_EDGE : pod->topology->spec.shape.size[axis];
    int start = pod->optical ? at % PODSIM_CUBE_EDGE : at;
    return start + length <= size || (podsim_box_may_wrap(pod, axis) && length < size);
}

/* The same along all axes. */
bool podsim_may_start(const struct podsim_pod *pod, const struct podsim_rotation *rotation,
                      const int origin[PODSIM_AXES]);

/* Whether optical switches assemble this shape from whole cubes. */
bool podsim_is_assembled(const struct podsim_pod *pod, const struct podsim_shape *shape);

bool podsim_may_twist(const struct podsim_pod *pod, const struct podsim_shape *shape);

/* Whether a slice would fit, links aside. */
bool podsim_slice_has_room(const struct podsim_vacancies *vacancies,
                           const struct podsim_shape *shape, bool twisted);

#endif
