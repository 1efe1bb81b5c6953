#include "sim/graph/step.h"

#include "sim/graph/step_schedule.h"
#include "support/limits.h"

#include <math.h>
#include <stdlib.h>

struct compiler {
    const struct graph *graph;
    struct step *step;
    int next; /* operation */
    int stream_count;
};

/* Operations that follow each other in one body. */
struct op_range {
    int first;
    int count;
};

/* NULL at the end of the loop's body. */
static const struct op *next_op(const struct compiler *compiler, int loop)
{
    const struct graph *graph = compiler->graph;
    bool remains = (size_t)compiler->next < graph->ops.count;
    return remains && graph->ops.items[compiler->next].loop == loop
               ? &graph->ops.items[compiler->next]
               : NULL;
}

static bool waits_for(const struct graph *graph, const struct op *op, struct op_range range)
{
    for (int i = 0; i < op->after_count; i++)
        if (graph->after.items[op->first_after + i] != range.first + i)
            return false;
    return op->after_count == range.count;
}

static struct phase *add_phase(struct step *step, double repeat, const char *label)
{
    step->phases[step->count] = (struct phase){repeat, .label = label};
    return &step->phases[step->count++];
}

static bool add_to_phase(struct compiler *compiler, const struct op *op, struct phase *phase)
{
    if (op->kind == OP_COMPUTE) {
        phase->compute_s = fmax(phase->compute_s, op->repeat * op->time_s);
        phase->compute_flop = fmax(phase->compute_flop, op->repeat * op->flop);
        return true;
    }
    struct comm_stream *stream = &compiler->step->streams[compiler->stream_count++];
    *stream = (struct comm_stream){&op->collective, op->repeat, op->label};
    phase->streams = stream - phase->stream_count++;
    return phase->stream_count <= MAX_STREAMS;
}

/* Takes the next operations, as far as they are no loops and wait for `before`. */
static bool compile_phase(struct compiler *compiler, int loop, struct op_range before,
                          struct phase *phase)
{
    for (const struct op *op; (op = next_op(compiler, loop)); compiler->next++) {
        if (op->kind == OP_LOOP || !waits_for(compiler->graph, op, before))
            break;
        if (!add_to_phase(compiler, op, phase))
            return false;
    }
    return true;
}

static bool compile_body(struct compiler *compiler, int loop, double repeat, const char *label)
{
    if (loop != TOP_LEVEL && !next_op(compiler, loop))
        add_phase(compiler->step, repeat, label);
    struct op_range before = {0};
    for (const struct op *op; (op = next_op(compiler, loop));) {
        int first = compiler->next;
        if (!waits_for(compiler->graph, op, before))
            return false;
        bool is_loop = op->kind == OP_LOOP;
        compiler->next += is_loop;
        if (is_loop
                ? !compile_body(compiler, first, repeat * op->repeat, op->label ? op->label : label)
                : !compile_phase(compiler, loop, before, add_phase(compiler->step, repeat, label)))
            return false;
        before = (struct op_range){first, is_loop ? 1 : compiler->next - first};
    }
    return true;
}

static bool may_be_phases(const struct graph *graph)
{
    for (const struct op *op = graph->ops.items; op < graph->ops.items + graph->ops.count; op++)
        if (op->kind == OP_ROUTINE || op->stream || op->collective.groups)
            return false;
    return true;
}

bool step_compile(struct graph graph, struct step *out, struct podsim_error *err)
{
    *out = (struct step){allocate(graph.ops.count, sizeof *out->phases), .graph = graph,
                         .streams = allocate(graph.ops.count, sizeof *out->streams)};
    struct compiler compiler = {.graph = &out->graph, out};
    if (may_be_phases(&graph) && compile_body(&compiler, TOP_LEVEL, 1, NULL))
        return (size_t)compiler.next == graph.ops.count ||
               podsim_fail(err, PODSIM_INTERNAL, "operation %d lies apart from its loop",
                           compiler.next);
    free(out->phases);
    free(out->streams);
    return step_schedule(graph, out, err);
}

static void release_scheduled(struct scheduled_step *scheduled)
{
    schedule_release(&scheduled->schedule);
    table_release(&scheduled->known_times, free);
    table_release(&scheduled->apart, step_destroy);
    free(scheduled);
}

void step_release(struct step *step)
{
    if (step->scheduled)
        release_scheduled(step->scheduled);
    free(step->phases);
    free(step->streams);
    graph_release(&step->graph);
    *step = (struct step){0};
}

void step_destroy(void *step)
{
    if (step)
        step_release(step);
    free(step);
}

bool cursor_move_on(struct cursor *cursor, double repeats, int phases)
{
    cursor->repeats = floor(cursor->repeats) + 1;
    if (cursor->repeats < repeats)
        return false;
    cursor->repeats = 0;
    if (++cursor->phase < phases)
        return false;
    cursor->phase = 0;
    cursor->step++;
    return true;
}

bool step_communicates(const struct step *step)
{
    for (int i = 0; i < step->count; i++)
        if (step->phases[i].stream_count > 0)
            return true;
    return false;
}

void streams_pack(const struct phase *phase, struct byte_buffer *buffer)
{
    PUT(buffer, phase->stream_count);
    for (int i = 0; i < phase->stream_count; i++) {
        struct collective collective = *phase->streams[i].collective;
        const struct rank_groups *groups = collective.groups;
        const double *weights = collective.weights;
        collective.groups = NULL;
        collective.weights = NULL;
        PUT(buffer, collective);
        byte_buffer_put_array(buffer, weights, collective.weight_count, sizeof *weights);
        byte_buffer_put_array(buffer, groups, groups ? rank_groups_bytes(groups) : 0, 1);
        PUT(buffer, phase->streams[i].repeat);
    }
}

struct phase streams_unpack(struct byte_buffer *buffer)
{
    int count;
    TAKE(buffer, count);
    struct comm_stream *streams = allocate(count, sizeof *streams);
    for (int i = 0; i < count; i++) {
        struct collective *collective = allocate(1, sizeof *collective);
        TAKE(buffer, *collective);
        collective->weights =
            byte_buffer_take_array(buffer, &collective->weight_count, sizeof(double));
        size_t bytes;
        collective->groups = byte_buffer_take_array(buffer, &bytes, 1);
        TAKE(buffer, streams[i].repeat);
        streams[i].collective = collective;
    }
    return (struct phase){.streams = streams, .stream_count = count};
}
