#include "sim/workload/training/pipeline_routines.h"

#include <stdlib.h>

static int pass_routine(struct pass_writer *writer, const struct blocks *blocks, enum pass pass)
{
    int routine = pass_writer_begin_routine(writer, NULL);
    write_pass(writer, blocks, pass, 1);
    return routine;
}

static int weight_routine(struct pass_writer *writer, const struct blocks *blocks, enum pass pass)
{
    int routine = pass_writer_begin_routine(writer, NULL);
    write_weight_traffic(writer, blocks, pass);
    return routine;
}

static struct chunk_routines write_chunk(struct pass_writer *writer, const struct blocks *blocks,
                                         bool is_in_first_stage)
{
    int forward = pass_routine(writer, blocks, PASS_FORWARD);
    int backward = pass_routine(writer, blocks, PASS_BACKWARD);
    struct chunk_routines it = {{forward, forward, backward, backward}, NO_ROUTINE, NO_ROUTINE};
    if (holds_weights_whole(writer->sharding)) {
        if (is_in_first_stage)
            it.passes[PASS_FIRST_FORWARD] = pass_routine(writer, blocks, PASS_FIRST_FORWARD);
        else
            it.gather = weight_routine(writer, blocks, PASS_FIRST_FORWARD);
    }
    if (batch_shards(writer->sharding) > 1) {
        if (is_in_first_stage)
            it.passes[PASS_LAST_BACKWARD] = pass_routine(writer, blocks, PASS_LAST_BACKWARD);
        else
            it.reduce = weight_routine(writer, blocks, PASS_LAST_BACKWARD);
    }
    return it;
}

struct pipeline_routines write_pipeline_routines(struct pass_writer *writer)
{
    const struct transformer *model = &writer->training->model;
    const struct sharding *sharding = writer->sharding;
    struct chunk_routines *chunks = allocate((size_t)chunk_count(sharding), sizeof *chunks);
    struct table known[2] = {0}; /* of the later stages, and of the first */
    for (int chunk = 0; chunk < chunk_count(sharding); chunk++) {
        const struct blocks blocks = blocks_of_chunk(model, sharding, chunk);
        bool is_in_first_stage = chunk % sharding->degrees[PARALLEL_PIPELINE] == 0;
        void **place = table_place(&known[is_in_first_stage], blocks.counts,
                                   transformer_blocks(model) * sizeof *blocks.counts);
        const struct chunk_routines *like = *place;
        chunks[chunk] = like ? *like : write_chunk(writer, &blocks, is_in_first_stage);
        *place = &chunks[chunk];
    }
    table_release(&known[0], NULL);
    table_release(&known[1], NULL);
    const struct comm_op send = pipeline_send_of(writer->training, sharding);
    const struct pipeline_routines routines = {chunks, pass_writer_begin_routine(writer, NULL)};
    write_collective(writer, 1, &send);
    return routines;
}
