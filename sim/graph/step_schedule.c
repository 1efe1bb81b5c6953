#include "sim/graph/step_schedule.h"

#include <glib.h>
#include <stdlib.h>

static void add_phase(struct step *step, const struct op *op)
{
    struct comm_stream *stream = &step->streams[step->count];
    *stream = (struct comm_stream){&op->collective, 1, op->label};
    step->phases[step->count++] = (struct phase){.streams = stream, .stream_count = 1};
}

static bool number_collectives(struct step *step, struct podsim_error *err)
{
    struct schedule *schedule = &step->scheduled->schedule;
    size_t room = MIN(step->graph.ops.count, MAX_DIFFERENT_COLLECTIVES + 1);
    step->phases = allocate(room, sizeof *step->phases);
    step->streams = allocate(room, sizeof *step->streams);
    struct table numbers = {0};
    for (size_t i = 0; i < step->graph.ops.count && step->count <= MAX_DIFFERENT_COLLECTIVES; i++) {
        const struct op *op = &step->graph.ops.items[i];

        if (op->kind != OP_COLLECTIVE)
            continue;
        int phase = table_number(&numbers, &op->collective, sizeof op->collective, step->count);
        if (phase == step->count)
            add_phase(step, op);
        step->phases[phase].repeat +=
            schedule->bodies.items[body_around(schedule, op)].runs * op->repeat;
        schedule->index.items[i].phase = phase;
    }
    table_release(&numbers, free);
    return step->count <= MAX_DIFFERENT_COLLECTIVES ||
           podsim_fail(err, PODSIM_INVALID,
                       "it is past the limit of %s collectives and sends that differ in their size "
                       "or their ranks",
                       show_count(MAX_DIFFERENT_COLLECTIVES).text);
}

bool step_schedule(struct graph graph, struct step *out, struct podsim_error *err)
{
    *out = (struct step){.graph = graph, .scheduled = allocate(1, sizeof *out->scheduled)};
    out->scheduled->schedule = schedule_of(&graph);
    return number_collectives(out, err);
}
