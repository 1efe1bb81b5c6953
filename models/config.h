/* Finds a transformer's hyperparameters in Hugging Face config.json files. Families spell their
 * keys differently, and leave out what their own code supplies; families.json has that. */
#ifndef MODELS_CONFIG_H
#define MODELS_CONFIG_H

#include "models/transformer.h"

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
    GROUPS_QUERIES,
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

/* NULL from KEYS on. */
const struct key_spec *config_key(size_t key);

/* Where a key is looked for, in this order. A multimodal model has a text_config. */
enum { IN_OWN_TEXT, IN_OWN, IN_BASE_TEXT, IN_BASE, IN_FAMILY, PLACES };

/* It points into itself. */
struct config {
    struct field places[PLACES];
    json_t *preset;
    json_t *families;
    struct short_text name;
};

/* Close `out` even after a failure. */
bool config_open(struct field own, struct field base, struct config *out);
void config_close(struct config *config);

/* An absent key is reported at the user's object. */
struct field config_find(const struct config *config, enum key key);

/* Warns of keys that are not read, and refuses those that mark another kind of model. */
bool config_check_keys(const struct config *config, const struct transformer *model,
                       struct warning_sink warnings);

#endif
