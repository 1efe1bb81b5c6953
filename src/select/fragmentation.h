/* The scores by which `best_fit` compares boxes: the lower, the less a box breaks up free space. */
#ifndef PODSIM_SELECT_FRAGMENTATION_H
#define PODSIM_SELECT_FRAGMENTATION_H

#include "select/free_runs.h"

/* How many free chips touch the box from outside. */
int podsim_box_exposure(struct free_chips vacant, const int corner[PODSIM_AXES],
                        const int length[PODSIM_AXES]);

/* On an optical pod, what matters is to leave cubes whole. `corner` is the cube's first chip. */
int podsim_free_in_cube(struct free_chips vacant, int corner);

#endif
