/* The shapes of scale models. */
#ifndef SIM_NETWORK_INTERNAL_MODEL_SIZE_H
#define SIM_NETWORK_INTERNAL_MODEL_SIZE_H

#include "sim/network/internal/survey.h"

struct model_size {
    struct podsim_shape shape;
    int islands;
};

/* From corner to corner along these axes, or along all if there are none. */
double hops_across(const struct podsim_shape *shape, unsigned axes);

/* For a `torus` that takes about a second to follow. */
struct model_size model_size_of_grid(const struct podsim_topology_spec *spec, unsigned axes);

/* Of following a collective on so many ranks, whose messages make so many hops. */
typedef double model_work(const void *context, double ranks, double hops);

/* The largest that is no more work than `most`. It keeps the proportions, and each axis halves
 * evenly or not as the real one does. Islands go first, while they are many. If it `is_halved`, an
 * axis also keeps what factors of two it can. */
struct model_size model_size_within(const struct podsim_topology_spec *spec,
                                    const struct survey *survey, model_work *work,
                                    const void *context, double most, bool is_halved);

/* Whether nearly all that matters happens between the chips and their switch, or the network. */
bool is_paced_by_hubs(const struct podsim_topology_spec *spec);

#endif
