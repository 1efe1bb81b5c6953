/* One chip's shard of a block, for one microbatch: what it stores and keeps. */
#ifndef SIM_WORKLOAD_TRAINING_LAYER_SHARD_H
#define SIM_WORKLOAD_TRAINING_LAYER_SHARD_H

#include "sim/workload/training/training.h"

/* Activations and gradients are bf16, whatever the matmuls use. */
enum { ACTIVATION_BYTES = 2, GRADIENT_BYTES = 2 };

struct layer_shard {
    int block;
    const struct layer *layer; /* NULL for the embedding and the head */
    struct matrices
        matrices; /* its own parts of them; an expert's `uses` are on the busiest chip */
    double tokens;
    /* Weights that it holds while the block runs. The experts' are counted apart. */
    double common_weights;
    double routed_weights;
    double tied_weights; /* of the common ones, those that the head has too */
    /* Elements, for all its tokens. */
    double inputs;      /* of one half of a layer */
    double residuals;   /* what one layer hands to the next */
    double products;    /* of the matmuls */
    double routed;      /* that go to its experts */
    double gathered;    /* from the chips that split its sequences, itself among them */
    double activations; /* all that the backward pass reads */
    double kept;        /* of those, on the chip */
    double offloaded;   /* and on the host */
};

struct layer_shard layer_shard_of(const struct training *training, const struct sharding *sharding,
                                  int block);

/* Of one token, forward and backward: the model's, less what experts drop for lack of capacity. */
double useful_flop(const struct training *training);

/* The weights that its FSDP team stores between them. */
static inline double fsdp_weights(const struct layer_shard *shard, const struct sharding *sharding)
{
    return shard->common_weights / sharding->degrees[PARALLEL_EXPERT] + shard->routed_weights;
}

/* Of a weight, as it is gathered and multiplied. */
static inline double operand_bytes(const struct training *training)
{
    return dtype_bytes(training->dtype);
}

#endif
