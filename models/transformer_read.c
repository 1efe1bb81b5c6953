/* A transformer's shape, from the keys of its config. */
#include "models/config.h"

#include <string.h>

static bool read_key(const struct config *config, enum key key, void *out)
{
    struct field field = config_find(config, key);
    return (key >= REQUIRED_KEYS || field_require(field)) && key_read(field, config_key(key), out);
}

static bool read_heads(const struct config *config, struct transformer *model)
{
    bool multi_query = false;
    if (!read_key(config, HEADS, &model->heads) || !read_key(config, MULTI_QUERY, &multi_query))
        return false;
    model->kv_heads = model->heads;
    model->key_width = model->width / model->heads;
    int own_key_width = 0;
    if (!field_int(config_find(config, KV_HEADS), 1, model->heads, &model->kv_heads) ||
        !read_key(config, HEAD_WIDTH, &model->key_width) ||
        !read_key(config, QUERY_RANK, &model->query_rank) ||
        !read_key(config, KV_RANK, &model->kv_rank) ||
        !read_key(config, OWN_KEY_WIDTH, &own_key_width))
        return false;
    if (multi_query && !json_is_true(config_find(config, GROUPS_QUERIES).json))
        model->kv_heads = 1;
    if (own_key_width > 0) {
        if (!read_key(config, SHARED_KEY_WIDTH, &model->shared_key_width))
            return false;
        model->key_width = own_key_width + model->shared_key_width;
    } else if (model->width % model->heads != 0 && !config_find(config, HEAD_WIDTH).json) {
        return field_fail(config_find(config, HEADS),
                          "does not divide the width of %d; give head_dim", model->width);
    }
    model->value_width = model->key_width;
    return read_key(config, VALUE_WIDTH, &model->value_width);
}

/* The list is taken as a pattern, so that it serves a model whose depth has been changed. */
static bool count_local_layers(struct field types, struct transformer *model)
{
    const struct key_spec *key = config_key(LAYER_TYPES);
    if (!field_array(types, (size_t)key->max))
        return false;
    size_t count = json_array_size(types.json);
    model->local_layers = 0;
    for (int layer = 0; count > 0 && layer < model->layers; layer++) {
        int kind = 0;
        if (!key_read(field_item(&types, layer % count), key->like, &kind))
            return false;
        model->local_layers += kind > 0 && model->window > 0;
    }
    return true;
}

static bool read_window(const struct config *config, struct transformer *model)
{
    bool uses_window = true;
    int global_every = 0;
    struct field types = config_find(config, LAYER_TYPES);
    model->window_is_fixed = config_find(config, CHUNK).json;
    if (!read_key(config, model->window_is_fixed ? CHUNK : WINDOW, &model->window) ||
        !read_key(config, USES_WINDOW, &uses_window))
        return false;
    if (types.json)
        return count_local_layers(types, model);
    if (!read_key(config, GLOBAL_EVERY, &global_every))
        return false;
    if (uses_window && model->window > 0)
        model->local_layers = model->layers - (global_every > 0 ? model->layers / global_every : 0);
    return true;
}

static bool read_mlp(const struct config *config, struct transformer *model)
{
    const char *activation = "silu";
    struct field width = config_find(config, MLP_WIDTH);
    if (!read_key(config, ACTIVATION, &activation))
        return false;
    model->is_gated = strcasestr(activation, "glu") || !strcasestr(activation, "elu");
    model->mlp_width = 4 * model->width;
    return read_key(config, GATED, &model->is_gated) &&
           (!model->is_gated || field_require(width)) &&
           read_key(config, MLP_WIDTH, &model->mlp_width);
}

static bool read_experts(const struct config *config, struct transformer *model)
{
    if (!read_key(config, EXPERTS, &model->experts))
        return false;
    struct field active = config_find(config, ACTIVE_EXPERTS);
    if (!config_find(config, EXPERTS).json && json_integer_value(active.json) > 0)
        return field_require(config_find(config, EXPERTS));
    if (model->experts <= 1) {
        model->experts = 0;
        return true;
    }
    int shared = 0;
    int first_dense = 0;
    int sparse_every = 1;
    model->expert_width = model->mlp_width;
    if (!field_require(active) || !field_int(active, 1, model->experts, &model->active_experts) ||
        !read_key(config, EXPERT_WIDTH, &model->expert_width) ||
        !read_key(config, DENSE_MLP_WIDTH, &model->mlp_width) ||
        !read_key(config, SHARED_EXPERTS, &shared) ||
        !read_key(config, FIRST_DENSE, &first_dense) ||
        !read_key(config, SPARSE_EVERY, &sparse_every))
        return false;
    if (first_dense < model->layers)
        model->sparse_layers = (model->layers - first_dense) / sparse_every;
    model->shared_expert_width = shared * model->expert_width;
    return read_key(config, SHARED_EXPERT_WIDTH, &model->shared_expert_width);
}

static bool read_shape(const struct config *config, struct transformer *model)
{
    struct field encodes = config_find(config, ENCODES);
    if (json_is_true(encodes.json))
        return field_fail(config_find(config, FAMILY),
                          "only models without an encoder can be simulated");
    return read_key(config, WIDTH, &model->width) && read_key(config, LAYERS, &model->layers) &&
           read_key(config, VOCABULARY, &model->vocabulary) &&
           read_key(config, TIES, &model->ties_embeddings) && read_heads(config, model) &&
           read_window(config, model) && read_mlp(config, model) && read_experts(config, model);
}

bool transformer_read(struct field own, struct field base, struct warning_sink warnings,
                      struct transformer *out)
{
    struct config config;
    bool read = config_open(own, base, &config);
    *out = (struct transformer){.name = config.name};
    read = read && read_shape(&config, out) && config_check_keys(&config, out, warnings);
    config_close(&config);
    return read;
}
