/* From a collective's bytes to the library's call, which counts elements for each rank. */
#include "sim/graph/collective.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool collectives_equal(const struct collective *a, const struct collective *b)
{
    return a == b || memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

bool collective_is_skewed(const struct collective *collective)
{
    return collective->skew > 0 || collective->weights;
}

static uint64_t count_for_destination(const void *counts, int from, int to)
{
    (void)from;
    return ((const uint64_t *)counts)[to];
}

static double weight_of(const struct collective *collective, int rank)
{
    double listed = collective->weights ? collective->weights[rank % collective->weight_count] : 1;
    return listed * pow(rank + 1, -collective->skew);
}

/* Rounding the running total keeps the sum exact. */
static uint64_t *share_out(const struct collective *collective, uint64_t elements, int ranks)
{
    double total = 0;
    for (int rank = 0; rank < ranks; rank++)
        total += weight_of(collective, rank);
    uint64_t *counts = allocate(ranks, sizeof *counts);
    double so_far = 0;
    uint64_t given = 0;
    for (int rank = 0; total > 0 && rank < ranks; rank++) {
        so_far += weight_of(collective, rank);
        counts[rank] = (uint64_t)round(so_far / total * (double)elements) - given;
        given += counts[rank];
    }
    return counts;
}

/* The bytes that each element of a call's `count` adds to the larger buffer. */
static uint64_t unit_bytes(const struct collective *collective, int ranks)
{
    bool has_blocks = collective->operation == PODSIM_ALL_TO_ALL_V;
    if (!has_blocks) {
        const struct podsim_call call = {.operation = collective->operation, .count = 1};
        const struct podsim_group group = podsim_group_flat(ranks);
        struct podsim_lengths lengths = podsim_call_lengths(&call, &group, 0);
        has_blocks = lengths.input > 1 || lengths.output > 1;
    }
    return podsim_type_size(collective->type) * (has_blocks ? ranks : 1);
}

uint64_t collective_rounded_bytes(const struct collective *collective, int ranks)
{
    uint64_t unit = unit_bytes(collective, ranks);
    return (collective->bytes + unit - 1) / unit * unit;
}

struct podsim_group collective_team(const struct collective *collective,
                                    const struct podsim_group *group)
{
    return podsim_team(group,
                       &(struct podsim_call){.axes = collective->axes, .part = collective->part});
}

struct podsim_call collective_call(const struct collective *collective,
                                   const struct podsim_group *group)
{
    struct podsim_group team = collective_team(collective, group);
    int ranks = podsim_group_ranks(&team);
    struct podsim_call call = {
        .operation = collective->operation,
        .type = collective->type,
        .reduction = collective->reduction,
        .count = collective_rounded_bytes(collective, ranks) / unit_bytes(collective, ranks),
        .root = collective->root,
        .axes = collective->axes,
        .channels = collective->channels,
        .part = collective->part,
    };
    if (call.operation == PODSIM_ALL_TO_ALL_V)
        call.counts = (struct podsim_counts){count_for_destination,
                                             share_out(collective, call.count * ranks, ranks)};
    return call;
}

void collective_call_release(struct podsim_call *call)
{
    free((void *)call->counts.context);
    call->counts = (struct podsim_counts){0};
}
