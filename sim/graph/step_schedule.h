/* Compiles a graph to a schedule. */
#ifndef SIM_GRAPH_STEP_SCHEDULE_H
#define SIM_GRAPH_STEP_SCHEDULE_H

#include "sim/graph/step.h"

/* Each different collective is timed on its own, and keeps its load on every link. */
enum { MAX_DIFFERENT_COLLECTIVES = 50000 };

/* As step_compile, but even if phases would do, so that each operation keeps its own time. */
bool step_schedule(struct graph graph, struct step *out, struct podsim_error *err);

#endif
