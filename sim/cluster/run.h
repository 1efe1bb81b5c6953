/* Runs jobs on a fleet. A process can do that once, since it has one engine. */
#ifndef SIM_CLUSTER_RUN_H
#define SIM_CLUSTER_RUN_H

#include "sim/cluster/config.h"
#include "sim/cluster/run_options.h"
#include "sim/metrics/outcome.h"

/* Release `out` whether or not this succeeds. It borrows what `config` does. */
bool run_cluster(struct cluster_config config, const struct run_options *options,
                 struct outcome *out, struct podsim_error *err);

#endif
