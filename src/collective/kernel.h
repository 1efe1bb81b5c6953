/* The vectorised loops behind reductions. They check nothing. */
#ifndef PODSIM_COLLECTIVE_KERNEL_H
#define PODSIM_COLLECTIVE_KERNEL_H

#include "collective/element.h"

/* Folds `count` elements at `incoming`, which need no alignment, into those at `values`. */
void podsim_kernel_fold(enum podsim_type type, enum podsim_reduction reduction, void *values,
                        const void *incoming, size_t count);

void podsim_kernel_divide(enum podsim_type type, void *values, int divisor, size_t count);

#endif
