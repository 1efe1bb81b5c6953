#include "sim/workload/training/stage.h"

#include <glib.h>

/* Where the layers do not divide evenly, some chunks have one fewer: the last, for its head, and
 * then the first ones, which keep the most microbatches. */
static int first_layer(int layers, int chunks, int index)
{
    int most = (layers - 1) / chunks + 1;
    int short_chunks = most * chunks - layers;
    return index == chunks ? layers : index * most - MIN(index, MAX(short_chunks - 1, 0));
}

static void add_chunk(const struct transformer *model, int chunks, int chunk, struct blocks *blocks)
{
    blocks->counts[BLOCK_EMBEDDING] += chunk == 0;
    blocks->counts[BLOCK_HEAD] += chunk == chunks - 1;
    int end = first_layer(model->layers, chunks, chunk + 1);
    for (int layer = first_layer(model->layers, chunks, chunk); layer < end; layer++)
        blocks->counts[FIRST_LAYER_BLOCK + model->kind_of[layer]]++;
}

struct blocks blocks_of_chunk(const struct transformer *model, const struct sharding *sharding,
                              int chunk)
{
    struct blocks blocks = {0};
    add_chunk(model, chunk_count(sharding), chunk, &blocks);
    return blocks;
}

struct blocks blocks_of_stage(const struct transformer *model, const struct sharding *sharding,
                              int stage)
{
    struct blocks blocks = {0};
    int chunks = chunk_count(sharding);
    for (int chunk = stage; chunk < chunks; chunk += sharding->degrees[PARALLEL_PIPELINE])
        add_chunk(model, chunks, chunk, &blocks);
    return blocks;
}

int round_count(const struct sharding *sharding, int microbatches)
{
    return MAX(microbatches / sharding->degrees[PARALLEL_PIPELINE], 1);
}

/* Narayanan et al., arXiv 2104.04473, section 2.2. Interleaved stages run twice as far ahead of the
 * next, so that what they send has time to arrive. */
long warmup_passes(const struct sharding *sharding, int microbatches, int stage)
{
    int stages = sharding->degrees[PARALLEL_PIPELINE];
    long later = stages - 1 - stage;
    long all = (long)microbatches * sharding->interleave;
    if (sharding->interleave == 1)
        return MIN(later, all);
    long longest_round = (microbatches - 1) / round_count(sharding, microbatches) + 1;
    return microbatches < stages ? all
                                 : MIN(2 * later + (sharding->interleave - 1) * longest_round, all);
}

double microbatches_in_flight(const struct sharding *sharding, int stage)
{
    double passes = (double)warmup_passes(sharding, sharding->microbatches, stage) + 1;
    return MIN(passes / sharding->interleave, sharding->microbatches);
}
