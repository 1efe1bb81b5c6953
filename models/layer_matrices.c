/* A layer's weights. */
#include "models/layer.h"

struct matrix *matrices_add(struct matrices *list, double inputs, double outputs,
                            enum matrix_role role)
{
    list->items[list->count] = (struct matrix){inputs, outputs, role, .copies = 1, .uses = 1};
    return &list->items[list->count++];
}

double matrices_weights(const struct matrices *list, enum weights which)
{
    double total = 0;
    for (const struct matrix *it = list->items; it < list->items + list->count; it++)
        total += it->inputs * it->outputs * (which == WEIGHTS_STORED ? it->copies : it->uses);
    return total;
}

static struct matrix *project(struct matrices *list, double inputs, double outputs)
{
    return matrices_add(list, inputs, outputs, MATRIX_COLUMN_PARALLEL);
}

/* Through a narrower vector, unless `rank` is 0. */
static void project_by_rank(struct matrices *list, double inputs, double rank, double outputs)
{
    if (rank > 0)
        project(list, inputs, rank);
    project(list, rank > 0 ? rank : inputs, outputs);
}

static void add_keys_and_values(struct matrices *list, const struct attention *it, double width)
{
    if (it->kv_sharing == KV_EARLIER_LAYER)
        return;
    double each = it->key_width - it->shared_key_width;
    each += it->kv_sharing == KV_SEPARATE ? it->value_width : 0;
    if (it->kv_rank > 0)
        project(list, width, it->kv_rank + it->shared_key_width)->output = OUTPUT_KEYS_AND_VALUES;
    struct matrix *both = project(list, it->kv_rank > 0 ? it->kv_rank : width, it->kv_heads * each);
    both->max_parts = it->kv_heads;
    both->output = OUTPUT_KEYS_AND_VALUES;
}

/* A compressor makes a vector and its gate. Where an indexer selects among the summaries, these
 * overlap, and each token goes into two. */
static void add_selection(struct matrices *list, const struct attention *it, double width)
{
    double vectors = it->compression == 0 ? 1 : 2 * (1 + (it->selected > 0));
    if (it->compression > 0)
        project(list, width, vectors * it->kv_heads * it->key_width)->max_parts = it->kv_heads;
    if (it->index_heads == 0)
        return;
    project(list, it->query_rank > 0 ? it->query_rank : width,
            (double)it->index_heads * it->index_width);
    project(list, width, vectors * it->index_width + it->index_heads)->max_parts = 1;
}

static void add_attention(struct matrices *list, const struct attention *it, double width)
{
    int first = list->count;
    double values = (double)it->heads * it->value_width;
    project_by_rank(list, width, it->query_rank, (double)it->heads * it->key_width);
    add_keys_and_values(list, it, width);
    for (int i = first; i < list->count; i++)
        list->items[i].has_bias = it->has_bias;
    add_selection(list, it, width);
    if (it->has_gate)
        project(list, width, values);
    if (it->output_rank > 0) { /* a block for each group, which sees only its own heads */
        project(list, values / it->output_groups, (double)it->output_groups * it->output_rank);
        values = (double)it->output_groups * it->output_rank;
    }
    matrices_add(list, values, width, MATRIX_ROW_PARALLEL)->has_bias = it->has_bias;
}

/* Each channel has a filter of its own, so this is a matrix with a row for each token it spans. */
static void convolve(struct matrices *list, const struct recurrence *it, double channels)
{
    if (it->conv_width > 0)
        project(list, it->conv_width, channels);
}

static void add_recurrence(struct matrices *list, const struct layer *layer)
{
    const struct recurrence *it = &layer->recurrence;
    double width = layer->width;
    double keys_and_queries = 2.0 * it->key_heads * it->key_width;
    if (layer->mixer == MIXER_CONVOLUTION) {
        project(list, width, 3.0 * it->width); /* between two gates */
        convolve(list, it, it->width);
    } else if (layer->mixer == MIXER_MAMBA) {
        project(list, width, 2.0 * it->width);
        convolve(list, it, it->width);
        matrices_add(list, it->width, it->gate_rank + keys_and_queries, MATRIX_ROW_PARALLEL);
        project(list, it->gate_rank, it->width);
        project(list, it->key_width, it->width)->uses = 0; /* the state's rates of decay */
    } else {
        /* Mamba-2 also makes a decay for each head, and a delta rule a strength too. */
        int scalars = (layer->mixer != MIXER_LINEAR_ATTENTION) +
                      (layer->mixer == MIXER_DELTA_NET && it->gate_rank == 0);
        project(list, width, keys_and_queries + it->width + scalars * it->heads);
        convolve(list, it, keys_and_queries + it->width);
        project_by_rank(list, width, it->gate_rank, it->width);
        if (it->gate_rank > 0) /* a decay for each channel instead */
            project_by_rank(list, width, it->gate_rank, (double)it->heads * it->key_width);
    }
    matrices_add(list, it->width, width, MATRIX_ROW_PARALLEL);
}

static void add_mlp(struct matrices *list, const struct mlp *mlp, double outer, double inner)
{
    project(list, outer, mlp->is_gated ? 2 * inner : inner)->has_bias = mlp->has_bias;
    matrices_add(list, inner, outer, MATRIX_ROW_PARALLEL_LAST)->has_bias = mlp->has_bias;
}

static void add_mlps(struct matrices *list, const struct mlp *mlp, double width)
{
    if (mlp->experts > 0)
        project(list, width, mlp->experts);
    if (mlp->width > 0)
        add_mlp(list, mlp, width, mlp->width);
    if (mlp->experts == 0)
        return;
    if (mlp->routed_width != width) {
        project(list, width, mlp->routed_width);
        matrices_add(list, mlp->routed_width, width, MATRIX_ROW_PARALLEL_LAST);
    }
    int first = list->count;
    add_mlp(list, mlp, mlp->routed_width, mlp->expert_width);
    for (int i = first; i < list->count; i++) {
        list->items[i].copies = mlp->experts;
        list->items[i].uses = mlp->active_experts;
        list->items[i].is_routed = true;
    }
}

/* A row of its table is added to a projection of the token's embedding, gated, and widened. */
static void add_own_embedding(struct matrices *list, const struct layer *layer)
{
    matrices_add(list, layer->input_vocabulary, layer->input_width, MATRIX_ROW_PARALLEL)->uses = 0;
    project(list, layer->width, 2.0 * layer->input_width);
    matrices_add(list, layer->input_width, layer->width, MATRIX_ROW_PARALLEL);
}

struct matrices layer_matrices(const struct layer *layer)
{
    struct matrices list = {0};
    if (layer->attention.heads > 0)
        add_attention(&list, &layer->attention, layer->width);
    if (layer->recurrence.width > 0)
        add_recurrence(&list, layer);
    if (list.count > 0 && layer_halves(layer) == 1)
        list.items[list.count - 1].role = MATRIX_ROW_PARALLEL_LAST;
    int first_of_mlp = list.count;
    add_mlps(&list, &layer->mlp, layer->width);
    if (layer->input_width > 0)
        add_own_embedding(&list, layer);
    if (layer->other_weights > 0)
        project(&list, layer->width, (double)layer->other_weights / layer->width);
    for (int i = 0; i < list.count; i++) {
        struct matrix *it = &list.items[i];
        if (it->role != MATRIX_COLUMN_PARALLEL)
            it->output = i < first_of_mlp ? OUTPUT_OF_MIXER : OUTPUT_OF_MLP;
        else if (i >= first_of_mlp)
            it->output = OUTPUT_INSIDE_MLP;
    }
    return list;
}

double layer_parameters(const struct layer *layer, enum weights which)
{
    const struct matrices list = layer_matrices(layer);
    double total = matrices_weights(&list, which) + (double)layer_halves(layer) * layer->width;
    for (const struct matrix *it = list.items; it < list.items + list.count; it++)
        total += it->has_bias * it->outputs * (which == WEIGHTS_STORED ? it->copies : it->uses);
    return total;
}
