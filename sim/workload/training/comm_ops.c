#include "sim/workload/training/comm_ops.h"

#include <math.h>

struct lister {
    const struct training *training;
    const struct sharding *sharding;
    const struct layer_shard *shard;
    struct comm_ops list;
};

static struct comm_op comm_op_along(const struct sharding *sharding,
                                    enum parallelism_axis parallelism,
                                    enum podsim_operation operation, double bytes, int count)
{
    return (struct comm_op){
        .operation = operation,
        .bytes = bytes,
        .count = count,
        .may_hide = operation != PODSIM_ALL_TO_ALL && operation != PODSIM_PERMUTE,
        .label = parallelism_keys[parallelism].name,
        .team = sharding->teams[parallelism],
        .ranks = sharding->degrees[parallelism],
        .spans_slices = parallelism == sharding->across,
    };
}

static void add(struct lister *lister, enum parallelism_axis parallelism,
                enum podsim_operation operation, double bytes, int count)
{
    if (lister->sharding->degrees[parallelism] > 1)
        lister->list.items[lister->list.count++] =
            comm_op_along(lister->sharding, parallelism, operation, bytes, count);
}

/* FSDP's chips shard all weights. The experts' chips shard those that are no expert's once more. */
static void add_weights(struct lister *lister, enum podsim_operation operation, double bytes_each)
{
    add(lister, PARALLEL_FSDP, operation,
        bytes_each * fsdp_weights(lister->shard, lister->sharding), 1);
    add(lister, PARALLEL_EXPERT, operation, bytes_each * lister->shard->common_weights, 1);
}

/* Each half of a layer gathers its inputs and scatters its outputs, in either pass. Recomputing
 * does so again, but for the very last. */
static void add_activations(struct lister *lister, enum block block, enum pass pass)
{
    const struct transformer *model = &lister->training->model;
    double bytes = lister->shard->tokens * model->width * ACTIVATION_BYTES;
    if (!is_layer(block)) {
        bool gathers = (block == BLOCK_HEAD) == is_forward(pass);
        add(lister, PARALLEL_TENSOR, gathers ? PODSIM_ALL_GATHER : PODSIM_REDUCE_SCATTER, bytes, 1);
        return;
    }
    int again = !is_forward(pass) && lister->training->remat >= REMAT_FULL;
    add(lister, PARALLEL_TENSOR, PODSIM_ALL_GATHER, bytes, 2 + 2 * again);
    add(lister, PARALLEL_TENSOR, PODSIM_REDUCE_SCATTER, bytes, 2 + again);
    if (block == BLOCK_SPARSE)
        add(lister, PARALLEL_EXPERT, PODSIM_ALL_TO_ALL,
            lister->shard->inputs * model->active_experts * ACTIVATION_BYTES, 2 + again);
}

/* Each chip of a split sequence needs every key and value, and returns their gradients. */
static void add_context(struct lister *lister, enum podsim_operation operation)
{
    const struct transformer *model = &lister->training->model;
    const struct sharding *sharding = lister->sharding;
    if (sharding->context == 1)
        return;
    double heads = ceil((double)model->kv_heads / sharding->degrees[PARALLEL_TENSOR]);
    lister->list.items[lister->list.count++] = (struct comm_op){
        .operation = operation,
        .bytes = sharding->tokens * sharding->context * heads *
                 (model->key_width + model->value_width) * ACTIVATION_BYTES,
        .count = 1,
        .label = "context",
        .team = sharding->context_team,
        .ranks = sharding->context,
    };
}

struct comm_ops comm_ops_of(const struct training *training, const struct sharding *sharding,
                            const struct layer_shard *shard, enum pass pass)
{
    enum block block = shard->block;
    struct lister lister = {training, sharding, .shard = shard};
    bool once = holds_weights_whole(sharding);
    if (once ? pass == PASS_FIRST_FORWARD : is_forward(pass) || block != BLOCK_EMBEDDING)
        add_weights(&lister, PODSIM_ALL_GATHER, operand_bytes(training));
    add_activations(&lister, block, pass);
    if (is_layer(block))
        add_context(&lister, PODSIM_ALL_GATHER);
    if (is_forward(pass))
        return lister.list;
    if (is_layer(block))
        add_context(&lister, PODSIM_REDUCE_SCATTER);
    if (!once || pass == PASS_LAST_BACKWARD)
        add_weights(&lister, PODSIM_REDUCE_SCATTER, GRADIENT_BYTES);
    if (pass == PASS_LAST_BACKWARD)
        add(&lister, PARALLEL_DATA, PODSIM_ALL_REDUCE,
            GRADIENT_BYTES * fsdp_weights(shard, sharding) / sharding->degrees[PARALLEL_FSDP], 1);
    return lister.list;
}

struct comm_op pipeline_send_of(const struct training *training, const struct sharding *sharding)
{
    double bytes = layer_shard_of(training, sharding, BLOCK_DENSE).inputs * ACTIVATION_BYTES;
    return comm_op_along(sharding, PARALLEL_PIPELINE, PODSIM_PERMUTE, bytes, 2);
}
