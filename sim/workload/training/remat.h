/* Which of a layer's tensors the forward pass keeps for the backward one. The rest are computed
 * again. */
#ifndef SIM_WORKLOAD_TRAINING_REMAT_H
#define SIM_WORKLOAD_TRAINING_REMAT_H

#include "models/layer.h"
#include "support/keys.h"

/* Users know them by MaxText's names. */
enum tensor {
    TENSOR_INPUT,
    TENSOR_QUERIES,
    TENSOR_KEYS,
    TENSOR_VALUES,
    TENSOR_CONTEXT, /* what attention makes */
    TENSOR_MIXER_OUTPUT,
    TENSOR_MLP_INSIDE,
    TENSOR_MLP_OUTPUT,
    TENSORS,
};

/* Start from all zeroes, which keeps everything. */
struct remat {
    bool recomputes;    /* at least the elementwise work between the tensors */
    unsigned kept;      /* on the chip, with a bit for each tensor */
    unsigned offloaded; /* kept on the host */
};

/* The policies that have names, from the one that keeps most on the chip. */
enum { REMAT_NONE, REMAT_MINIMAL, REMAT_FULL, REMAT_OFFLOAD, NAMED_REMATS };
extern const struct remat named_remats[NAMED_REMATS];

extern const struct key_spec remat_key;

/* NULL if it has none. */
const char *remat_name(const struct remat *remat);

/* As a scenario gives it. */
json_t *remat_json(const struct remat *remat);

/* Its name, or its lists in words. The caller frees it. */
char *remat_text(const struct remat *remat);

static inline bool remat_recomputes(const struct remat *remat, enum tensor tensor)
{
    return remat->recomputes && !((remat->kept | remat->offloaded) >> tensor & 1);
}

/* The share of such a matrix's output that is among these tensors. */
double output_share(unsigned tensors, enum matrix_output output);

/* The share of such a matrix's output that is computed again. */
double recomputed_share(const struct remat *remat, enum matrix_output output);

#endif
