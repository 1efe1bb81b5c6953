/* Which ranks of a collective need not be looked at, since they do as others do. */
#ifndef PODSIM_COLLECTIVE_LIKENESS_H
#define PODSIM_COLLECTIVE_LIKENESS_H

#include "collective/estimate.h"
#include "collective/team.h"

/* A block of ranks in the group's corner, which shares no link with the rest. They repeat it. */
struct podsim_cell {
    int size[TEAM_AXES];
    int copies; /* 1 if it is the whole group */
};

struct podsim_cell podsim_cell_of(const struct podsim_call *call,
                                  const struct podsim_layout *layout);
bool podsim_cell_holds(const struct podsim_cell *cell, const struct podsim_group *group, int rank);

/* Whether any one rank stands for all. */
bool podsim_ranks_fare_alike(const struct podsim_algorithm *algorithm,
                             const struct podsim_call *call, const struct podsim_layout *layout);

#endif
