#include "sim/workload/training/memory.h"

#include "sim/workload/training/layer_shard.h"

#include <glib.h>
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

/* Its weights in the form that matmuls use, the whole of what a tensor team gathers, the other
 * chips' parts of a split sequence with their gradients, and the activations that are not kept
 * anyway. */
static double workspace_bytes(const struct training *training, const struct sharding *sharding,
                              const struct layer_shard *shard)
{
    double elements = shard->activations - shard->kept;
    if (!shard->layer) {
        double sequences = shard->tokens * sharding->context / training->sequence;
        elements = shard->inputs + shard->products / fmax(1, sequences);
    }
    elements += shard->inputs * (sharding->degrees[PARALLEL_TENSOR] - 1);
    elements += 2 * shard->gathered * (1 - 1.0 / sharding->context);
    double weights =
        holds_weights_whole(sharding) ? 0 : shard->common_weights + shard->routed_weights;
    return weights * operand_bytes(training) + elements * ACTIVATION_BYTES;
}

/* What one block needs on a chip. */
struct block_memory {
    double stored; /* weights, between the chips of an FSDP team */
    double tied;   /* of those */
    double whole_bytes;
    double workspace_bytes;
    double kept_bytes; /* for one microbatch, as is the next */
    double offloaded_bytes;
};

/* By block. The caller frees it. */
static struct block_memory *measure_blocks(const struct training *training,
                                           const struct sharding *sharding)
{
    int count = transformer_blocks(&training->model);
    struct block_memory *blocks = allocate((size_t)count, sizeof *blocks);
    for (int block = 0; block < count; block++) {
        const struct layer_shard shard = layer_shard_of(training, sharding, block);
        struct block_memory *it = &blocks[block];
        it->stored = fsdp_weights(&shard, sharding);
        it->tied = shard.tied_weights / sharding->degrees[PARALLEL_EXPERT];
        /* Its weights in the form that matmuls use, and their gradients until they are scattered.
         */
        if (holds_weights_whole(sharding))
            it->whole_bytes = (shard.common_weights + shard.routed_weights) *
                              (operand_bytes(training) + GRADIENT_BYTES);
        it->workspace_bytes = workspace_bytes(training, sharding, &shard);
        if (!shard.layer)
            continue;
        it->kept_bytes = shard.kept * ACTIVATION_BYTES;
        it->offloaded_bytes = shard.offloaded * ACTIVATION_BYTES;
    }
    return blocks;
}

/* The two ends of a pipeline each have a copy of tied weights. */
static struct memory_use add_up(const struct training *training, const struct sharding *sharding,
                                const struct block_memory *blocks, int stage)
{
    const struct blocks own = blocks_of_stage(&training->model, sharding, stage);
    double in_flight = microbatches_in_flight(sharding, stage);
    struct memory_use use = {.stage = stage};
    double stored = 0;
    double whole_bytes = 0;
    for (int block = 0; block < transformer_blocks(&training->model); block++) {
        const struct block_memory *it = &blocks[block];
        double count = own.counts[block];
        if (count == 0)
            continue;
        stored += count * (it->stored - own.counts[BLOCK_HEAD] * it->tied);
        whole_bytes += count * it->whole_bytes;
        use.parts[MEMORY_WORKSPACE] = fmax(use.parts[MEMORY_WORKSPACE], it->workspace_bytes);
        use.parts[MEMORY_ACTIVATIONS] += in_flight * count * it->kept_bytes;
        use.on_host += in_flight * count * it->offloaded_bytes;
    }
    double parameters = stored / sharding->degrees[PARALLEL_FSDP];
    use.parts[MEMORY_WEIGHTS] = parameters * optimizers[training->optimizer].weight;
    use.parts[MEMORY_OPTIMIZER] = parameters * optimizers[training->optimizer].state;
    use.parts[MEMORY_GRADIENTS] = parameters * GRADIENT_BYTES;
    use.parts[MEMORY_WORKSPACE] += whole_bytes;
    for (int part = 0; part < MEMORY_PARTS; part++) {
        use.parts[part] = ceil(use.parts[part]);
        use.total += use.parts[part];
    }
    use.updated =
        use.parts[MEMORY_GRADIENTS] + 2 * (use.parts[MEMORY_WEIGHTS] + use.parts[MEMORY_OPTIMIZER]);
    return use;
}

struct memory_use memory_use_of(const struct training *training, const struct sharding *sharding)
{
    g_autofree struct block_memory *blocks = measure_blocks(training, sharding);
    struct memory_use fullest = {0};
    double on_host = 0;
    double updated = 0;
    for (int stage = 0; stage < sharding->degrees[PARALLEL_PIPELINE]; stage++) {
        const struct memory_use use = add_up(training, sharding, blocks, stage);
        on_host = fmax(on_host, use.on_host);
        updated = fmax(updated, use.updated);
        fullest = use.total > fullest.total ? use : fullest;
    }
    fullest.on_host = on_host;
    fullest.updated = updated;
    return fullest;
}

double checkpoint_bytes_of(const struct training *training)
{
    return transformer_parameters(&training->model) *
           (optimizers[training->optimizer].weight + optimizers[training->optimizer].state);
}
