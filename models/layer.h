/* One layer of a language model: a mixer, which lets a token see earlier ones, and then an MLP.
 * Either may be missing. */
#ifndef MODELS_LAYER_H
#define MODELS_LAYER_H

#include <stdbool.h>

enum mixer {
    MIXER_ATTENTION,
    MIXER_LINEAR_ATTENTION,
    MIXER_DELTA_NET,
    MIXER_MAMBA,
    MIXER_MAMBA2,
    MIXER_CONVOLUTION,
    MIXER_NONE,
};

enum kv_sharing {
    KV_SEPARATE,
    KV_ONE_PROJECTION, /* makes both keys and values */
    KV_ONE_VECTOR,     /* is both key and value */
    KV_EARLIER_LAYER,
};

/* Softmax attention. A size of 0 means that the part is missing. */
struct attention {
    int heads;
    int kv_heads;
    int key_width; /* of a head */
    int value_width;
    enum kv_sharing kv_sharing;
    /* Latent attention makes its heads from narrower vectors, and shares a part of every key. */
    int query_rank;
    int kv_rank;
    int shared_key_width;
    int output_rank; /* of each group of heads */
    int output_groups;
    /* A local layer sees the last `window` tokens, or those of its own chunk. */
    int window;
    int chunk;
    int stride;      /* beyond the window, it sees one token in so many */
    int compression; /* it sees one summary for every so many tokens */
    int selected;    /* sparse attention sees only so many tokens or summaries */
    int index_heads; /* of the indexer that selects them; 0 if an earlier layer's does */
    int index_width;
    bool has_gate;
    bool has_bias;
};

/* A mixer that keeps a state of fixed size in place of keys and values. */
struct recurrence {
    int width;      /* of all its values together */
    int heads;      /* 0 if it has none */
    int key_heads;  /* Mamba's groups */
    int key_width;  /* the state has so many numbers for each value */
    int gate_rank;  /* unless 0, its gates are made from vectors so narrow */
    int conv_width; /* in tokens */
};

struct mlp {
    int width; /* of the dense MLP, which beside experts is their shared one */
    int experts;
    int active_experts;
    int expert_width;
    int routed_width; /* of a token on its way to an expert and back */
    bool is_gated;
    bool has_bias;
};

struct layer {
    int width; /* the model's */
    enum mixer mixer;
    struct attention attention; /* it may run beside another mixer */
    struct recurrence recurrence;
    struct mlp mlp;
    /* An embedding of the layer's own. */
    int input_width;
    int input_vocabulary;
    int other_weights;
};

/* How many of the mixer and the MLP it has. */
static inline int layer_halves(const struct layer *layer)
{
    return (layer->mixer != MIXER_NONE) + (layer->mlp.width > 0 || layer->mlp.experts > 0);
}

enum matrix_role {
    MATRIX_COLUMN_PARALLEL,   /* tensor parallelism splits its outputs */
    MATRIX_ROW_PARALLEL,      /* tensor parallelism splits its inputs */
    MATRIX_ROW_PARALLEL_LAST, /* likewise, and nothing in its block needs its output */
};

/* What it makes, as far as a remat policy tells them apart. */
enum matrix_output {
    OUTPUT_QUERIES, /* and whatever else a mixer takes in */
    OUTPUT_KEYS_AND_VALUES,
    OUTPUT_OF_MIXER,
    OUTPUT_INSIDE_MLP,
    OUTPUT_OF_MLP,
};

struct matrix {
    double inputs;
    double outputs;
    enum matrix_role role;
    enum matrix_output output;
    int max_parts; /* unless 0, it cannot be split further, and is copied instead */
    double copies; /* stored */
    double uses;   /* by one token; 0 for a table that is only looked up */
    bool is_routed;
    bool is_tied; /* the head has the same weights */
    bool has_bias;
};

struct matrices {
    struct matrix items[32];
    int count;
};

/* Of one copy, which a token uses once. */
struct matrix *matrices_add(struct matrices *list, double inputs, double outputs,
                            enum matrix_role role);

enum weights { WEIGHTS_STORED, WEIGHTS_USED };

/* Without biases. */
double matrices_weights(const struct matrices *list, enum weights which);

struct matrices layer_matrices(const struct layer *layer);

/* With its biases, and a norm for each half. */
double layer_parameters(const struct layer *layer, enum weights which);

/* The FLOP of its mixer beyond the matrices, for the mean token of a sequence, forward. With a
 * `tile` above 0, that includes the masked parts of tiles that wide. */
double layer_mixing_flop(const struct layer *layer, int sequence, double tile);

/* For one token, forward and backward, without any recomputing. */
double layer_training_flop(const struct layer *layer, int sequence);

/* The numbers that its recurrence carries from one token to the next. */
double layer_state(const struct layer *layer);

/* What it must keep of a sequence to make the next token: keys and values, at `kv_bytes` a number,
 * and recurrent state in fp32. */
double layer_cache_bytes(const struct layer *layer, int sequence, double kv_bytes);

/* Of that, what it reads to make the next token. It also writes the state back. */
double layer_read_bytes(const struct layer *layer, int sequence, double kv_bytes);

/* As layer_mixing_flop, for the token that follows so many. In decoding, latent attention attends
 * to the cached vectors themselves. */
double layer_last_token_flop(const struct layer *layer, int sequence, bool is_decoding);

#endif
