/* The link-load method for several jobs together: their steps go on side by side, with the
 * collectives that coincide slowed as their loads require. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_LOAD_H
#define SIM_NETWORK_INTERNAL_JOINT_LOAD_H

#include "sim/network/internal/joint_simulation.h"

struct joint_member {
    const struct phase_spec *specs;
    struct resource_loads *loads; /* of each phase, in the fleet's numbers */
    int phases;
    struct start_offset offset;
};

/* Goes on until each has done so many steps, or one has finished. Stores the mean time of each
 * phase of each member, or NaN, and moves each offset to where its member then is in a step. */
void joint_load_times(struct joint_member *members, int count, double steps, double *mean_s);

#endif
