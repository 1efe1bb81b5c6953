/* Turns a training step into ordinary phases. */
#ifndef SIM_WORKLOAD_TRAINING_STEP_GRAPH_H
#define SIM_WORKLOAD_TRAINING_STEP_GRAPH_H

#include "sim/graph/step.h"
#include "sim/workload/training/layer_shard.h"

/* The step must fit in the device's memory. `known` is as in step_read. */
struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device, struct table *known);

/* All the computing in the phases that have no `purpose`. */
struct compute_cost training_compute_cost(const struct training *training,
                                          const struct sharding *sharding,
                                          const struct device_model *device);

#endif
