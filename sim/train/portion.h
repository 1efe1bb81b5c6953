/* One chip's portion of a block, for one microbatch: what it stores, keeps and computes. */
#ifndef SIM_TRAIN_PORTION_H
#define SIM_TRAIN_PORTION_H

#include "models/model.h"
#include "sim/train/training.h"

/* Activations and gradients are bf16, whatever the matmuls use. */
enum { ACTIVATION_BYTES = 2, GRADIENT_BYTES = 2 };

struct portion {
    enum block block;
    struct matrices matrices; /* its own parts of them */
    double tokens;
    /* Weights that it holds while the block runs. The experts' are counted apart. */
    double common_weights;
    double routed_weights;
    /* Elements, for all its tokens. */
    double inputs;
    double products;    /* of the matmuls, which is what `minimal` keeps beside the inputs */
    double activations; /* all that the backward pass reads */
};

struct portion portion_of(const struct training *training, const struct sharding *sharding,
                          enum block block);

/* The weights that its FSDP team stores between them. */
static inline double fsdp_weights(const struct portion *portion, const struct sharding *sharding)
{
    return portion->common_weights / sharding->degrees[BY_EXPERT] + portion->routed_weights;
}

/* Of a weight, as it is gathered and multiplied. */
static inline double operand_bytes(const struct training *training)
{
    return training->dtype == DTYPE_BF16 ? 2 : 1;
}

/* 0 if the device lacks the type. */
double dtype_speedup(const struct model *device, enum dtype dtype);

enum labour {
    LABOUR_MATMULS,
    LABOUR_ATTENTION,
    LABOUR_ELEMENTWISE,
    LABOUR_RECOMPUTING,
    LABOUR_OFFLOADING, /* only the wait that computing does not hide */
    LABOUR_OPTIMIZER,
    LABOURS,
};

extern const char *const labour_names[LABOURS];

/* A block's computing, once forward and once backward. */
struct effort {
    double forward_s;
    double backward_s;
    double by_labour_s[LABOURS];
    double memory_bound_s; /* of all that, the time in which HBM is the limit */
};

struct effort effort_of(const struct training *training, const struct sharding *sharding,
                        const struct portion *portion, const struct model *device);

#endif
