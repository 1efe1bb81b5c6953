/* Symmetries of a collective, which let an estimate trace only some of its ranks. */
#ifndef PODSIM_COLLECTIVE_SYMMETRY_H
#define PODSIM_COLLECTIVE_SYMMETRY_H

#include "collective/estimate.h"
#include "collective/team.h"

/* A block of ranks in the group's corner, which shares no link with the rest. They repeat it. */
struct podsim_unit_cell {
    int size[TEAM_AXES];
    int copies; /* 1 if it is the whole group */
};

struct podsim_unit_cell podsim_unit_cell_of(const struct podsim_call *call,
                                            const struct podsim_layout *layout);
bool podsim_unit_cell_contains(const struct podsim_unit_cell *cell,
                               const struct podsim_group *group, int rank);

/* Whether any one rank stands for all. */
bool podsim_ranks_are_symmetric(const struct podsim_algorithm *algorithm,
                                const struct podsim_call *call, const struct podsim_layout *layout);

#endif
