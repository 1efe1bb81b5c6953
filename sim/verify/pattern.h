/* Inputs whose reduction is exact in any order, and what that reduction comes to. */
#ifndef SIM_VERIFY_PATTERN_H
#define SIM_VERIFY_PATTERN_H

#include "collective/build.h"

/* The inputs of one team. */
struct pattern {
    const struct podsim_call *call;
    int ranks;
    uint64_t seed; /* differs from team to team */
};

/* Fills the input of the rank at `position`. */
void pattern_fill(const struct pattern *pattern, int position, const struct podsim_array *input);

/* Fills `result` with the reduction of all inputs, by arithmetic of its own. */
void pattern_reduce(const struct pattern *pattern, const struct podsim_array *result);

#endif
