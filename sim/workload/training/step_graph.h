/* Turns a training step into a graph of operations. */
#ifndef SIM_WORKLOAD_TRAINING_STEP_GRAPH_H
#define SIM_WORKLOAD_TRAINING_STEP_GRAPH_H

#include "sim/graph/step.h"
#include "sim/workload/training/layer_shard.h"

/* The step must fit in the device's memory.  */
struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device);

/* All the computing in the phases that have no `label`. */
struct compute_cost training_compute_cost(const struct training *training,
                                          const struct sharding *sharding,
                                          const struct device_model *device);

#endif
