/* Writes the passes of some blocks as a chain of phases. All their chips run one program in
 * lockstep. Like work is gathered into one repeated phase, since its order changes no time. */
#ifndef SIM_WORKLOAD_TRAINING_PASS_GRAPH_H
#define SIM_WORKLOAD_TRAINING_PASS_GRAPH_H

#include "sim/graph/graph.h"
#include "sim/workload/training/comm_ops.h"
#include "sim/workload/training/compute_cost.h"
#include "sim/workload/training/stage.h"

struct block_work {
    struct layer_shard shard;
    struct compute_cost compute;
};

struct pass_writer {
    const struct training *training;
    const struct sharding *sharding;
    const struct device_model *device;
    struct block_work *work; /* by block */
    struct graph graph;
    int body; /* where phases go */
    int last; /* of its phases, or -1 */
};

/* It starts at the top level. */
struct pass_writer pass_writer_open(const struct training *training,
                                    const struct sharding *sharding,
                                    const struct device_model *device);

/* Hands over the graph. */
struct graph pass_writer_close(struct pass_writer *writer);

/* Phases go to a new routine from now on, whose index it returns. */
int pass_writer_begin_routine(struct pass_writer *writer, const char *label);

void write_computing(struct pass_writer *writer, double repeat, double compute_s);

/* With nothing beside it. */
void write_collective(struct pass_writer *writer, double repeat, const struct comm_op *op);

void write_pass(struct pass_writer *writer, const struct blocks *blocks, enum pass pass,
                double repeat);

/* Only the pass's collectives of weights and their gradients, with nothing beside them. */
void write_weight_traffic(struct pass_writer *writer, const struct blocks *blocks, enum pass pass);

#endif
