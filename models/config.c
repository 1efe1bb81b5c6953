#include "models/config.h"

#include "models/built_in.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SPELLINGS = 5 };

static const char *const spellings[KEYS][MAX_SPELLINGS] = {
    [WIDTH] = {"hidden_size", "n_embd", "n_embed", "d_model"},
    [LAYERS] = {"num_hidden_layers", "n_layer", "num_layers", "n_layers"},
    [HEADS] = {"num_attention_heads", "n_head", "num_heads", "n_heads"},
    [VOCABULARY] = {"vocab_size"},
    [TIES] = {"tie_word_embeddings"},
    [KV_HEADS] = {"num_key_value_heads", "num_kv_heads", "n_head_kv"},
    [MULTI_QUERY] = {"multi_query"},
    [GROUPS_QUERIES] = {"new_decoder_architecture"},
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
    [EXPERTS] = {"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"},
    [ACTIVE_EXPERTS] = {"num_experts_per_tok", "experts_per_token", "top_k_experts", "moe_k"},
    [EXPERT_WIDTH] = {"moe_intermediate_size"},
    [SHARED_EXPERTS] = {"n_shared_experts", "num_shared_experts", "moe_num_shared_experts"},
    [SHARED_EXPERT_WIDTH] = {"shared_expert_intermediate_size"},
    [FIRST_DENSE] = {"first_k_dense_replace"},
    [SPARSE_EVERY] = {"interleave_moe_layer_step", "decoder_sparse_step"},
    [ENCODES] = {"is_encoder_decoder"},
    [FAMILY] = {"model_type"},
};

bool transformer_is_file(const char *text)
{
    return find_name(built_in_transformer_names, text) < 0 &&
           (strchr(text, '/') || strcasestr(text, ".json"));
}

struct field config_find(const struct config *config, enum key key)
{
    for (int place = 0; place < PLACES; place++)
        for (const char *const *name = spellings[key]; config->places[place].json && *name; name++)
            if (field_key(&config->places[place], *name).json)
                return field_key(&config->places[place], *name);
    int place = 0;
    while (place < IN_BASE && !config->places[place].json)
        place++;
    return field_key(&config->places[place], spellings[key][0]);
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
        if (!field_choice(base, built_in_transformer_names, "model", &preset))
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
    while (key < KEYS && find_name(spellings[key], name) < 0)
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
        if (!field_spelling(field.parent->json, spellings[known][0]))
            lacking[count++] = spellings[known][0];
    const char *meant = nearest_name(lacking, field.key);
    bool is_ours =
        find_name((const char *const[]){"base", "note", "text_config", NULL}, field.key) >= 0;
    char *warning = NULL;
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
    free(warning);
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
        char *warning = format_text(
            "is a family that podsim does not know; check that it has %.4g billion parameters",
            transformer_parameters(model) / 1e9);
        warnings.warn(warnings.context, family, warning);
        free(warning);
    }
    return true;
}
