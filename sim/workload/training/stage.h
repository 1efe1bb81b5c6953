/* How a pipeline shares out a model. Its layers are cut into chunks, which are dealt to the stages
 * in turn. Without a pipeline, one stage has one chunk. */
#ifndef SIM_WORKLOAD_TRAINING_STAGE_H
#define SIM_WORKLOAD_TRAINING_STAGE_H

#include "sim/workload/training/training.h"

/* How many of each block. */
struct blocks {
    int counts[MAX_BLOCKS];
};

static inline int chunk_count(const struct sharding *sharding)
{
    return sharding->degrees[PARALLEL_PIPELINE] * sharding->interleave;
}

/* The first has the embedding, and the last the head. */
struct blocks blocks_of_chunk(const struct transformer *model, const struct sharding *sharding,
                              int chunk);
struct blocks blocks_of_stage(const struct transformer *model, const struct sharding *sharding,
                              int stage);

/* An interleaved stage takes a round of microbatches through one chunk before it turns to the next.
 * The rounds are as equal as can be, and none is shorter than the pipeline unless all is. */
int round_count(const struct sharding *sharding, int microbatches);

/* The forward passes of chunks that a stage runs before it alternates forward and backward. */
long warmup_passes(const struct sharding *sharding, int microbatches, int stage);

/* For how many microbatches it keeps all its layers' activations at once. */
double microbatches_in_flight(const struct sharding *sharding, int stage);

#endif
