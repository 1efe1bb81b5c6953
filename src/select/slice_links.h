/* Which failed links a slice can run with. */
#ifndef PODSIM_SELECT_SLICE_LINKS_H
#define PODSIM_SELECT_SLICE_LINKS_H

#include "podsim/slice.h"

/* Whether the link from this coordinate to the next leads out of a cube's face. */
static inline bool podsim_leaves_cube(int coordinate)
{
    return coordinate % PODSIM_CUBE_EDGE == PODSIM_CUBE_EDGE - 1;
}

/* Whether a slice whose first chip is `corner` may go round such links. It goes round no others,
 * unless its pod reroutes all. */
bool podsim_slice_reroutes_faces(const struct podsim_pod *pod, const struct podsim_shape *shape,
                                 int corner);

/* Whether it may go round this link of the pod. */
bool podsim_slice_reroutes(const struct podsim_pod *pod, const struct podsim_shape *shape,
                           int corner, int link);

/* Fails with PODSIM_ILLEGAL_DECISION if the slice has a failed link that it cannot go round, or is
 * cut in two. */
bool podsim_slice_check_links(const struct podsim_pod *pod, const struct podsim_shape *shape,
                              bool twisted, const int *chips, struct podsim_error *err);

/* Whether a failed link keeps the cube at `corner` out of every slice of whole cubes. */
bool podsim_cube_is_broken(const struct podsim_pod *pod, int corner);

#endif
