#include "models/transformer.h"

#include <math.h>

/* How many such blocks the model has. */
static int count_blocks(const struct transformer *model, enum block block)
{
    if (block == BLOCK_DENSE)
        return model->layers - model->sparse_layers;
    return block == BLOCK_SPARSE ? model->sparse_layers : 1;
}

static struct matrix *add(struct matrices *list, double inputs, double outputs,
                          enum matrix_role role)
{
    list->items[list->count] = (struct matrix){inputs, outputs, role, .copies = 1, .uses = 1};
    return &list->items[list->count++];
}

static void add_attention(struct matrices *list, const struct transformer *model)
{
    double heads = model->heads;
    if (model->query_rank > 0)
        add(list, model->width, model->query_rank, MATRIX_COLUMN_PARALLEL);
    add(list, model->query_rank > 0 ? model->query_rank : model->width, heads * model->key_width,
        MATRIX_COLUMN_PARALLEL);
    double key_and_value = model->key_width - model->shared_key_width + model->value_width;
    if (model->kv_rank > 0)
        add(list, model->width, model->kv_rank + model->shared_key_width, MATRIX_COLUMN_PARALLEL);
    add(list, model->kv_rank > 0 ? model->kv_rank : model->width, model->kv_heads * key_and_value,
        MATRIX_COLUMN_PARALLEL)
        ->max_parts = model->kv_heads;
    add(list, heads * model->value_width, model->width, MATRIX_ROW_PARALLEL);
}

static void add_mlp(struct matrices *list, const struct transformer *model, double width)
{
    add(list, model->width, model->is_gated ? 2 * width : width, MATRIX_COLUMN_PARALLEL);
    add(list, width, model->width, MATRIX_ROW_PARALLEL_LAST);
}

static void add_experts(struct matrices *list, const struct transformer *model)
{
    add(list, model->width, model->experts, MATRIX_COLUMN_PARALLEL);
    if (model->shared_expert_width > 0)
        add_mlp(list, model, model->shared_expert_width);
    int first = list->count;
    add_mlp(list, model, model->expert_width);
    for (int i = first; i < list->count; i++) {
        list->items[i].copies = model->experts;
        list->items[i].uses = model->active_experts;
        list->items[i].is_routed = true;
    }
}

struct matrices transformer_matrices(const struct transformer *model, enum block block)
{
    struct matrices list = {0};
    if (block == BLOCK_EMBEDDING) {
        add(&list, model->vocabulary, model->width, MATRIX_ROW_PARALLEL)->uses = 0; /* a look-up */
    } else if (block == BLOCK_HEAD) {
        add(&list, model->width, model->vocabulary, MATRIX_COLUMN_PARALLEL);
    } else {
        add_attention(&list, model);
        if (block == BLOCK_SPARSE)
            add_experts(&list, model);
        else
            add_mlp(&list, model, model->mlp_width);
    }
    return list;
}

enum tally { STORED, USED };

static double count_weights(const struct transformer *model, enum tally tally)
{
    double total = 0;
    for (enum block block = 0; block < BLOCKS; block++) {
        struct matrices list = transformer_matrices(model, block);
        for (const struct matrix *it = list.items; it < list.items + list.count; it++)
            total += count_blocks(model, block) * it->inputs * it->outputs *
                     (tally == STORED ? it->copies : it->uses);
    }
    return total;
}

/* Two in each layer, and one at the end. */
static double norm_weights(const struct transformer *model)
{
    return (2.0 * model->layers + 1) * model->width;
}

static double table_weights(const struct transformer *model)
{
    return (double)model->vocabulary * model->width;
}

double transformer_parameters(const struct transformer *model)
{
    return count_weights(model, STORED) + norm_weights(model) -
           (model->ties_embeddings ? table_weights(model) : 0);
}

double transformer_active_parameters(const struct transformer *model)
{
    return count_weights(model, USED) + norm_weights(model) +
           (model->ties_embeddings ? 0 : table_weights(model));
}

double transformer_attention_flop(const struct transformer *model, int sequence, double tile)
{
    double window = fmin(model->window, sequence);
    double seen_globally = (sequence + fmin(tile, sequence)) / 2;
    double seen_locally =
        (window + tile) * (model->window_is_fixed ? 0.5 : 1 - window / sequence / 2);
    double local_share = (double)model->local_layers / model->layers;
    double seen =
        local_share * fmin(seen_locally, seen_globally) + (1 - local_share) * seen_globally;
    return 2 * seen * model->heads * (model->key_width + model->value_width);
}

double transformer_training_flop(const struct transformer *model, int sequence)
{
    return 3 * (2 * count_weights(model, USED) +
                model->layers * transformer_attention_flop(model, sequence, 0));
}
