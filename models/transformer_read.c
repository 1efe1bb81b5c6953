/* Reads a Hugging Face config.json. Families spell their keys differently, and leave out what their
 * own code supplies; families.json has that. Keys that do not bear on cost are passed over. */
#include "models/transformer.h"

#include "models/built_in.h"
#include "support/document.h"
#include "support/echo.h"
#include "support/memory.h"
#include "support/names.h"

#include <string.h>

enum { MAX_WIDTH = 1 << 24, MAX_COUNT = 1 << 16, MAX_SPELLINGS = 5 };

/* Those before REQUIRED_KEYS have no default. */
enum key {
    WIDTH,
    LAYERS,
    HEADS,
    VOCABULARY,
    REQUIRED_KEYS,
    TIES = REQUIRED_KEYS,
    KV_HEADS,
    MULTI_QUERY,
    HEAD_WIDTH,
    VALUE_WIDTH,
    QUERY_RANK,
    KV_RANK,
    OWN_KEY_WIDTH,
    SHARED_KEY_WIDTH,
    WINDOW,
    USES_WINDOW,
    CHUNK,
    GLOBAL_EVERY,
    LAYER_TYPES,
    GATED,
    ACTIVATION,
    MLP_WIDTH,
    DENSE_MLP_WIDTH,
    EXPERTS,
    ACTIVE_EXPERTS,
    EXPERT_WIDTH,
    SHARED_EXPERTS,
    SHARED_EXPERT_WIDTH,
    FIRST_DENSE,
    SPARSE_EVERY,
    ENCODES,
    FAMILY,
    KEYS,
};

static const char *const spellings[KEYS][MAX_SPELLINGS] = {
    [WIDTH] = {"hidden_size", "n_embd", "n_embed"},
    [LAYERS] = {"num_hidden_layers", "n_layer", "num_layers"},
    [HEADS] = {"num_attention_heads", "n_head", "num_heads"},
    [VOCABULARY] = {"vocab_size"},
    [TIES] = {"tie_word_embeddings"},
    [KV_HEADS] = {"num_key_value_heads", "num_kv_heads", "n_head_kv"},
    [MULTI_QUERY] = {"multi_query"},
    [HEAD_WIDTH] = {"head_dim"},
    [VALUE_WIDTH] = {"v_head_dim"},
    [QUERY_RANK] = {"q_lora_rank"},
    [KV_RANK] = {"kv_lora_rank"},
    [OWN_KEY_WIDTH] = {"qk_nope_head_dim"},
    [SHARED_KEY_WIDTH] = {"qk_rope_head_dim"},
    [WINDOW] = {"sliding_window"},
    [USES_WINDOW] = {"use_sliding_window"},
    [CHUNK] = {"attention_chunk_size"},
    [GLOBAL_EVERY] = {"sliding_window_pattern"},
    [LAYER_TYPES] = {"layer_types"},
    [GATED] = {"gated_mlp"},
    [ACTIVATION] = {"hidden_act", "activation_function"},
    [MLP_WIDTH] = {"intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"},
    [DENSE_MLP_WIDTH] = {"intermediate_size_mlp"},
    [EXPERTS] = {"num_local_experts", "num_experts", "n_routed_experts"},
    [ACTIVE_EXPERTS] = {"num_experts_per_tok", "experts_per_token", "top_k_experts"},
    [EXPERT_WIDTH] = {"moe_intermediate_size"},
    [SHARED_EXPERTS] = {"n_shared_experts", "num_shared_experts"},
    [SHARED_EXPERT_WIDTH] = {"shared_expert_intermediate_size"},
    [FIRST_DENSE] = {"first_k_dense_replace"},
    [SPARSE_EVERY] = {"interleave_moe_layer_step", "decoder_sparse_step"},
    [ENCODES] = {"is_encoder_decoder"},
    [FAMILY] = {"model_type"},
};

/* Where a key is looked for, in this order. */
enum { IN_TEXT_CONFIG, IN_CONFIG, IN_PRESET, IN_FAMILY, PLACES };

struct config {
    struct field places[PLACES];
};

/* An absent key is blamed on the user's object. */
static struct field find(const struct config *config, enum key key)
{
    for (int place = 0; place < PLACES; place++)
        for (const char *const *name = spellings[key]; config->places[place].json && *name; name++)
            if (field_key(&config->places[place], *name).json)
                return field_key(&config->places[place], *name);
    bool is_nested = config->places[IN_TEXT_CONFIG].json;
    return field_key(&config->places[is_nested ? IN_TEXT_CONFIG : IN_CONFIG], spellings[key][0]);
}

static bool read_int(const struct config *config, enum key key, int min, int max, int *out)
{
    struct field field = find(config, key);
    return (key >= REQUIRED_KEYS || field_require(field)) && field_int(field, min, max, out);
}

static bool read_heads(const struct config *config, struct transformer *model)
{
    bool multi_query = false;
    if (!read_int(config, HEADS, 1, MAX_COUNT, &model->heads) ||
        !field_bool(find(config, MULTI_QUERY), &multi_query))
        return false;
    model->kv_heads = multi_query ? 1 : model->heads;
    model->key_width = model->width / model->heads;
    int own_key_width = 0;
    if (!read_int(config, KV_HEADS, 1, model->heads, &model->kv_heads) ||
        !read_int(config, HEAD_WIDTH, 1, MAX_COUNT, &model->key_width) ||
        !read_int(config, QUERY_RANK, 0, MAX_WIDTH, &model->query_rank) ||
        !read_int(config, KV_RANK, 0, MAX_WIDTH, &model->kv_rank) ||
        !read_int(config, OWN_KEY_WIDTH, 1, MAX_COUNT, &own_key_width))
        return false;
    if (own_key_width > 0) {
        if (!read_int(config, SHARED_KEY_WIDTH, 0, MAX_COUNT, &model->shared_key_width))
            return false;
        model->key_width = own_key_width + model->shared_key_width;
    } else if (model->width % model->heads != 0 && !find(config, HEAD_WIDTH).json) {
        return field_fail(find(config, HEADS), "does not divide the width of %d; give head_dim",
                          model->width);
    }
    model->value_width = model->key_width;
    return read_int(config, VALUE_WIDTH, 1, MAX_COUNT, &model->value_width);
}

/* The list is taken as a pattern, so that it serves a model whose depth has been changed. */
static bool count_local_layers(struct field types, struct transformer *model)
{
    static const char *const kinds[] = {"full_attention", "sliding_attention", "chunked_attention",
                                        NULL};
    if (!field_array(types, MAX_COUNT))
        return false;
    size_t count = json_array_size(types.json);
    model->local_layers = 0;
    for (int layer = 0; count > 0 && layer < model->layers; layer++) {
        int kind = 0;
        if (!field_choice(field_item(&types, layer % count), kinds, "kind of layer", &kind))
            return false;
        model->local_layers += kind > 0 && model->window > 0;
    }
    return true;
}

static bool read_window(const struct config *config, struct transformer *model)
{
    bool uses_window = true;
    int global_every = 0;
    struct field types = find(config, LAYER_TYPES);
    model->window_is_fixed = find(config, CHUNK).json;
    if (!read_int(config, model->window_is_fixed ? CHUNK : WINDOW, 0, INT32_MAX, &model->window) ||
        !field_bool(find(config, USES_WINDOW), &uses_window))
        return false;
    if (types.json)
        return count_local_layers(types, model);
    if (!read_int(config, GLOBAL_EVERY, 1, MAX_COUNT, &global_every))
        return false;
    if (uses_window && model->window > 0)
        model->local_layers = model->layers - (global_every > 0 ? model->layers / global_every : 0);
    return true;
}

static bool read_mlp(const struct config *config, struct transformer *model)
{
    const char *activation = "silu";
    struct field width = find(config, MLP_WIDTH);
    if (!field_text(find(config, ACTIVATION), &activation))
        return false;
    model->is_gated = strcasestr(activation, "glu") || !strcasestr(activation, "elu");
    model->mlp_width = 4 * model->width;
    return field_bool(find(config, GATED), &model->is_gated) &&
           (!model->is_gated || field_require(width)) &&
           field_int(width, 1, MAX_WIDTH, &model->mlp_width);
}

static bool read_experts(const struct config *config, struct transformer *model)
{
    if (!read_int(config, EXPERTS, 0, MAX_COUNT, &model->experts))
        return false;
    struct field active = find(config, ACTIVE_EXPERTS);
    if (!find(config, EXPERTS).json && json_integer_value(active.json) > 0)
        return field_require(find(config, EXPERTS));
    if (model->experts <= 1) {
        model->experts = 0;
        return true;
    }
    int shared = 0;
    int first_dense = 0;
    int sparse_every = 1;
    model->expert_width = model->mlp_width;
    if (!field_require(active) || !field_int(active, 1, model->experts, &model->active_experts) ||
        !read_int(config, EXPERT_WIDTH, 1, MAX_WIDTH, &model->expert_width) ||
        !read_int(config, DENSE_MLP_WIDTH, 1, MAX_WIDTH, &model->mlp_width) ||
        !read_int(config, SHARED_EXPERTS, 0, 16, &shared) ||
        !read_int(config, FIRST_DENSE, 0, MAX_COUNT, &first_dense) ||
        !read_int(config, SPARSE_EVERY, 1, MAX_COUNT, &sparse_every))
        return false;
    if (first_dense < model->layers)
        model->sparse_layers = (model->layers - first_dense) / sparse_every;
    model->shared_expert_width = shared * model->expert_width;
    return read_int(config, SHARED_EXPERT_WIDTH, 0, MAX_WIDTH, &model->shared_expert_width);
}

static bool read_shape(const struct config *config, struct transformer *model)
{
    struct field encodes = find(config, ENCODES);
    if (json_is_true(encodes.json))
        return field_fail(encodes, "only models without an encoder can be simulated");
    return read_int(config, WIDTH, 1, MAX_WIDTH, &model->width) &&
           read_int(config, LAYERS, 1, MAX_COUNT, &model->layers) &&
           read_int(config, VOCABULARY, 1, MAX_WIDTH, &model->vocabulary) &&
           field_bool(find(config, TIES), &model->ties_embeddings) && read_heads(config, model) &&
           read_window(config, model) && read_mlp(config, model) && read_experts(config, model);
}

const char *const *transformer_names(void)
{
    return built_in_transformer_names;
}

bool transformer_is_file(const char *text)
{
    return find_name(built_in_transformer_names, text) < 0 &&
           (strchr(text, '/') || strcasestr(text, ".json"));
}

static json_t *parse(const char *text)
{
    return checked(json_loads(text, 0, NULL));
}

static bool open_preset(struct field name, struct config *config, struct transformer *model)
{
    int index = -1;
    if (!field_choice(name, built_in_transformer_names, "model", &index))
        return false;
    if (index < 0)
        return true;
    model->name = show_format("%s", built_in_transformer_names[index]);
    config->places[IN_PRESET] = name;
    config->places[IN_PRESET].json = parse(built_in_transformer_texts[index]);
    return true;
}

bool transformer_read(struct field model, struct transformer *out)
{
    *out = (struct transformer){0};
    bool is_name = json_is_string(model.json);
    if (!field_require(model))
        return false;
    if (!is_name && !json_is_object(model.json))
        return field_mistyped(model, "a preset's name, the path of a config.json, or its keys");
    struct config config = {{[IN_CONFIG] = model}};
    config.places[IN_TEXT_CONFIG] = field_key(&model, "text_config");
    if (!open_preset(is_name ? model : field_key(&model, "base"), &config, out))
        return false;

    const char *family = "custom";
    json_t *families = parse(built_in_families);
    bool read = field_text(find(&config, FAMILY), &family);
    config.places[IN_FAMILY] = model;
    config.places[IN_FAMILY].json = json_object_get(families, family);
    if (!is_name)
        copy_printable(out->name.text, sizeof out->name.text, family);
    read = read && read_shape(&config, out);
    json_decref(families);
    json_decref(config.places[IN_PRESET].json);
    return read;
}

bool transformer_stands_alone(json_t *config)
{
    const struct config own = {{[IN_CONFIG] = field_root(config, NULL, NULL)}};
    bool has_all = true;
    for (enum key key = 0; key < REQUIRED_KEYS; key++)
        has_all = has_all && find(&own, key).json;
    return has_all || field_spelling(config, "base") || field_spelling(config, "text_config");
}

const char *transformer_key_meant(json_t *config, const char *key)
{
    const struct config own = {{[IN_CONFIG] = field_root(config, NULL, NULL)}};
    const char *lacking[KEYS + 1] = {0};
    size_t count = 0;
    for (enum key known = 0; known < KEYS; known++) {
        if (find_name(spellings[known], key) >= 0)
            return NULL;
        if (!find(&own, known).json)
            lacking[count++] = spellings[known][0];
    }
    return nearest_name(lacking, key);
}
