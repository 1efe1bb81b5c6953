/* What a training run keeps in each chip's memory, and in a checkpoint. */
#ifndef SIM_WORKLOAD_TRAINING_MEMORY_H
#define SIM_WORKLOAD_TRAINING_MEMORY_H

#include "sim/workload/training/stage.h"

enum memory_part {
    MEMORY_WEIGHTS,
    MEMORY_OPTIMIZER,
    MEMORY_GRADIENTS,
    MEMORY_ACTIVATIONS, /* kept from the forward pass for the backward */
    MEMORY_WORKSPACE,   /* of the current block */
    MEMORY_PARTS,
};

extern const char *const memory_part_names[MEMORY_PARTS];

/* In bytes, on the fullest chip at its fullest. */
struct memory_use {
    double parts[MEMORY_PARTS];
    double total;
    double on_host; /* for whichever chip keeps most there */
    double updated; /* what the optimizer reads and writes, on the chip where that is most */
    int stage;      /* of the pipeline, counted from 0 */
};

struct memory_use memory_use_of(const struct training *training, const struct sharding *sharding);

/* The weights and the optimiser's state, once. */
double checkpoint_bytes_of(const struct training *training);

#endif
