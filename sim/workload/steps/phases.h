/* Reads a job's `step`. */
#ifndef SIM_WORKLOAD_STEPS_PHASES_H
#define SIM_WORKLOAD_STEPS_PHASES_H

#include "sim/graph/graph.h"

extern const struct key_table phase_keys;

/* `shape` is as in collective_read. Release `out` even after a failure. */
bool phases_read(struct field list, const struct podsim_shape *shape, struct graph *out);

#endif
