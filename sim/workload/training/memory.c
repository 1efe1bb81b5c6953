#include "sim/workload/training/memory.h"

#include "sim/workload/training/layer_shard.h"

#include <math.h>

const char *const memory_part_names[MEMORY_PARTS] = {"weights", "optimizer", "gradients",
                                                     "activations", "workspace"};

/* Bytes a parameter. Adafactor's state is a row and a column of each matrix, which is next to none.
 */
static const struct {
    double weight;
    double state;
} optimizers[] = {
    [OPTIMIZER_ADAM] = {4, 8}, [OPTIMIZER_ADAM_BF16] = {2, 4}, [OPTIMIZER_ADAFACTOR] = {4, 0}};

static double kept_elements(const struct layer_shard *shard, enum remat remat)
{
    if (remat == REMAT_NONE)
        return shard->activations;
    if (remat == REMAT_MINIMAL)
        return shard->inputs + shard->products;
    return remat == REMAT_FULL ? shard->inputs : 0;
}

/* Its weights in the form that matmuls use, the whole of what a tensor team gathers, and the
 * activations that are not kept anyway. */
static double workspace_bytes(const struct training *training, const struct sharding *sharding,
                              const struct layer_shard *shard)
{
    double elements = shard->activations - kept_elements(shard, training->remat);
    if (shard->block == BLOCK_HEAD) {
        double sequences = shard->tokens * sharding->context / training->sequence;
        elements = shard->inputs + shard->products / fmax(1, sequences);
    }
    elements += shard->inputs * (sharding->degrees[PARALLEL_TENSOR] - 1);
    double weights =
        holds_weights_whole(sharding) ? 0 : shard->common_weights + shard->routed_weights;
    return weights * operand_bytes(training) + elements * ACTIVATION_BYTES;
}

static double parameters_held(const struct training *training, const struct sharding *sharding,
                              const struct layer_shard shards[BLOCKS])
{
    const int *degrees = sharding->degrees;
    double held = 0;
    for (enum block block = training->model.ties_embeddings ? BLOCK_DENSE : BLOCK_EMBEDDING;
         block < BLOCKS; block++) {
        double stages = is_layer(block) ? 1 : degrees[PARALLEL_PIPELINE];
        held += sharding_blocks(sharding, &training->model, block) / stages *
                fsdp_weights(&shards[block], sharding);
    }
    return held / degrees[PARALLEL_FSDP];
}

/* A stage's weights in the form that matmuls use, and their gradients before they are scattered. */
static double whole_weights_bytes(const struct training *training, const struct sharding *sharding,
                                  const struct layer_shard shards[BLOCKS])
{
    double weights = 0;
    for (enum block block = 0; holds_weights_whole(sharding) && block < BLOCKS; block++) {
        /* The embedding and the head are at opposite ends. */
        weights +=
            (block == BLOCK_EMBEDDING ? 0 : sharding_blocks(sharding, &training->model, block)) *
            (shards[block].common_weights + shards[block].routed_weights);
    }
    return weights * (operand_bytes(training) + GRADIENT_BYTES);
}

struct memory_use memory_use_of(const struct training *training, const struct sharding *sharding)
{
    struct layer_shard shards[BLOCKS];
    for (enum block block = 0; block < BLOCKS; block++)
        shards[block] = layer_shard_of(training, sharding, block);
    double parameters = parameters_held(training, sharding, shards);
    struct memory_use use = {.parts = {parameters * optimizers[training->optimizer].weight,
                                       parameters * optimizers[training->optimizer].state,
                                       parameters * GRADIENT_BYTES}};
    /* A stage starts a backward pass as soon as it can, so it has at most one microbatch a stage.
     */
    double in_flight = fmin(sharding->microbatches, sharding->degrees[PARALLEL_PIPELINE]);
    for (enum block block = BLOCK_DENSE; block < BLOCKS; block++) {
        const struct layer_shard *shard = &shards[block];
        double count = sharding_blocks(sharding, &training->model, block);
        if (count > 0)
            use.parts[MEMORY_WORKSPACE] =
                fmax(use.parts[MEMORY_WORKSPACE], workspace_bytes(training, sharding, shard));
        double bytes_each = block == BLOCK_HEAD ? 0 : in_flight * count * ACTIVATION_BYTES;
        use.parts[MEMORY_ACTIVATIONS] += bytes_each * kept_elements(shard, training->remat);
        use.on_host += training->remat == REMAT_OFFLOAD ? bytes_each * shard->inputs : 0;
    }
    use.parts[MEMORY_WORKSPACE] += whole_weights_bytes(training, sharding, shards);
    for (int part = 0; part < MEMORY_PARTS; part++) {
        use.parts[part] = ceil(use.parts[part]);
        use.total += use.parts[part];
    }
    return use;
}

double checkpoint_bytes_of(const struct training *training)
{
    return transformer_parameters(&training->model) *
           (optimizers[training->optimizer].weight + optimizers[training->optimizer].state);
}
