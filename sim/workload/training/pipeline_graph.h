/* A pipeline's schedule: each stage alternates forward and backward passes, and waits for what its
 * neighbours send. */
#ifndef SIM_WORKLOAD_TRAINING_PIPELINE_GRAPH_H
#define SIM_WORKLOAD_TRAINING_PIPELINE_GRAPH_H

#include "sim/workload/training/graph_estimate.h"
#include "sim/workload/training/pass_graph.h"

/* The whole step, in which the optimizer takes `update_s` once all stages have finished. */
void write_pipeline(struct pass_writer *writer, double update_s);

/* A time that the passes of that step cannot beat, without writing its schedule. */
double pipeline_bound_s(struct pass_writer *writer, const struct estimator *estimator);

#endif
