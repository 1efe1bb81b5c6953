#include "sim/train/memory.h"

#include "sim/train/portion.h"

#include <math.h>

const char *const holding_names[HOLDINGS] = {"weights", "optimizer", "gradients", "activations",
                                             "workspace"};

/* Bytes a parameter. Adafactor's state is a row and a column of each matrix, which is next to none.
 */
static const struct {
    double weight;
    double state;
} optimizers[] = {
    [OPTIMIZER_ADAM] = {4, 8}, [OPTIMIZER_ADAM_BF16] = {2, 4}, [OPTIMIZER_ADAFACTOR] = {4, 0}};

static double kept_elements(const struct portion *portion, enum remat remat)
{
    if (remat == REMAT_NONE)
        return portion->activations;
    if (remat == REMAT_MINIMAL)
        return portion->inputs + portion->products;
    return remat == REMAT_FULL ? portion->inputs : 0;
}

/* Its weights in the form that matmuls use, the whole of what a tensor team gathers, and the
 * activations that are not kept anyway. */
static double workspace_bytes(const struct training *training, const struct sharding *sharding,
                              const struct portion *portion)
{
    double elements = portion->activations - kept_elements(portion, training->remat);
    if (portion->block == BLOCK_HEAD) {
        double sequences = portion->tokens * sharding->context / training->sequence;
        elements = portion->inputs + portion->products / fmax(1, sequences);
    }
    elements += portion->inputs * (sharding->degrees[BY_TENSOR] - 1);
    double weights =
        holds_weights_whole(sharding) ? 0 : portion->common_weights + portion->routed_weights;
    return weights * operand_bytes(training) + elements * ACTIVATION_BYTES;
}

static double parameters_held(const struct training *training, const struct sharding *sharding,
                              const struct portion portions[BLOCKS])
{
    const int *degrees = sharding->degrees;
    double held = 0;
    for (enum block block = training->model.ties_embeddings ? BLOCK_DENSE : BLOCK_EMBEDDING;
         block < BLOCKS; block++) {
        double stages = is_layer(block) ? 1 : degrees[BY_PIPELINE];
        held += sharding_blocks(sharding, &training->model, block) / stages *
                fsdp_weights(&portions[block], sharding);
    }
    return held / degrees[BY_FSDP];
}

/* A stage's weights in the form that matmuls use, and their gradients before they are scattered. */
static double whole_weights_bytes(const struct training *training, const struct sharding *sharding,
                                  const struct portion portions[BLOCKS])
{
    double weights = 0;
    for (enum block block = 0; holds_weights_whole(sharding) && block < BLOCKS; block++) {
        /* The embedding and the head are at opposite ends. */
        weights +=
            (block == BLOCK_EMBEDDING ? 0 : sharding_blocks(sharding, &training->model, block)) *
            (portions[block].common_weights + portions[block].routed_weights);
    }
    return weights * (operand_bytes(training) + GRADIENT_BYTES);
}

struct memory_use memory_use_of(const struct training *training, const struct sharding *sharding)
{
    struct portion portions[BLOCKS];
    for (enum block block = 0; block < BLOCKS; block++)
        portions[block] = portion_of(training, sharding, block);
    double parameters = parameters_held(training, sharding, portions);
    struct memory_use use = {.parts = {parameters * optimizers[training->optimizer].weight,
                                       parameters * optimizers[training->optimizer].state,
                                       parameters * GRADIENT_BYTES}};
    /* A stage starts a backward pass as soon as it can, so it has at most one microbatch a stage.
     */
    double in_flight = fmin(sharding->microbatches, sharding->degrees[BY_PIPELINE]);
    for (enum block block = BLOCK_DENSE; block < BLOCKS; block++) {
        const struct portion *portion = &portions[block];
        double count = sharding_blocks(sharding, &training->model, block);
        if (count > 0)
            use.parts[HOLDING_WORKSPACE] =
                fmax(use.parts[HOLDING_WORKSPACE], workspace_bytes(training, sharding, portion));
        double bytes_each = block == BLOCK_HEAD ? 0 : in_flight * count * ACTIVATION_BYTES;
        use.parts[HOLDING_ACTIVATIONS] += bytes_each * kept_elements(portion, training->remat);
        use.on_host += training->remat == REMAT_OFFLOAD ? bytes_each * portion->inputs : 0;
    }
    use.parts[HOLDING_WORKSPACE] += whole_weights_bytes(training, sharding, portions);
    for (int part = 0; part < HOLDINGS; part++) {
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
