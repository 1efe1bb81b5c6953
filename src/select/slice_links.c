#include "select/slice_links.h"

#include "select/bits.h"
#include "select/box.h"
#include "select/repairs.h"

#include <stdlib.h>

static const struct podsim_shape cube = {PODSIM_AXES,
                                         {PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE}};

static int place_in_cube(const struct podsim_topology *topology, int chip, int axis)
{
    return chip / topology->stride[axis] % topology->spec.shape.size[axis] % PODSIM_CUBE_EDGE;
}

bool podsim_slice_reroutes_faces(const struct podsim_pod *pod, const struct podsim_shape *shape,
                                 int corner)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (shape->size[axis] % PODSIM_CUBE_EDGE != 0 ||
            place_in_cube(pod->topology, corner, axis) != 0)
            return false;
    return pod->reroutes != PODSIM_REROUTES_NONE;
}

bool podsim_slice_reroutes(const struct podsim_pod *pod, const struct podsim_shape *shape,
                           int corner, int link)
{
    int port = (int)podsim_link_port(link);
    return pod->reroutes == PODSIM_REROUTES_ALL || port >= PODSIM_AXES ||
           (podsim_leaves_cube(place_in_cube(pod->topology, podsim_link_chip(link), port)) &&
            podsim_slice_reroutes_faces(pod, shape, corner));
}

bool podsim_cube_is_broken(const struct podsim_pod *pod, int corner)
{
    const struct podsim_topology *topology = pod->topology;
    if (topology->failed_links == 0 || pod->reroutes == PODSIM_REROUTES_ALL)
        return false;
    for (int row = 0; row < PODSIM_CUBE_EDGE * PODSIM_CUBE_EDGE; row++) {
        int first = corner + row / PODSIM_CUBE_EDGE * topology->stride[0] +
                    row % PODSIM_CUBE_EDGE * topology->stride[1];
        if (!bits_get(topology->failed_at, first, PODSIM_CUBE_EDGE))
            continue;
        for (int link = podsim_link(first, PODSIM_PORT_X);
             link < podsim_link(first + PODSIM_CUBE_EDGE, PODSIM_PORT_X); link++)
            if (podsim_link_has_failed(topology, link) &&
                !podsim_slice_reroutes(pod, &cube, corner, link))
                return true;
    }
    return false;
}

/* A quick look, which also sees links that lead out of the slice. */
static bool is_beside_failure(const struct podsim_topology *topology, const int *chips, int count)
{
    for (int rank = 0; topology->failed_links > 0 && rank < count; rank++)
        for (int axis = 0; bits_has(topology->failed_at, chips[rank]) && axis < PODSIM_AXES; axis++)
            if (podsim_link_has_failed(topology, podsim_link(chips[rank], (enum podsim_port)axis)))
                return true;
    return false;
}

static bool copy_failures(const struct podsim_pod *pod, const struct podsim_slice *slice,
                          const int *chips, struct podsim_topology *own, struct podsim_error *err)
{
    for (int rank = 0; rank < own->spec.chips; rank++) {
        if (!bits_has(pod->topology->failed_at, chips[rank]))
            continue;
        for (int axis = 0; axis < PODSIM_AXES; axis++) {
            int link = podsim_link(rank, (enum podsim_port)axis);
            int pod_link = podsim_link(chips[rank], (enum podsim_port)slice->pod_axis[axis]);
            if (!podsim_link_has_failed(pod->topology, pod_link) ||
                !podsim_topology_has_link(own, link))
                continue;
            if (!podsim_slice_reroutes(pod, &own->spec.shape, chips[0], pod_link))
                return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                                   "the slice cannot go round the failed link %d+%c of its pod",
                                   chips[rank], "xyz"[slice->pod_axis[axis]]);
            if (!podsim_topology_degrade(own, link, 0, err))
                return false;
        }
    }
    return true;
}

/* Failures along one axis, such as a switch's, leave the layers across it whole, and part two of
 * those only if there are as many as a layer has chips. */
static bool is_surely_connected(const struct podsim_topology *own)
{
    int along[PODSIM_AXES] = {0};
    int chips = own->failed_links > 0 ? own->spec.chips : 0;
    for (int chip = 0; (chip = bits_next(own->failed_at, chip, chips)) < chips; chip++)
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            along[axis] += podsim_link_share(own, podsim_link(chip, (enum podsim_port)axis)) == 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (along[axis] == own->failed_links &&
            along[axis] < own->spec.chips / own->spec.shape.size[axis])
            return true;
    return false;
}

static bool check_connected(const struct podsim_topology *own, struct podsim_error *err)
{
    if (is_surely_connected(own))
        return true;
    int *labels = calloc(own->spec.chips, sizeof *labels);
    int parts = 1;
    bool known =
        labels ? podsim_topology_partition(own, labels, &parts, err) : podsim_out_of_memory(err);
    free(labels);
    return known && (parts == 1 || podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                                               "failed links cut the slice in two"));
}

bool podsim_slice_check_links(const struct podsim_pod *pod, const struct podsim_shape *shape,
                              bool twisted, const int *chips, struct podsim_error *err)
{
    if (!is_beside_failure(pod->topology, chips, podsim_shape_volume(shape)))
        return true;
    struct podsim_slice slice;
    if (!podsim_slice_describe(pod, shape, twisted, chips, &slice, err))
        return false;
    struct podsim_topology *own = podsim_topology_create(&slice.spec, err);
    bool works = own && copy_failures(pod, &slice, chips, own, err) && check_connected(own, err);
    podsim_topology_destroy(own);
    return works;
}
