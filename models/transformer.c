#include "models/transformer.h"

#include <stdlib.h>
#include <string.h>

void transformer_release(struct transformer *model)
{
    free(model->kind_of);
    free(model->kinds.items);
}

struct transformer transformer_clone(const struct transformer *model)
{
    struct transformer clone = *model;
    clone.kind_of = duplicate(model->kind_of, (size_t)model->layers, sizeof *model->kind_of);
    memset(&clone.kinds, 0, sizeof clone.kinds);
    for (size_t i = 0; i < model->kinds.count; i++)
        APPEND(clone.kinds, model->kinds.items[i]);
    return clone;
}

static struct matrices embedding_matrices(const struct transformer *model)
{
    struct matrices list = {0};
    struct matrix *table =
        matrices_add(&list, model->vocabulary, model->embedding_width, MATRIX_ROW_PARALLEL);
    table->uses = 0;
    table->is_tied = model->ties_embeddings;
    if (model->embedding_width != model->width)
        matrices_add(&list, model->embedding_width, model->width, MATRIX_ROW_PARALLEL);
    if (model->learned_positions > 0)
        matrices_add(&list, model->learned_positions, model->width, MATRIX_ROW_PARALLEL)->uses = 0;
    return list;
}

struct matrices transformer_matrices(const struct transformer *model, int block)
{
    if (block == BLOCK_EMBEDDING)
        return embedding_matrices(model);
    if (block != BLOCK_HEAD)
        return layer_matrices(transformer_layer(model, block));
    struct matrices list = {0};
    if (model->embedding_width != model->width)
        matrices_add(&list, model->width, model->embedding_width, MATRIX_COLUMN_PARALLEL);
    matrices_add(&list, model->embedding_width, model->vocabulary, MATRIX_COLUMN_PARALLEL);
    return list;
}

bool transformer_has_experts(const struct transformer *model)
{
    for (size_t i = 0; i < model->kinds.count; i++)
        if (model->kinds.items[i].layer.mlp.experts > 0)
            return true;
    return false;
}

/* Of the embedding and the head. */
static double end_weights(const struct transformer *model, enum weights which)
{
    const struct matrices embedding = transformer_matrices(model, BLOCK_EMBEDDING);
    const struct matrices head = transformer_matrices(model, BLOCK_HEAD);
    return matrices_weights(&embedding, which) + matrices_weights(&head, which);
}

/* As models' makers do, this counts the embedding as active, and one norm at the end. */
static double count_parameters(const struct transformer *model, enum weights which)
{
    double total = end_weights(model, WEIGHTS_STORED) + model->width;
    total -= model->ties_embeddings ? (double)model->vocabulary * model->embedding_width : 0;
    for (size_t i = 0; i < model->kinds.count; i++)
        total +=
            model->kinds.items[i].count * layer_parameters(&model->kinds.items[i].layer, which);
    return total;
}

bool transformer_is_recurrent_or_sparse(const struct transformer *model)
{
    for (size_t i = 0; i < model->kinds.count; i++) {
        const struct layer *layer = &model->kinds.items[i].layer;
        const struct attention *it = &layer->attention;
        if ((layer->mixer != MIXER_ATTENTION && layer->mixer != MIXER_NONE) || it->selected > 0 ||
            it->compression > 0 || it->stride > 0)
            return true;
    }
    return false;
}

double transformer_parameters(const struct transformer *model)
{
    return count_parameters(model, WEIGHTS_STORED);
}

double transformer_active_parameters(const struct transformer *model)
{
    return count_parameters(model, WEIGHTS_USED);
}

double transformer_training_flop(const struct transformer *model, int sequence)
{
    double total = 3 * 2 * end_weights(model, WEIGHTS_USED);
    for (size_t i = 0; i < model->kinds.count; i++)
        total += model->kinds.items[i].count *
                 layer_training_flop(&model->kinds.items[i].layer, sequence);
    return total;
}

double transformer_cache_bytes(const struct transformer *model, int sequence, double kv_bytes)
{
    double total = 0;
    for (size_t i = 0; i < model->kinds.count; i++)
        total += model->kinds.items[i].count *
                 layer_cache_bytes(&model->kinds.items[i].layer, sequence, kv_bytes);
    return total;
}
