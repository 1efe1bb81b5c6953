/* Submits each source's jobs when they are due. */
#ifndef SIM_CLUSTER_ARRIVALS_H
#define SIM_CLUSTER_ARRIVALS_H

#include "sim/cluster/jobs.h"

struct arrivals;

/* Free it once the engine has stopped. */
struct arrivals *arrivals_start(struct run_context *run, struct jobs *jobs);
bool arrivals_remain(const struct arrivals *arrivals);

#endif
