#include "sim/workload/training/layer_shard.h"

#include <math.h>

/* The rows that the busiest chip's experts take, over those of even routing. Experts with a
 * capacity are padded or cut to it. Otherwise a chip's load is the mean of a sample of experts,
 * which strays less from the mean of all as it grows. */
static double expert_load(const struct training *training, const struct sharding *sharding,
                          const struct mlp *mlp)
{
    if (training->capacity_factor > 0)
        return training->capacity_factor;
    if (training->imbalance <= 1 || sharding->expert_chips == 1)
        return 1;
    double spread = sqrt((sharding->expert_chips - 1.0) / (mlp->experts - 1));
    double all_of_them = fmin(sharding->expert_chips, (double)mlp->experts / mlp->active_experts);
    return fmin(1 + (training->imbalance - 1) * spread, all_of_them);
}

static struct matrices own_matrices(const struct training *training,
                                    const struct sharding *sharding, int block)
{
    const struct layer *layer = transformer_layer(&training->model, block);
    double tensor = sharding->degrees[PARALLEL_TENSOR];
    struct matrices list = transformer_matrices(&training->model, block);
    for (struct matrix *it = list.items; it < list.items + list.count; it++) {
        if (layer && it->is_routed) {
            it->copies /= sharding->expert_chips;
            it->uses *= expert_load(training, sharding, &layer->mlp);
        }
        if (it->is_routed && has_experts_over_tensor(sharding))
            it->uses /= tensor; /* the team splits its tokens, and not the matrix */
        else
            *(it->role == MATRIX_COLUMN_PARALLEL ? &it->outputs : &it->inputs) /=
                it->max_parts > 0 ? fmin(tensor, it->max_parts) : tensor;
    }
    return list;
}

static void add_saved(struct layer_shard *shard, const struct remat *remat, enum tensor tensor,
                      double elements)
{
    shard->kept += (remat->kept >> tensor & 1) * elements;
    shard->offloaded += (remat->offloaded >> tensor & 1) * elements;
}

/* `parts` chips split what it has of the full width. */
static void add_matrix(struct layer_shard *shard, const struct remat *remat,
                       const struct matrix *it, double parts)
{
    *(it->is_routed ? &shard->routed_weights : &shard->common_weights) +=
        it->inputs * it->outputs * it->copies;
    shard->tied_weights += it->is_tied * it->inputs * it->outputs;
    double rows = shard->tokens * it->uses;
    double made = 0;
    if (it->role == MATRIX_COLUMN_PARALLEL)
        made = rows * it->outputs;
    else
        shard->activations += rows * it->inputs;
    if (it->role == MATRIX_ROW_PARALLEL)
        made = rows * it->outputs / parts;
    if (it->output == OUTPUT_OF_MIXER)
        add_saved(shard, remat, TENSOR_CONTEXT, rows * it->inputs);
    if (it->is_routed && it->role == MATRIX_COLUMN_PARALLEL)
        shard->routed = rows * it->inputs / parts;
    shard->products += made;
    shard->kept += made * output_share(remat->kept, it->output);
    shard->offloaded += made * output_share(remat->offloaded, it->output);
}

/* Each chip of a split sequence needs every key and value, or the state that each other chip's part
 * of it leaves, and returns their gradients. */
static double context_elements(const struct training *training, const struct sharding *sharding,
                               const struct layer *layer)
{
    if (!layer || sharding->context == 1)
        return 0;
    const struct attention *it = &layer->attention;
    double tensor = sharding->degrees[PARALLEL_TENSOR];
    double each = it->key_width + (it->kv_sharing == KV_ONE_VECTOR ? 0 : it->value_width);
    double heads = it->kv_sharing == KV_EARLIER_LAYER ? 0 : ceil(it->kv_heads / tensor);
    double tokens = sharding->tokens * sharding->context;
    double states = floor(tokens / training->sequence) * sharding->context;
    return tokens * heads * each + states * layer_state(layer) / tensor;
}

/* Between matmuls, a tensor team splits its tokens, so nothing of the full width is kept twice. */
struct layer_shard layer_shard_of(const struct training *training, const struct sharding *sharding,
                                  int block)
{
    const struct transformer *model = &training->model;
    const struct remat *remat = &training->remat;
    const struct layer *layer = transformer_layer(model, block);
    double tokens = sharding->tokens;
    double tensor = sharding->degrees[PARALLEL_TENSOR];
    struct layer_shard shard = {block, layer, own_matrices(training, sharding, block), tokens,
                                .inputs = tokens * model->width / tensor};
    shard.residuals = shard.inputs * model->residual_streams;
    shard.gathered = context_elements(training, sharding, layer);
    add_saved(&shard, remat, TENSOR_INPUT, shard.residuals);
    /* And what the norms make of them. */
    shard.activations = shard.residuals + (layer ? layer_halves(layer) : 2) * shard.inputs;
    const struct matrices *list = &shard.matrices;
    for (const struct matrix *it = list->items; it < list->items + list->count; it++)
        add_matrix(&shard, remat, it,
                   it->is_routed && has_experts_over_tensor(sharding) ? 1 : tensor);
    /* Tokens are copied out to the experts, and back. */
    shard.activations += shard.products + 2 * shard.routed;
    /* The operands of matmuls are kept as they were quantized, and those are all the others. */
    double operands = shard.activations - shard.residuals - shard.products - shard.routed;
    if (!remat->recomputes)
        shard.kept =
            shard.activations - operands * (1 - operand_bytes(training) / ACTIVATION_BYTES);
    return shard;
}

double useful_flop(const struct training *training)
{
    const struct transformer *model = &training->model;
    double flop = transformer_training_flop(model, training->sequence);
    double dropped = training->capacity_factor > 0 ? 1 - training->capacity_factor : 0;
    for (size_t kind = 0; dropped > 0 && kind < model->kinds.count; kind++) {
        const struct matrices list = transformer_matrices(model, FIRST_LAYER_BLOCK + (int)kind);
        for (const struct matrix *it = list.items; it < list.items + list.count; it++)
            if (it->is_routed)
                flop -= dropped * model->kinds.items[kind].count * 3 * 2 * it->uses * it->inputs *
                        it->outputs;
    }
    return flop;
}
