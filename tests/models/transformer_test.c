#include "suite.h"

#include "models/transformer.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static void fail_on_warning(void *context, struct field key, const char *warning)
{
    (void)context;
    ck_abort_msg("%s %s", key.key, warning);
}

/* With ' for ". */
static bool try_config(const char *text, struct transformer *out, struct podsim_error *err)
{
    char *copy = duplicate_text(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    ck_assert_ptr_nonnull(json);
    struct field own = field_root(json_is_object(json) ? json : NULL, "config.json", err);
    struct field base = own.json ? field_key(&own, "base") : field_root(json, "config.json", err);
    bool read = transformer_read(own, base, (struct warning_sink){fail_on_warning, NULL}, out);
    json_decref(json);
    free(copy);
    return read;
}

static struct transformer config(const char *text)
{
    struct transformer model;
    struct podsim_error err = {0};
    ck_assert_msg(try_config(text, &model, &err), "%s", err.message);
    return model;
}

static void assert_billions(const char *text, double stored, double active)
{
    struct transformer model = config(text);
    ck_assert_double_eq_tol(transformer_parameters(&model) / 1e9, stored, 0.006 * stored);
    ck_assert_double_eq_tol(transformer_active_parameters(&model) / 1e9, active, 0.02 * active);
}

static void assert_refused(const char *text, const char *saying)
{
    struct podsim_error err = {0};
    ck_assert(!try_config(text, &(struct transformer){0}, &err));
    ck_assert_msg(strstr(err.message, saying), "%s", err.message);
}

/* The counts are those that the models' makers give. */
START_TEST(presets_have_their_published_sizes)
{
    struct transformer small = config("'Llama-3-8B'");
    ck_assert_double_eq(transformer_parameters(&small), 8030261248);
    assert_billions("'llama3_70b'", 70.6, 70.6);
    assert_billions("'llama3_405b'", 405.9, 405.9);
    assert_billions("'gpt3_175b'", 174.6, 174.6);
    assert_billions("'mixtral_8x7b'", 46.7, 12.9);
}
END_TEST

START_TEST(other_families_have_their_published_sizes)
{
    assert_billions("{'model_type': 'gpt2', 'n_embd': 1600, 'n_layer': 48, 'n_head': 25,"
                    " 'n_inner': null, 'vocab_size': 50257}",
                    1.558, 1.558);
    assert_billions("{'model_type': 'falcon', 'hidden_size': 4544, 'num_hidden_layers': 32,"
                    " 'num_attention_heads': 71, 'num_kv_heads': 71, 'multi_query': true,"
                    " 'vocab_size': 65024}",
                    6.92, 6.92);
    assert_billions("{'model_type': 'gemma3', 'text_config': {'model_type': 'gemma3_text',"
                    " 'hidden_size': 3840, 'num_hidden_layers': 48, 'num_attention_heads': 16,"
                    " 'num_key_value_heads': 8, 'intermediate_size': 15360}}",
                    11.77, 11.77);
    assert_billions("{'hidden_size': 7168, 'num_hidden_layers': 61, 'num_attention_heads': 128,"
                    " 'intermediate_size': 18432, 'vocab_size': 129280, 'q_lora_rank': 1536,"
                    " 'kv_lora_rank': 512, 'qk_nope_head_dim': 128, 'qk_rope_head_dim': 64,"
                    " 'v_head_dim': 128, 'n_routed_experts': 256, 'num_experts_per_tok': 8,"
                    " 'n_shared_experts': 1, 'moe_intermediate_size': 2048,"
                    " 'first_k_dense_replace': 3}",
                    671, 37);
}
END_TEST

START_TEST(a_base_supplies_what_is_left_out)
{
    struct transformer model = config("{'base': 'llama3_8b', 'num_hidden_layers': 2}");
    ck_assert_int_eq(model.layers, 2);
    ck_assert_int_eq(model.mlp_width, 14336);
}
END_TEST

/* Each token of a head of 128 costs 4 * 128 FLOP for each token that it sees. */
START_TEST(attention_counts_what_the_mask_leaves)
{
    struct transformer model = config("'llama3_8b'");
    const double each = 4 * 128 * 32;
    ck_assert_double_eq(transformer_attention_flop(&model, 8192, 0), each * 4096);
    ck_assert_double_eq(transformer_attention_flop(&model, 8192, 1024), each * 4608);
    /* An eighth of the tokens see half a window on average, and the rest a whole one. */
    model = config("{'base': 'llama3_8b', 'sliding_window': 1024}");
    ck_assert_double_eq(transformer_attention_flop(&model, 8192, 0), each * 960);
    model = config("{'base': 'llama3_8b', 'sliding_window': 1024,"
                   " 'layer_types': ['sliding_attention', 'full_attention']}");
    ck_assert_double_eq(transformer_attention_flop(&model, 8192, 0), each * (960 + 4096) / 2);
    model = config("{'base': 'llama3_8b', 'sliding_window': 1024, 'use_sliding_window': false}");
    ck_assert_double_eq(transformer_attention_flop(&model, 8192, 0), each * 4096);
}
END_TEST

/* Google's recipe for tpu7x gives 1207.05 TFLOP/s at 2686.98 tokens a second. */
START_TEST(the_work_for_a_token_is_as_published)
{
    struct transformer model = config("'llama3_70b'");
    ck_assert_double_eq_tol(transformer_training_flop(&model, 8192), 1207.05e12 / 2686.98, 1e7);
}
END_TEST

START_TEST(what_cannot_be_simulated_is_refused)
{
    assert_refused("'llama3_7b'", "did you mean");
    assert_refused("{'hidden_size': 64}", "num_hidden_layers");
    assert_refused("{'base': 'llama3_8b', 'num_attention_heads': 24}", "give head_dim");
    assert_refused("{'base': 'llama3_8b', 'num_experts': 8}", "num_experts_per_tok");
    assert_refused("{'base': 'llama3_8b', 'is_encoder_decoder': true}", "without an encoder");
    assert_refused("{'base': 'llama3_8b', 'layer_types': ['mamba']}", "layer_types[0]");
    assert_refused("{'base': 'llama3_8b', 'mamba_d_state': 16}", "other than attention");
    assert_refused("{'base': 'llama3_8b', 'moe_topk': 8}", "mixture of experts");
}
END_TEST

SUITE(presets_have_their_published_sizes, other_families_have_their_published_sizes,
      a_base_supplies_what_is_left_out, attention_counts_what_the_mask_leaves,
      the_work_for_a_token_is_as_published, what_cannot_be_simulated_is_refused)
