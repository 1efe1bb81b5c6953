/* The shape that listed teams of chips happen to have, which their algorithms may then use. */
#ifndef SIM_NETWORK_INTERNAL_TEAM_SHAPE_H
#define SIM_NETWORK_INTERNAL_TEAM_SHAPE_H

#include "podsim/group.h"
#include "support/memory.h"

/* A group whose islands, so many at a time, are the teams. It is flat unless all are one grid. */
struct podsim_group shape_of_teams(const struct podsim_topology_spec *spec,
                                   const struct int_list *chips, int team_size);

#endif
