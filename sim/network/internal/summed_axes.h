/* A `torus` all-to-all sends the very messages of a `direct` along each axis, whose loads can be
 * summed on every link. Its lanes are then followed from line to line. */
#ifndef SIM_NETWORK_INTERNAL_SUMMED_AXES_H
#define SIM_NETWORK_INTERNAL_SUMMED_AXES_H

#include "sim/network/internal/summed_load.h"

/* In `resources`, every chip must stand for itself. */
bool summed_axes_find(const struct collective_instance *instance, struct resources *resources,
                      struct summed_load *out, struct podsim_error *err);

#endif
