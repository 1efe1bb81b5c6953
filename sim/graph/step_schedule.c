#include "sim/graph/step_schedule.h"

#include <glib.h>
#include <stdlib.h>

enum { TRAFFIC_KINDS = 16 };

/* Collectives that differ only in their lists of ranks. */
struct kind {
    struct int_list phases;
    double runs;   /* of each, on average */
    double weight; /* bytes in a step */
};

static void add_phase(struct step *step, const struct op *op, double repeat)
{
    struct comm_stream *stream = &step->streams[step->count];
    *stream = (struct comm_stream){&op->collective, 1, op->label};
    step->phases[step->count++] = (struct phase){repeat, .streams = stream, .stream_count = 1};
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
        int body = op->loop == TOP_LEVEL ? 0 : schedule->index.items[op->loop].body;
        if (op->kind != OP_COLLECTIVE)
            continue;
        int phase = table_number(&numbers, &op->collective, sizeof op->collective, step->count);
        if (phase == step->count)
            add_phase(step, op, 0);
        step->phases[phase].repeat +=
            schedule->bodies.items[body].runs * op_mean_repeat(&step->graph, op);
        schedule->index.items[i].phase = phase;
    }
    table_release(&numbers, free);
    return step->count <= MAX_DIFFERENT_COLLECTIVES ||
           podsim_fail(err, PODSIM_INVALID,
                       "it is past the limit of %s collectives and sends that differ in their size "
                       "or their ranks",
                       show_count(MAX_DIFFERENT_COLLECTIVES).text);
}

static const struct collective *collective_of(const struct step *step, int phase)
{
    return step->phases[phase].streams->collective;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct kind *first = a;
    const struct kind *second = b;
    return first->weight != second->weight ? (first->weight < second->weight ? 1 : -1)
                                           : first->phases.items[0] - second->phases.items[0];
}

/* Returns how many there are. */
static int find_kinds(const struct step *step, struct kind *kinds)
{
    struct table numbers = {0};
    for (int phase = 0; phase < step->count; phase++) {
        struct {
            struct collective collective;
            long group_size;
        } key = {*collective_of(step, phase), 0};
        key.group_size = key.collective.groups ? key.collective.groups->size : 0;
        key.collective.groups = NULL;
        if (step->phases[phase].repeat == 0)
            continue;
        struct kind *kind = &kinds[table_number(&numbers, &key, sizeof key, numbers.count)];
        APPEND(kind->phases, phase);
        kind->runs += (step->phases[phase].repeat - kind->runs) / (double)kind->phases.count;
        kind->weight = kind->runs * ((double)key.collective.bytes + 1);
    }
    int count = (int)numbers.count;
    table_release(&numbers, free);
    qsort(kinds, count, sizeof *kinds, heaviest_first);
    return count;
}

static struct op op_for_kind(const struct step *step, const struct kind *kind, struct graph *graph)
{
    struct op op = {OP_COLLECTIVE, 1, .collective = *collective_of(step, kind->phases.items[0])};
    if (op.collective.weights)
        op.collective.weights =
            duplicate(op.collective.weights, op.collective.weight_count, sizeof(double));
    if (!op.collective.groups)
        return op;
    struct int_list ranks = {0};
    for (size_t i = 0; i < kind->phases.count; i++) {
        const struct rank_groups *groups = collective_of(step, kind->phases.items[i])->groups;
        for (size_t j = 0; j < rank_groups_ranks(groups); j++)
            APPEND(ranks, groups->ranks[j]);
    }
    int size = op.collective.groups->size;
    op.collective.groups = graph_add_groups(graph, ranks.items, (int)ranks.count / size, size);
    free(ranks.items);
    return op;
}

/* The kinds that are kept also carry the bytes of the others. */
static void sum_up_traffic(const struct step *step)
{
    g_autofree struct kind *kinds = allocate(step->count, sizeof *kinds);
    int count = find_kinds(step, kinds);
    int kept = MIN(count, TRAFFIC_KINDS);
    struct step *traffic = step->scheduled->traffic = allocate(1, sizeof *traffic);
    int *kind_of = step->scheduled->kind_of = allocate(step->count, sizeof *kind_of);
    for (int phase = 0; phase < step->count; phase++)
        kind_of[phase] = -1;
    double weights[2] = {0}; /* of those left out, and of those kept */
    for (int i = 0; i < count; i++) {
        weights[i < kept] += kinds[i].weight;
        for (size_t j = 0; i < kept && j < kinds[i].phases.count; j++)
            kind_of[kinds[i].phases.items[j]] = i;
        if (i < kept)
            graph_add(&traffic->graph, op_for_kind(step, &kinds[i], &traffic->graph), TOP_LEVEL,
                      NULL, 0);
        free(kinds[i].phases.items);
    }
    traffic->phases = allocate(kept + 1, sizeof *traffic->phases);
    traffic->streams = allocate(kept, sizeof *traffic->streams);
    for (int i = 0; i < kept; i++)
        add_phase(traffic, &traffic->graph.ops.items[i],
                  fmax(1, round(kinds[i].runs * (1 + weights[0] / weights[1]))));
    traffic->phases[traffic->count++] = (struct phase){.repeat = 1};
}

bool step_schedule(struct graph graph, struct step *out, struct podsim_error *err)
{
    *out = (struct step){.graph = graph, .scheduled = allocate(1, sizeof *out->scheduled)};
    out->scheduled->schedule = schedule_of(&graph);
    if (!number_collectives(out, err))
        return false;
    sum_up_traffic(out);
    return true;
}
