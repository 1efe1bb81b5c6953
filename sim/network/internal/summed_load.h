/* The link-load method for one round of very many messages. They all start at once, so the round
 * lasts as long as its busiest link needs for the sum of their bytes. */
#ifndef SIM_NETWORK_INTERNAL_SUMMED_LOAD_H
#define SIM_NETWORK_INTERNAL_SUMMED_LOAD_H

#include "sim/network/internal/plan_symmetry.h"
#include "sim/network/internal/resources.h"
#include "sim/network/internal/survey.h"

struct summed_load {
    double time_s; /* without the launch */
    double messages;
};

/* In `resources`, every chip must stand for itself. */
bool summed_load_find(const struct collective_instance *instance, const struct survey *survey,
                      struct resources *resources, struct summed_load *out,
                      struct podsim_error *err);

#endif
