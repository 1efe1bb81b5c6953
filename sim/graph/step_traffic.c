/* Collectives of about one size are merged, over ever wider ranges until few kinds are left. None
 * is left out, since a light one may be all that crosses a shared link. */
#include "sim/graph/step_traffic.h"

#include <stdlib.h>

enum { WANTED_KINDS = 16 };

/* Of a range, in powers of two. The first keeps all sizes apart, and the last none. */
static const double widths[] = {0, 0.25, 1, 2, 4, 8, 16, INFINITY};

/* Collectives on the same ranks, or such merged ones on different ranks. */
struct merged {
    const struct collective *first;
    double size_range;
    double runs, bytes;    /* of them all, in a step */
    struct int_list parts; /* the step's phases, or else the merged ones */
};

struct merger {
    LIST(struct merged) list;
    struct table numbers; /* by likeness */
};

/* It has no padding. */
struct likeness {
    struct collective collective;
    double size_range, runs_range, group_size;
};

static double range_of(double value, double width)
{
    return width > 0 ? floor(log2(value + 1) / width) : value;
}

static void merge(struct merger *merger, struct likeness likeness, int number,
                  const struct merged *part)
{
    likeness.collective.bytes = 0;
    size_t place = table_number(&merger->numbers, &likeness, sizeof likeness, merger->list.count);
    if (place == merger->list.count)
        APPEND(merger->list, (struct merged){part->first, .size_range = likeness.size_range});
    struct merged *merged = &merger->list.items[place];
    merged->runs += part->runs;
    merged->bytes += part->bytes;
    APPEND(merged->parts, number);
}

static void merger_release(struct merger *merger)
{
    for (size_t i = 0; i < merger->list.count; i++)
        free(merger->list.items[i].parts.items);
    free(merger->list.items);
    table_release(&merger->numbers, free);
}

static struct merger merge_sizes(const struct step *step, double width)
{
    struct merger merger = {0};
    for (int phase = 0; phase < step->count; phase++) {
        const struct collective *collective = step->phases[phase].streams->collective;
        double runs = step->phases[phase].repeat;
        double bytes = (double)collective->bytes;
        if (runs > 0)
            merge(&merger, (struct likeness){*collective, .size_range = range_of(bytes, width)},
                  phase, &(struct merged){collective, .runs = runs, .bytes = runs * bytes});
    }
    return merger;
}

static struct merger merge_groups(const struct merger *sizes, double width)
{
    struct merger merger = {0};
    for (size_t i = 0; i < sizes->list.count; i++) {
        const struct merged *part = &sizes->list.items[i];
        const struct rank_groups *groups = part->first->groups;
        struct likeness likeness = {*part->first, part->size_range, range_of(part->runs, width),
                                    groups ? groups->size : 0};
        likeness.collective.groups = NULL;
        merge(&merger, likeness, (int)i, part);
    }
    return merger;
}

/* Of the mean size, in all its groups at once. */
static void add_kind(const struct merger *sizes, const struct merged *kind, struct graph *graph)
{
    struct op op = {OP_COLLECTIVE, fmax(1, round(kind->runs / (double)kind->parts.count)),
                    .collective = *kind->first};
    op.collective.bytes = (uint64_t)round(kind->bytes / kind->runs);
    if (op.collective.weights)
        op.collective.weights =
            duplicate(op.collective.weights, op.collective.weight_count, sizeof(double));
    struct int_list ranks = {0};
    for (size_t i = 0; op.collective.groups && i < kind->parts.count; i++) {
        const struct rank_groups *groups = sizes->list.items[kind->parts.items[i]].first->groups;
        for (size_t j = 0; j < rank_groups_ranks(groups); j++)
            APPEND(ranks, groups->ranks[j]);
    }
    if (op.collective.groups) {
        int size = op.collective.groups->size;
        op.collective.groups = graph_add_groups(graph, ranks.items, (int)ranks.count / size, size);
    }
    free(ranks.items);
    graph_add(graph, op, TOP_LEVEL, NULL, 0);
}

static struct step *traffic_of(const struct merger *sizes, const struct merger *kinds)
{
    int count = (int)kinds->list.count;
    struct step *traffic = allocate(1, sizeof *traffic);
    for (int i = 0; i < count; i++)
        add_kind(sizes, &kinds->list.items[i], &traffic->graph);
    traffic->count = count + 1;
    traffic->phases = allocate(count + 1, sizeof *traffic->phases);
    traffic->streams = allocate(count, sizeof *traffic->streams);
    for (int i = 0; i < count; i++) {
        const struct op *op = &traffic->graph.ops.items[i];
        traffic->streams[i] = (struct comm_stream){&op->collective, .repeat = 1};
        traffic->phases[i] =
            (struct phase){op->repeat, .streams = &traffic->streams[i], .stream_count = 1};
    }
    traffic->phases[count] = (struct phase){.repeat = 1};
    return traffic;
}

static int *kinds_by_phase(const struct merger *sizes, const struct merger *kinds, int phases)
{
    int *kind_of = allocate(phases, sizeof *kind_of);
    for (int phase = 0; phase < phases; phase++)
        kind_of[phase] = -1;
    for (size_t kind = 0; kind < kinds->list.count; kind++) {
        const struct int_list *parts = &kinds->list.items[kind].parts;
        for (size_t i = 0; i < parts->count; i++) {
            const struct int_list *own = &sizes->list.items[parts->items[i]].parts;
            for (size_t j = 0; j < own->count; j++)
                kind_of[own->items[j]] = (int)kind;
        }
    }
    return kind_of;
}

void step_sum_up_traffic(const struct step *step)
{
    for (const double *width = widths; !step->scheduled->traffic; width++) {
        struct merger sizes = merge_sizes(step, *width);
        struct merger kinds = merge_groups(&sizes, *width);
        if (kinds.list.count <= WANTED_KINDS || isinf(*width)) {
            step->scheduled->traffic = traffic_of(&sizes, &kinds);
            step->scheduled->kind_of = kinds_by_phase(&sizes, &kinds, step->count);
        }
        merger_release(&sizes);
        merger_release(&kinds);
    }
}
