/* Loading an algorithm does not choose it, which is easy to forget. */
#ifndef SIM_SCENARIO_UNUSED_ALGORITHMS_H
#define SIM_SCENARIO_UNUSED_ALGORITHMS_H

#include "sim/scenario/scenario.h"

/* Warns of users' algorithms that the scenario does not choose. */
void warn_of_unused_algorithms(struct scenario *scenario);

#endif
