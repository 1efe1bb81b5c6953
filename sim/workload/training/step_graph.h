/* Turns a training step into a graph of operations. It must fit in the device's memory. */
#ifndef SIM_WORKLOAD_TRAINING_STEP_GRAPH_H
#define SIM_WORKLOAD_TRAINING_STEP_GRAPH_H

#include "sim/graph/step.h"
#include "sim/workload/training/compute_cost.h"
#include "sim/workload/training/graph_estimate.h"

struct graph training_graph(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device);

/* That graph, compiled. */
struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device);

/* A time that the step cannot beat, if no collective beats the estimator's. It costs little. */
double training_bound_s(const struct training *training, const struct sharding *sharding,
                        const struct device_model *device, const struct estimator *estimator);

/* What the stage that computes longest does in a step, leaving out its waits for other stages.
 * Without a pipeline, that is the step. */
struct stage_work {
    struct step step;            /* a chain of phases; the caller releases it */
    struct compute_cost compute; /* all that is in the phases without a `label` */
};

struct stage_work busiest_stage_work(const struct training *training,
                                     const struct sharding *sharding,
                                     const struct device_model *device);

#endif
