#include "models/config.h"

#include "models/built_in.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <string.h>

enum { MAX_WIDTH = 1 << 24, MAX_COUNT = 1 << 16 };

// clang-format off
#define ROW(index, name, text, ...) [index] = {name, text, .type = __VA_ARGS__}
#define WHOLE(least, most) KEY_INT, .min = (least), .max = (most)
#define OR(...) .aliases = NAMES(__VA_ARGS__)

static const struct key_spec layer_type_key = {.type = KEY_CHOICE, .what = "kind of layer",
    .names = NAMES("full_attention", "sliding_attention", "chunked_attention")};

static const struct key_spec keys[KEYS] = {
    ROW(WIDTH, "hidden_size", "The model's width. Required.", WHOLE(1, MAX_WIDTH),
     OR("n_embd", "n_embed", "d_model")),
    ROW(LAYERS, "num_hidden_layers", "How many layers. Required.", WHOLE(1, MAX_COUNT),
     OR("n_layer", "num_layers", "n_layers")),
    ROW(HEADS, "num_attention_heads", "How many query heads. Required.", WHOLE(1, MAX_COUNT),
     OR("n_head", "num_heads", "n_heads")),
    ROW(VOCABULARY, "vocab_size", "Tokens in the vocabulary. Required.", WHOLE(1, MAX_WIDTH)),
    ROW(TIES, "tie_word_embeddings", "Whether the input and output embeddings are one.", KEY_FLAG),
    ROW(KV_HEADS, "num_key_value_heads",
     "How many key and value heads. Default: one for each query head.", WHOLE(1, MAX_COUNT),
     OR("num_kv_heads", "n_head_kv")),
    ROW(MULTI_QUERY, "multi_query", "Whether all heads share one key and value.", KEY_FLAG),
    ROW(GROUPS_QUERIES, "new_decoder_architecture",
     "In Falcon models: heads share keys and values in groups, whatever multi_query says.",
     KEY_FLAG),
    ROW(HEAD_WIDTH, "head_dim", "A head's width. Default: the model's width over its heads.",
     WHOLE(1, MAX_COUNT)),
    ROW(VALUE_WIDTH, "v_head_dim", "The width of a head's values.", WHOLE(1, MAX_COUNT)),
    ROW(QUERY_RANK, "q_lora_rank", "Latent attention: the rank of the queries.",
     WHOLE(0, MAX_WIDTH)),
    ROW(KV_RANK, "kv_lora_rank", "Latent attention: the rank of the keys and values.",
     WHOLE(0, MAX_WIDTH)),
    ROW(OWN_KEY_WIDTH, "qk_nope_head_dim",
     "Latent attention: the part of a key that is the head's own.", WHOLE(1, MAX_COUNT)),
    ROW(SHARED_KEY_WIDTH, "qk_rope_head_dim",
     "Latent attention: the part of a key that heads share.", WHOLE(0, MAX_COUNT)),
    ROW(WINDOW, "sliding_window", "The tokens that a local layer attends to.", WHOLE(0, INT32_MAX)),
    ROW(USES_WINDOW, "use_sliding_window", "Whether sliding_window applies.", KEY_FLAG),
    ROW(CHUNK, "attention_chunk_size", "Local layers attend within chunks of so many tokens.",
     WHOLE(0, INT32_MAX)),
    ROW(GLOBAL_EVERY, "sliding_window_pattern", "Every so many layers, one attends to all tokens.",
     WHOLE(1, MAX_COUNT)),
    ROW(LAYER_TYPES, "layer_types", "Each layer's kind of attention; a short list repeats.",
     KEY_LIST, .like = &layer_type_key, .max = MAX_COUNT),
    ROW(GATED, "gated_mlp",
     "Whether the MLP has a gate. Default: by model_type, and then hidden_act.", KEY_FLAG),
    ROW(ACTIVATION, "hidden_act", "The MLP's activation function.", KEY_TEXT,
     OR("activation_function")),
    ROW(MLP_WIDTH, "intermediate_size", "The MLP's width. Required if it is gated.",
     WHOLE(1, MAX_WIDTH), OR("n_inner", "ffn_dim", "ffn_hidden_size")),
    ROW(DENSE_MLP_WIDTH, "intermediate_size_mlp", "The MLP's width in layers without experts.",
     WHOLE(1, MAX_WIDTH)),
    ROW(EXPERTS, "num_local_experts", "How many routed experts a layer has.", WHOLE(0, MAX_COUNT),
     OR("num_experts", "n_routed_experts", "moe_num_experts")),
    ROW(ACTIVE_EXPERTS, "num_experts_per_tok", "How many of them a token uses.",
     WHOLE(0, MAX_COUNT), OR("experts_per_token", "top_k_experts", "moe_k")),
    ROW(EXPERT_WIDTH, "moe_intermediate_size", "An expert's width. Default: the MLP's.",
     WHOLE(1, MAX_WIDTH)),
    ROW(SHARED_EXPERTS, "n_shared_experts", "Experts that every token uses.", WHOLE(0, 16),
     OR("num_shared_experts", "moe_num_shared_experts")),
    ROW(SHARED_EXPERT_WIDTH, "shared_expert_intermediate_size",
     "The width of the shared experts together.", WHOLE(0, MAX_WIDTH)),
    ROW(FIRST_DENSE, "first_k_dense_replace", "So many first layers have no experts.",
     WHOLE(0, MAX_COUNT)),
    ROW(SPARSE_EVERY, "interleave_moe_layer_step", "Every so many layers, one has experts.",
     WHOLE(1, MAX_COUNT), OR("decoder_sparse_step")),
    ROW(ENCODES, "is_encoder_decoder", "Models with an encoder cannot be simulated.",
     KEY_OWN, .schema = SCHEMA({"not": {"const": true}})),
    ROW(FAMILY, "model_type", "The family, which decides what missing keys mean.", KEY_TEXT),
};
// clang-format on

const struct key_spec *config_key(size_t key)
{
    return key < KEYS ? &keys[key] : NULL;
}

// clang-format off
/* A pasted config.json has other keys, which are passed over. */
static const struct key_table transformer_keys = {"transformer", KEY_ROWS(
    {"base", "A model that supplies every key left out: a preset, a path or an object.", KEY_LIKE,
     .like = &language_model_key},
    {"text_config", "The language model's keys, in a config.json that nests them.",
     .type = KEY_OWN},
    {.type = KEY_GROUP, .key_at = config_key}),
    .schema = SCHEMA({"additionalProperties": true})};

static const struct key_spec preset_key = {"preset", .type = KEY_CHOICE, .what = "model",
    .names = built_in_transformer_names};

const struct key_spec language_model_key = {"language_model", .type = KEY_LIKE, .like = &preset_key,
    .table = &transformer_keys,
    .also = SCHEMA([{"type": "string", "pattern": "/|\\.json"}, "@transformer"])};
// clang-format on

bool transformer_is_file(const char *text)
{
    return find_name(built_in_transformer_names, text) < 0 &&
           (strchr(text, '/') || strcasestr(text, ".json"));
}

struct field config_find(const struct config *config, enum key key)
{
    for (const struct field *place = config->places; place < config->places + PLACES; place++) {
        struct field field = field_key(place, keys[key].name);
        for (const char *const *alias = keys[key].aliases; !field.json && alias && *alias; alias++)
            field = field_key(place, *alias);
        if (field.json)
            return field;
    }
    int place = 0;
    while (place < IN_BASE && !config->places[place].json)
        place++;
    return field_key(&config->places[place], keys[key].name);
}

bool transformer_is_complete(json_t *config)
{
    const struct config own = {.places[IN_OWN] = field_root(config, NULL, NULL)};
    bool has_all = true;
    for (enum key key = 0; key < REQUIRED_KEYS; key++)
        has_all = has_all && config_find(&own, key).json;
    json_t *text = json_object_get(config, "text_config");
    return has_all || field_spelling(config, "base") ||
           (text && json_object_get(config, "model_type"));
}

bool config_open(struct field own, struct field base, struct config *out)
{
    *out = (struct config){.places = {[IN_OWN] = own, [IN_BASE] = base},
                           .families = checked(json_loads(built_in_families, 0, NULL))};
    int preset = -1;
    if (base.json && !json_is_object(base.json)) {
        if (!key_read(base, &preset_key, &preset))
            return false;
        out->preset = checked(json_loads(built_in_transformer_texts[preset], 0, NULL));
        out->places[IN_BASE].json = out->preset;
    }
    out->places[IN_OWN_TEXT] = field_key(&out->places[IN_OWN], "text_config");
    out->places[IN_BASE_TEXT] = field_key(&out->places[IN_BASE], "text_config");
    const char *family = "custom";
    if (!field_text(config_find(out, FAMILY), &family))
        return false;
    out->places[IN_FAMILY] = own.json ? own : base;
    out->places[IN_FAMILY].json = json_object_get(out->families, family);
    bool is_preset = preset >= 0 && !own.json;
    copy_printable(out->name.text, sizeof out->name.text,
                   is_preset ? built_in_transformer_names[preset] : family);
    return true;
}

void config_close(struct config *config)
{
    json_decref(config->families);
    json_decref(config->preset);
}

/* KEYS for one that is not read. */
static enum key key_spelt(const char *name)
{
    enum key key = 0;
    while (key < KEYS && !same_name(keys[key].name, name) &&
           (!keys[key].aliases || find_name(keys[key].aliases, name) < 0))
        key++;
    return key;
}

static bool has_any(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

static bool check_unread(struct field field, const struct transformer *model)
{
    static const char *const of_other_layers[] = {
        "mamba", "ssm_", "hybrid_", "linear_key", "block_types", "attn_layer_", NULL};
    static const char *const of_experts[] = {"experts", "moe_", "ffn_config", NULL};
    bool is_set = field.json && !json_is_false(field.json) &&
                  (!json_is_integer(field.json) || json_integer_value(field.json) > 1);
    if (is_set && has_any(field.key, of_other_layers))
        return field_fail(field, "marks layers other than attention, which cannot be simulated");
    if (is_set && model->experts == 0 && has_any(field.key, of_experts))
        return field_fail(
            field, "marks a mixture of experts; give num_local_experts and num_experts_per_tok");
    return true;
}

/* A whole config has many keys that we do not read, but a change to a base should have none. */
static void warn_of_own(const struct config *config, struct field field,
                        struct warning_sink warnings)
{
    enum key key = key_spelt(field.key);
    const char *lacking[KEYS + 1] = {0};
    for (size_t known = 0, count = 0; key == KEYS && known < KEYS; known++)
        if (!field_spelling(field.parent->json, keys[known].name))
            lacking[count++] = keys[known].name;
    const char *meant = nearest_name(lacking, field.key);
    bool is_ours = same_name(field.key, "note") || keys_find(&transformer_keys, field.key);
    g_autofree char *warning = NULL;
    if (key < FAMILY && field.json && !json_equal(config_find(config, key).json, field.json))
        warning = format_text("is passed over for %s%s",
                              config_find(config, key).parent == field.parent ? "" : "text_config.",
                              config_find(config, key).key);
    else if (meant)
        warning = format_text("is not read; did you mean \"%s\"?", meant);
    else if (key == KEYS && !is_ours && config->places[IN_BASE].json)
        warning = duplicate_text("is not read");
    if (warning)
        warnings.warn(warnings.context, field, warning);
}

bool config_check_keys(const struct config *config, const struct transformer *model,
                       struct warning_sink warnings)
{
    for (int place = 0; place < IN_FAMILY; place++) {
        const char *name;
        json_t *value;
        json_object_foreach(config->places[place].json, name, value)
        {
            struct field field = field_key(&config->places[place], name);
            if (key_spelt(name) == KEYS && !check_unread(field, model))
                return false;
            if (place <= IN_OWN)
                warn_of_own(config, field, warnings);
        }
    }
    struct field family = config_find(config, FAMILY);
    if (family.json && !config->places[IN_FAMILY].json) {
        g_autofree char *warning = format_text(
            "is a family that podsim does not know; check that it has %.4g billion parameters",
            transformer_parameters(model) / 1e9);
        warnings.warn(warnings.context, family, warning);
    }
    return true;
}
