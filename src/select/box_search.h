/* Searching a pod's free chips for a slice that is one box. */
#ifndef PODSIM_SELECT_BOX_SEARCH_H
#define PODSIM_SELECT_BOX_SEARCH_H

#include "podsim/slice.h"

/* Lists the first free box that its links allow, or the one that fragments least. If `chips` is
 * NULL, it only asks whether any box is free. */
bool podsim_find_box(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool is_best_fit, int *chips);

/* As podsim_slice_at, for a corner that is a chip of the pod. */
bool podsim_box_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                   int corner, int rotation, int *chips);

#endif
