#include "sim/verify/sample.h"

#include "sim/verify/pattern.h"
#include "sim/verify/shared_memory.h"
#include "support/memory.h"
#include "support/table.h"

#include <stdlib.h>
#include <string.h>

/* Outputs start as this, so that one which no step wrote cannot pass for zeroes. */
enum { UNWRITTEN = 0xa5 };

struct buffers {
    struct podsim_array input;
    struct podsim_array output;
};

struct sample {
    const struct podsim_call *call;
    const struct podsim_group *group;
    struct podsim_group team;
    int ranks;
    int team_ranks;
    struct buffers *buffers; /* of each rank */
    char *outputs;           /* back to back, in rank order */
    size_t output_bytes;
};

static size_t bytes_of(const struct podsim_array *array)
{
    return array->length * podsim_type_size(array->type);
}

static struct pattern pattern_of(const struct sample *sample, int rank)
{
    int first = podsim_team_member(sample->group, sample->call, rank, 0);
    return (struct pattern){sample->call, sample->team_ranks, hash_mix((uint64_t)first + 1)};
}

static void create_input(struct sample *sample, int rank, uint64_t length)
{
    const struct podsim_call *call = sample->call;
    struct podsim_array input = {allocate(length, podsim_type_size(call->type)), length,
                                 call->type};
    struct pattern pattern = pattern_of(sample, rank);
    pattern_fill(&pattern, podsim_team_position(sample->group, call, rank), &input);
    sample->buffers[rank].input = input;
}

static void place_outputs(struct sample *sample)
{
    sample->outputs = shared_allocate(sample->output_bytes);
    memset(sample->outputs, UNWRITTEN, sample->output_bytes);
    char *next = sample->outputs;
    for (int rank = 0; rank < sample->ranks; rank++) {
        sample->buffers[rank].output.data = next;
        next += bytes_of(&sample->buffers[rank].output);
    }
}

struct sample *sample_create(const struct podsim_call *call, const struct podsim_group *group)
{
    struct sample *sample = allocate(1, sizeof *sample);
    *sample = (struct sample){.call = call, .group = group, .team = podsim_team(group, call)};
    sample->ranks = podsim_group_ranks(group);
    sample->team_ranks = podsim_group_ranks(&sample->team);
    sample->buffers = allocate(sample->ranks, sizeof *sample->buffers);
    for (int rank = 0; rank < sample->ranks; rank++) {
        struct podsim_lengths lengths = podsim_call_lengths(call, group, rank);
        create_input(sample, rank, lengths.input);
        sample->buffers[rank].output = (struct podsim_array){NULL, lengths.output, call->type};
        sample->output_bytes += bytes_of(&sample->buffers[rank].output);
    }
    place_outputs(sample);
    return sample;
}

void sample_destroy(struct sample *sample)
{
    if (!sample)
        return;
    for (int rank = 0; rank < sample->ranks; rank++)
        free(sample->buffers[rank].input.data);
    shared_free(sample->outputs, sample->output_bytes);
    free(sample->buffers);
    free(sample);
}

const void *sample_input(const struct sample *sample, int rank)
{
    return sample->buffers[rank].input.data;
}

void *sample_output(const struct sample *sample, int rank)
{
    return sample->buffers[rank].output.data;
}

/* One team before the judge. Arrays go by position. */
struct trial {
    const struct sample *sample;
    struct buffers *members;
    struct podsim_array reduced; /* all inputs folded, if the operation reduces */
    uint64_t *dealt;             /* how much of each input earlier positions have taken */
};

/* Whether `count` elements of an output, from `at` on, are those of `source` from `from` on. */
static bool holds(const struct podsim_array *output, uint64_t at, const struct podsim_array *source,
                  uint64_t from, uint64_t count)
{
    size_t size = podsim_type_size(output->type);
    return memcmp((const char *)output->data + at * size, (const char *)source->data + from * size,
                  count * size) == 0;
}

/* Whether an output is a piece of every input in turn. An all-to-all deals each input out. */
static bool holds_pieces(const struct trial *trial, int position)
{
    const struct podsim_call *call = trial->sample->call;
    bool varies = call->operation == PODSIM_ALL_TO_ALL_V;
    bool deals = varies || call->operation == PODSIM_ALL_TO_ALL;
    uint64_t at = 0;
    for (int source = 0; source < trial->sample->team_ranks; source++) {
        uint64_t count =
            varies ? call->counts.between(call->counts.context, source, position) : call->count;
        if (!holds(&trial->members[position].output, at, &trial->members[source].input,
                   trial->dealt[source], count))
            return false;
        at += count;
        if (deals)
            trial->dealt[source] += count;
    }
    return true;
}

static int previous_on_ring(const struct sample *sample, int position)
{
    int place = podsim_ring_position(&sample->team, position);
    return podsim_ring_rank(&sample->team, (place + sample->team_ranks - 1) % sample->team_ranks);
}

static bool is_right(const struct trial *trial, int position)
{
    const struct podsim_call *call = trial->sample->call;
    const struct buffers *members = trial->members;
    const struct podsim_array *output = &members[position].output;
    uint64_t own_block = (uint64_t)position * call->count;
    if (output->length == 0)
        return true;
    switch (call->operation) {
    case PODSIM_ALL_REDUCE:
    case PODSIM_REDUCE:
        return holds(output, 0, &trial->reduced, 0, call->count);
    case PODSIM_REDUCE_SCATTER:
        return holds(output, 0, &trial->reduced, own_block, call->count);
    case PODSIM_BROADCAST:
        return holds(output, 0, &members[call->root].input, 0, call->count);
    case PODSIM_SCATTER:
        return holds(output, 0, &members[call->root].input, own_block, call->count);
    case PODSIM_PERMUTE:
        return holds(output, 0, &members[previous_on_ring(trial->sample, position)].input, 0,
                     call->count);
    default:
        return holds_pieces(trial, position);
    }
}

static bool team_is_right(const struct sample *sample, int first)
{
    const struct podsim_call *call = sample->call;
    uint64_t length =
        podsim_operation_reduces(call->operation) ? sample->buffers[first].input.length : 0;
    struct trial trial = {
        .sample = sample,
        .members = allocate(sample->team_ranks, sizeof *trial.members),
        .reduced = {allocate(length, podsim_type_size(call->type)), length, call->type},
        .dealt = allocate(sample->team_ranks, sizeof *trial.dealt),
    };
    for (int position = 0; position < sample->team_ranks; position++)
        trial.members[position] =
            sample->buffers[podsim_team_member(sample->group, call, first, position)];
    struct pattern pattern = pattern_of(sample, first);
    pattern_reduce(&pattern, &trial.reduced);

    bool right = true;
    for (int position = 0; right && position < sample->team_ranks; position++)
        right = is_right(&trial, position);
    free(trial.members);
    free(trial.reduced.data);
    free(trial.dealt);
    return right;
}

struct verdict sample_judge(const struct sample *sample)
{
    struct verdict verdict = {true, hash_bytes(0, sample->outputs, sample->output_bytes)};
    for (int rank = 0; verdict.verified && rank < sample->ranks; rank++)
        if (podsim_team_position(sample->group, sample->call, rank) == 0)
            verdict.verified = team_is_right(sample, rank);
    return verdict;
}
