#include "sim/train/exchanges.h"

#include <math.h>

struct lister {
    const struct training *training;
    const struct sharding *sharding;
    const struct portion *portion;
    struct exchanges list;
};

static struct exchange exchange_by(const struct sharding *sharding, enum way way,
                                   enum podsim_operation operation, double bytes, int count)
{
    return (struct exchange){
        .operation = operation,
        .bytes = bytes,
        .count = count,
        .may_hide = operation != PODSIM_ALL_TO_ALL && operation != PODSIM_PERMUTE,
        .purpose = way_names[way],
        .team = sharding->teams[way],
        .ranks = sharding->degrees[way],
        .spans_slices = way == sharding->across,
    };
}

static void add(struct lister *lister, enum way way, enum podsim_operation operation, double bytes,
                int count)
{
    if (lister->sharding->degrees[way] > 1)
        lister->list.items[lister->list.count++] =
            exchange_by(lister->sharding, way, operation, bytes, count);
}

/* FSDP's chips shard all weights. The experts' chips shard those that are no expert's once more. */
static void add_weights(struct lister *lister, enum podsim_operation operation, double bytes_each)
{
    add(lister, BY_FSDP, operation, bytes_each * fsdp_weights(lister->portion, lister->sharding),
        1);
    add(lister, BY_EXPERT, operation, bytes_each * lister->portion->common_weights, 1);
}

/* Each half of a layer gathers its inputs and scatters its outputs, in either pass. Recomputing
 * does so again, but for the very last. */
static void add_activations(struct lister *lister, enum block block, enum pass pass)
{
    const struct transformer *model = &lister->training->model;
    double bytes = lister->portion->tokens * model->width * ACTIVATION_BYTES;
    if (!is_layer(block)) {
        bool gathers = (block == BLOCK_HEAD) == is_forward(pass);
        add(lister, BY_TENSOR, gathers ? PODSIM_ALL_GATHER : PODSIM_REDUCE_SCATTER, bytes, 1);
        return;
    }
    int again = !is_forward(pass) && lister->training->remat >= REMAT_FULL;
    add(lister, BY_TENSOR, PODSIM_ALL_GATHER, bytes, 2 + 2 * again);
    add(lister, BY_TENSOR, PODSIM_REDUCE_SCATTER, bytes, 2 + again);
    if (block == BLOCK_SPARSE)
        add(lister, BY_EXPERT, PODSIM_ALL_TO_ALL,
            lister->portion->inputs * model->active_experts * ACTIVATION_BYTES, 2 + again);
}

/* Each chip of a split sequence needs every key and value, and returns their gradients. */
static void add_context(struct lister *lister, enum podsim_operation operation)
{
    const struct transformer *model = &lister->training->model;
    const struct sharding *sharding = lister->sharding;
    if (sharding->context == 1)
        return;
    double heads = ceil((double)model->kv_heads / sharding->degrees[BY_TENSOR]);
    lister->list.items[lister->list.count++] = (struct exchange){
        .operation = operation,
        .bytes = sharding->tokens * sharding->context * heads *
                 (model->key_width + model->value_width) * ACTIVATION_BYTES,
        .count = 1,
        .purpose = "context",
        .team = sharding->context_team,
        .ranks = sharding->context,
    };
}

struct exchanges exchanges_of(const struct training *training, const struct sharding *sharding,
                              const struct portion *portion, enum pass pass)
{
    enum block block = portion->block;
    struct lister lister = {training, sharding, .portion = portion};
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
        add(&lister, BY_DATA, PODSIM_ALL_REDUCE,
            GRADIENT_BYTES * fsdp_weights(portion, sharding) / sharding->degrees[BY_FSDP], 1);
    return lister.list;
}

struct exchange handover_of(const struct training *training, const struct sharding *sharding)
{
    double bytes = portion_of(training, sharding, BLOCK_DENSE).inputs * ACTIVATION_BYTES;
    return exchange_by(sharding, BY_PIPELINE, PODSIM_PERMUTE, bytes, 2);
}
