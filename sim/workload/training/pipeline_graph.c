#include "sim/workload/training/pipeline_graph.h"

#include "sim/workload/training/pipeline_routines.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Past about so many passes, further microbatches only repeat the steady state. */
enum { MOST_SCHEDULED_PASSES = 4096 };

enum heading { FORWARD, BACKWARD, DIRECTIONS };
enum { NO_OP = -1 };

/* The last operation of each of a stage's streams, and how far it has come. */
struct stage_state {
    int pass;
    int sends[DIRECTIONS];
    int weights;
    long passes[DIRECTIONS];
};

struct turn {
    int lap; /* which of the stage's chunks, in the order of the direction */
    int microbatch;
};

struct pipeline {
    struct graph *graph;
    const struct sharding *sharding;
    struct pipeline_routines routines;
    int stage_count;
    int microbatches;   /* that are scheduled one by one */
    struct turn *turns; /* in the order in which every stage takes them */
    struct stage_state *stages;
    int *gathered; /* by chunk */
    int *arrived;  /* by direction, chunk and microbatch: what sends it there */
};

/* Whole rounds are left out, and at least two stay. Without interleaving, the order of passes has
 * no rounds. */
static int scheduled_microbatches(const struct sharding *sharding)
{
    int round = sharding->interleave > 1 ? sharding->degrees[PARALLEL_PIPELINE] : 1;
    int rounds = MAX(MOST_SCHEDULED_PASSES / (DIRECTIONS * chunk_count(sharding) * round), 2);
    return MIN(sharding->microbatches, rounds * round + sharding->microbatches % round);
}

static struct turn *list_turns(const struct sharding *sharding, int microbatches)
{
    struct turn *turns = allocate((size_t)microbatches * sharding->interleave, sizeof *turns);
    long rounds = round_count(sharding, microbatches);
    size_t count = 0;
    for (long round = 0; round < rounds; round++)
        for (int lap = 0; lap < sharding->interleave; lap++)
            for (long i = round * microbatches / rounds; i < (round + 1) * microbatches / rounds;
                 i++)
                turns[count++] = (struct turn){lap, (int)i};
    return turns;
}

/* `after` may be in any order, and hold NO_OP. */
static int add_after(struct graph *graph, struct op op, int *after, size_t count)
{
    qsort(after, count, sizeof *after, compare_ints);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (after[i] != NO_OP && (kept == 0 || after[i] != after[kept - 1]))
            after[kept++] = after[i];
    return graph_add(graph, op, TOP_LEVEL, after, (int)kept);
}

/* On the stage that has the chunk. */
static struct op call_of(const struct pipeline *pipeline, int chunk, int routine, const char *label)
{
    return (struct op){OP_CALL, 1, label, .routine = routine,
                       .stage = 1 + chunk % pipeline->stage_count};
}

static struct op pass_call(const struct pipeline *pipeline, int chunk, enum pass pass)
{
    struct op op = call_of(pipeline, chunk, pipeline->routines.chunks[chunk].passes[pass],
                           is_forward(pass) ? "forward" : "backward");
    op.stream = op.stage;
    return op;
}

static struct op send_call(const struct pipeline *pipeline, int chunk, int next)
{
    struct op op =
        call_of(pipeline, chunk, pipeline->routines.send, parallelism_keys[PARALLEL_PIPELINE].name);
    op.to_stage = 1 + next % pipeline->stage_count;
    return op;
}

static void add_weight_call(struct pipeline *pipeline, int chunk, int routine, const char *label)
{
    struct stage_state *stage = &pipeline->stages[chunk % pipeline->stage_count];
    if (routine != NO_ROUTINE)
        stage->weights = add_after(pipeline->graph, call_of(pipeline, chunk, routine, label),
                                   (int[]){stage->weights, stage->pass}, 2);
}

static int *arrival_of(const struct pipeline *pipeline, enum heading direction, int chunk,
                       int microbatch)
{
    size_t row = (size_t)direction * chunk_count(pipeline->sharding) + chunk;
    return &pipeline->arrived[row * pipeline->microbatches + microbatch];
}

/* False if the stage has finished, or its next pass needs one that is not yet in the graph. */
static bool add_next_pass(struct pipeline *pipeline, int index)
{
    const struct sharding *sharding = pipeline->sharding;
    struct stage_state *stage = &pipeline->stages[index];
    long all = (long)pipeline->microbatches * sharding->interleave;
    if (stage->passes[BACKWARD] == all)
        return false;
    bool forward =
        stage->passes[FORWARD] < all && stage->passes[FORWARD] - stage->passes[BACKWARD] <=
                                            warmup_passes(sharding, pipeline->microbatches, index);
    enum heading direction = forward ? FORWARD : BACKWARD;
    const struct turn turn = pipeline->turns[stage->passes[direction]];
    int lap = forward ? turn.lap : sharding->interleave - 1 - turn.lap;
    int chunk = lap * pipeline->stage_count + index;
    int last_chunk = chunk_count(sharding) - 1;
    int input = *arrival_of(pipeline, direction, chunk, turn.microbatch);
    if (input == NO_OP && chunk != (forward ? 0 : last_chunk))
        return false;

    enum pass pass = forward ? PASS_FORWARD : PASS_BACKWARD;
    if (turn.microbatch == (forward ? 0 : pipeline->microbatches - 1))
        pass = forward ? PASS_FIRST_FORWARD : PASS_LAST_BACKWARD;
    int weights = pass == PASS_FIRST_FORWARD ? pipeline->gathered[chunk] : NO_OP;
    stage->pass = add_after(pipeline->graph, pass_call(pipeline, chunk, pass),
                            (int[]){stage->pass, input, weights}, 3);
    stage->passes[direction]++;
    if (chunk != (forward ? last_chunk : 0)) {
        int *send = &stage->sends[direction];
        int next = chunk + (forward ? 1 : -1);
        *send = add_after(pipeline->graph, send_call(pipeline, chunk, next),
                          (int[]){*send, stage->pass}, 2);
        *arrival_of(pipeline, direction, next, turn.microbatch) = *send;
    }
    if (pass == PASS_LAST_BACKWARD)
        add_weight_call(pipeline, chunk, pipeline->routines.chunks[chunk].reduce, "gradients");
    return true;
}

/* Sweeps go along the pipeline and back, as the passes do. */
static void add_passes(struct pipeline *pipeline)
{
    int stages = pipeline->stage_count;
    for (bool advanced = true; advanced;) {
        advanced = false;
        for (int i = 0; i < 2 * stages; i++)
            while (add_next_pass(pipeline, i < stages ? i : 2 * stages - 1 - i))
                advanced = true;
    }
}

/* An operation that takes so long after every stage. */
static int add_join(struct pipeline *pipeline, const char *label, double time_s)
{
    size_t stages = (size_t)pipeline->stage_count;
    g_autofree int *after = allocate(2 * stages, sizeof *after);
    for (size_t i = 0; i < stages; i++) {
        after[2 * i] = pipeline->stages[i].pass;
        after[2 * i + 1] = pipeline->stages[i].weights;
    }
    return add_after(pipeline->graph, (struct op){OP_COMPUTE, 1, label, .time_s = time_s}, after,
                     2 * stages);
}

static int add_repeated(struct pipeline *pipeline, struct op op, double repeat, int after)
{
    op.repeat = repeat;
    return add_after(pipeline->graph, op, &after, 1);
}

/* Each further microbatch takes the slowest stage's time. Without interleaving, a stage has no
 * passes in hand, so it also waits for one send on average. */
static void add_steady_state(struct pipeline *pipeline, double microbatches)
{
    const struct sharding *sharding = pipeline->sharding;
    int start = add_join(pipeline, NULL, 0);
    for (int i = 0; i < pipeline->stage_count; i++) {
        struct stage_state *stage = &pipeline->stages[i];
        int next = i + 1 < chunk_count(sharding) ? i + 1 : i - 1;
        stage->weights = add_repeated(pipeline, send_call(pipeline, i, next),
                                      microbatches * sharding->interleave, start);
        stage->pass = sharding->interleave > 1 ? start : stage->weights;
    }
    for (int chunk = 0; chunk < chunk_count(sharding); chunk++) {
        int *last = &pipeline->stages[chunk % pipeline->stage_count].pass;
        for (enum pass pass = PASS_FORWARD; pass <= PASS_BACKWARD; pass++)
            *last = add_repeated(pipeline, pass_call(pipeline, chunk, pass), microbatches, *last);
    }
}

static int *no_ops(size_t count)
{
    int *ops = allocate(count, sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = NO_OP;
    return ops;
}

void write_pipeline(struct pass_writer *writer, double update_s)
{
    const struct sharding *sharding = writer->sharding;
    int stages = sharding->degrees[PARALLEL_PIPELINE];
    int microbatches = scheduled_microbatches(sharding);
    size_t chunks = (size_t)chunk_count(sharding);
    struct pipeline pipeline = {
        .graph = &writer->graph,
        .sharding = sharding,
        .routines = write_pipeline_routines(writer),
        .stage_count = stages,
        .microbatches = microbatches,
        .turns = list_turns(sharding, microbatches),
        .stages = allocate((size_t)stages, sizeof *pipeline.stages),
        .gathered = no_ops(chunks),
        .arrived = no_ops(DIRECTIONS * chunks * microbatches),
    };
    writer->graph.stages.count = stages;
    writer->graph.stages.axes = sharding->teams[PARALLEL_PIPELINE].axes;
    writer->graph.stages.part = sharding->teams[PARALLEL_PIPELINE].part;
    for (int i = 0; i < stages; i++)
        pipeline.stages[i] = (struct stage_state){NO_OP, {NO_OP, NO_OP}, .weights = NO_OP};
    for (int chunk = 0; chunk < (int)chunks; chunk++) {
        add_weight_call(&pipeline, chunk, pipeline.routines.chunks[chunk].gather, "weights");
        pipeline.gathered[chunk] = pipeline.stages[chunk % stages].weights;
    }
    add_passes(&pipeline);
    if (microbatches < sharding->microbatches)
        add_steady_state(&pipeline, sharding->microbatches - microbatches);
    add_join(&pipeline, op_category_names[CATEGORY_OPTIMIZER], update_s);
    free(pipeline.routines.chunks);
    free(pipeline.turns);
    free(pipeline.stages);
    free(pipeline.gathered);
    free(pipeline.arrived);
}

/* A stage does all its own passes, after the first microbatch has reached it and before the last
 * has gone back. */
double pipeline_bound_s(struct pass_writer *writer, const struct estimator *estimator)
{
    const struct sharding *sharding = writer->sharding;
    const struct pipeline_routines routines = write_pipeline_routines(writer);
    g_autofree double *each_s = allocate(writer->graph.ops.count, sizeof *each_s);
    graph_estimate_s(&writer->graph, estimator, each_s);
    int stages = sharding->degrees[PARALLEL_PIPELINE];
    double bound_s = 0;
    double waiting_s = 0;
    for (int stage = 0; stage < stages; stage++) {
        double own_s = 0;
        for (int chunk = stage; chunk < chunk_count(sharding); chunk += stages) {
            const int *passes = routines.chunks[chunk].passes;
            own_s += each_s[passes[PASS_FIRST_FORWARD]] + each_s[passes[PASS_LAST_BACKWARD]] +
                     (sharding->microbatches - 1) *
                         (each_s[passes[PASS_FORWARD]] + each_s[passes[PASS_BACKWARD]]);
        }
        bound_s = fmax(bound_s, waiting_s + own_s);
        const int *passes = routines.chunks[stage].passes;
        waiting_s += each_s[passes[PASS_FIRST_FORWARD]] + each_s[passes[PASS_LAST_BACKWARD]] +
                     2 * each_s[routines.send];
    }
    free(routines.chunks);
    return fmax(bound_s, (double)sharding->microbatches * each_s[routines.send]);
}
