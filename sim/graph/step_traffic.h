/* Sums up a scheduled step's collectives as the few phases that other jobs meet on shared links. */
#ifndef SIM_GRAPH_STEP_TRAFFIC_H
#define SIM_GRAPH_STEP_TRAFFIC_H

#include "sim/graph/step.h"

/* Sets the `traffic` and the `kind_of` of a step whose phases are its different collectives. */
void step_sum_up_traffic(const struct step *step);

#endif
