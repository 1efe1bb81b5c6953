/* What a training run keeps in each chip's memory, and in a checkpoint. */
#ifndef SIM_TRAIN_MEMORY_H
#define SIM_TRAIN_MEMORY_H

#include "sim/train/training.h"

enum holding {
    HOLDING_WEIGHTS,
    HOLDING_OPTIMIZER,
    HOLDING_GRADIENTS,
    HOLDING_ACTIVATIONS, /* kept from the forward pass for the backward */
    HOLDING_WORKSPACE,   /* of the block in hand */
    HOLDINGS,
};

extern const char *const holding_names[HOLDINGS];

/* In bytes, on the fullest chip at its fullest. */
struct memory_use {
    double parts[HOLDINGS];
    double total;
    double on_host;
};

struct memory_use memory_use_of(const struct training *training, const struct sharding *sharding);

/* The weights and the optimiser's state, once. */
double checkpoint_bytes_of(const struct training *training);

#endif
