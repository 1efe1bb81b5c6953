/* Transformers that predict the next token: their shape, and the matrices that follow from it. */
#ifndef MODELS_TRANSFORMER_H
#define MODELS_TRANSFORMER_H

#include "support/keys.h"

struct transformer {
    struct short_text name;
    int width;
    int layers;
    int vocabulary;
    bool ties_embeddings;

    int heads;
    int kv_heads;
    int key_width; /* of a head */
    int value_width;
    /* Latent attention makes its heads from narrower vectors, and shares a part of every key. */
    int query_rank;
    int kv_rank;
    int shared_key_width;
    int local_layers; /* those that see only `window` tokens */
    int window;
    bool window_is_fixed; /* it cuts the sequence into chunks, and does not slide */

    bool is_gated;
    int mlp_width;
    int sparse_layers; /* those with experts in place of the MLP */
    int experts;
    int active_experts;
    int expert_width;
    int shared_expert_width;
};

/* Whether the text names a file, and no preset. */
bool transformer_is_file(const char *text);

/* Receives a warning for each key that may not mean what its writer thinks. */
struct warning_sink {
    void (*warn)(void *context, struct field key, const char *warning);
    void *context;
};

/* `own` is absent, or an object with keys of a Hugging Face config.json. `base` supplies the rest:
 * it is absent, a preset's name, or such an object. */
bool transformer_read(struct field own, struct field base, struct warning_sink warnings,
                      struct transformer *out);

/* Whether such an object needs no other to complete it. */
bool transformer_is_complete(json_t *config);

/* What a token passes through, in order. */
enum block { BLOCK_EMBEDDING, BLOCK_DENSE, BLOCK_SPARSE, BLOCK_HEAD, BLOCKS };

static inline bool is_layer(enum block block)
{
    return block == BLOCK_DENSE || block == BLOCK_SPARSE;
}

enum matrix_role {
    MATRIX_COLUMN_PARALLEL,   /* tensor parallelism splits its outputs */
    MATRIX_ROW_PARALLEL,      /* tensor parallelism splits its inputs */
    MATRIX_ROW_PARALLEL_LAST, /* likewise, and nothing in its block needs its output */
};

struct matrix {
    double inputs;
    double outputs;
    enum matrix_role role;
    double copies; /* stored */
    double uses;   /* by one token */
    bool is_routed;
    int max_parts; /* unless 0, it cannot be split further, and is copied instead */
};

struct matrices {
    struct matrix items[16];
    int count;
};

struct matrices transformer_matrices(const struct transformer *model, enum block block);

/* For a `model` to be like. */
extern const struct key_spec language_model_key;

double transformer_parameters(const struct transformer *model);

/* Those that one token uses. */
double transformer_active_parameters(const struct transformer *model);

/* The FLOP of one layer's causal attention for one token, forward, as a mean over the layers. With
 * a `tile` above 0, that includes the masked parts of tiles that wide. */
double transformer_attention_flop(const struct transformer *model, int sequence, double tile);

/* The FLOP that training needs for one token, forward and backward, without any recomputing. */
double transformer_training_flop(const struct transformer *model, int sequence);

#endif
