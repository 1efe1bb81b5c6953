/* Language models that predict the next token, layer by layer. */
#ifndef MODELS_TRANSFORMER_H
#define MODELS_TRANSFORMER_H

#include "models/layer.h"
#include "support/keys.h"
#include "support/memory.h"

enum { MAX_LAYER_KINDS = 256 };

/* So many layers that are alike, wherever they stand. */
struct layer_kind {
    struct layer layer;
    int count;
};

/* A copy borrows the lists. */
struct transformer {
    struct short_text name;
    int width;
    int residual_streams; /* each so wide, from one layer to the next */
    int vocabulary;
    int embedding_width;
    int learned_positions;
    bool ties_embeddings;
    int layers;
    int *kind_of; /* by layer */
    LIST(struct layer_kind) kinds;
};

/* Whether the text names a file, and no preset. */
bool transformer_is_file(const char *text);

/* Receives a warning for each key that may not mean what its writer thinks. */
struct warning_sink {
    void (*warn)(void *context, struct field key, const char *warning);
    void *context;
};

/* `own` is absent, or an object with a model's keys, such as a Hugging Face config.json. `base`
 * supplies the rest: it is absent, a preset's name, or such an object. Release `out` even after a
 * failure. */
bool transformer_read(struct field own, struct field base, struct warning_sink warnings,
                      struct transformer *out);
void transformer_release(struct transformer *model);

/* With lists of its own. */
struct transformer transformer_clone(const struct transformer *model);

/* Whether such an object needs no other to complete it. */
bool transformer_is_complete(json_t *config);

/* For a `model` to be like. */
extern const struct key_spec language_model_key;

/* The blocks that a token passes through are numbered: these two, and then the kinds of layer. */
enum {
    BLOCK_EMBEDDING,
    BLOCK_HEAD,
    FIRST_LAYER_BLOCK,
    MAX_BLOCKS = FIRST_LAYER_BLOCK + MAX_LAYER_KINDS,
};

static inline int transformer_blocks(const struct transformer *model)
{
    return FIRST_LAYER_BLOCK + (int)model->kinds.count;
}

/* NULL for the embedding and the head. */
static inline const struct layer *transformer_layer(const struct transformer *model, int block)
{
    return block < FIRST_LAYER_BLOCK ? NULL : &model->kinds.items[block - FIRST_LAYER_BLOCK].layer;
}

struct matrices transformer_matrices(const struct transformer *model, int block);

bool transformer_has_experts(const struct transformer *model);

/* Whether some layer has a mixer other than attention, or attention that skips tokens. */
bool transformer_is_recurrent_or_sparse(const struct transformer *model);

double transformer_parameters(const struct transformer *model);

/* Those that one token uses. */
double transformer_active_parameters(const struct transformer *model);

/* The FLOP that training needs for one token, forward and backward, without any recomputing. */
double transformer_training_flop(const struct transformer *model, int sequence);

/* As layer_cache_bytes, for all the layers. */
double transformer_cache_bytes(const struct transformer *model, int sequence, double kv_bytes);

#endif
