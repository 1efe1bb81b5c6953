/* Searching an optical pod's free chips for whole cubes, which its switches assemble into a slice.
 * These are for shapes that podsim_is_assembled accepts. */
#ifndef PODSIM_SELECT_CUBE_SEARCH_H
#define PODSIM_SELECT_CUBE_SEARCH_H

#include "podsim/slice.h"

/* Lists the first free cubes that working links can join. If `chips` is NULL, it only asks whether
 * enough are free. */
bool podsim_find_cubes(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                       bool twisted, int *chips);

/* Whether enough cubes are free and have no link that breaks them. Failed links may yet keep them
 * from joining. */
bool podsim_has_enough_cubes(const struct podsim_vacancies *vacancies,
                             const struct podsim_shape *shape);

/* As podsim_slice_at, for a corner that is a chip of the pod. */
bool podsim_cubes_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int corner, int rotation, int *chips);

#endif
