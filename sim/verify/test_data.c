#include "sim/verify/test_data.h"

#include "sim/verify/pattern.h"
#include "support/memory.h"
#include "support/process.h"
#include "support/table.h"

#include <stdlib.h>
#include <string.h>

/* Outputs start as this, so that one which no step wrote cannot pass for zeroes. */
enum { UNWRITTEN = 0xa5 };

struct buffers {
    struct podsim_array input;
    struct podsim_array output;
};

struct test_data {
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

static struct pattern pattern_of(const struct test_data *data, int rank)
{
    int first = podsim_team_member(data->group, data->call, rank, 0);
    return (struct pattern){data->call, data->team_ranks, hash_mix((uint64_t)first + 1)};
}

static void create_input(struct test_data *data, int rank, uint64_t length)
{
    const struct podsim_call *call = data->call;
    struct podsim_array input = {allocate(length, podsim_type_size(call->type)), length,
                                 call->type};
    struct pattern pattern = pattern_of(data, rank);
    pattern_fill(&pattern, podsim_team_position(data->group, call, rank), &input);
    data->buffers[rank].input = input;
}

static void place_outputs(struct test_data *data)
{
    data->outputs = shared_allocate(data->output_bytes);
    memset(data->outputs, UNWRITTEN, data->output_bytes);
    char *next = data->outputs;
    for (int rank = 0; rank < data->ranks; rank++) {
        data->buffers[rank].output.data = next;
        next += bytes_of(&data->buffers[rank].output);
    }
}

struct test_data *test_data_create(const struct podsim_call *call, const struct podsim_group *group)
{
    struct test_data *data = allocate(1, sizeof *data);
    *data = (struct test_data){.call = call, .group = group, .team = podsim_team(group, call)};
    data->ranks = podsim_group_ranks(group);
    data->team_ranks = podsim_group_ranks(&data->team);
    data->buffers = allocate(data->ranks, sizeof *data->buffers);
    for (int rank = 0; rank < data->ranks; rank++) {
        struct podsim_lengths lengths = podsim_call_lengths(call, group, rank);
        create_input(data, rank, lengths.input);
        data->buffers[rank].output = (struct podsim_array){NULL, lengths.output, call->type};
        data->output_bytes += bytes_of(&data->buffers[rank].output);
    }
    place_outputs(data);
    return data;
}

void test_data_destroy(struct test_data *data)
{
    if (!data)
        return;
    for (int rank = 0; rank < data->ranks; rank++)
        free(data->buffers[rank].input.data);
    shared_free(data->outputs, data->output_bytes);
    free(data->buffers);
    free(data);
}

const void *test_data_input(const struct test_data *data, int rank)
{
    return data->buffers[rank].input.data;
}

void *test_data_output(const struct test_data *data, int rank)
{
    return data->buffers[rank].output.data;
}

/* The check of one team. Arrays are indexed by position. */
struct team_check {
    const struct test_data *data;
    struct buffers *members;
    struct podsim_array reduced; /* all inputs folded, if the operation reduces */
    uint64_t *consumed;          /* how much of each input earlier positions have taken */
};

/* Whether `count` elements of an output, from `at` on, are those of `source` from `from` on. */
static bool matches(const struct podsim_array *output, uint64_t at,
                    const struct podsim_array *source, uint64_t from, uint64_t count)
{
    size_t size = podsim_type_size(output->type);
    return memcmp((const char *)output->data + at * size, (const char *)source->data + from * size,
                  count * size) == 0;
}

/* Whether an output is a piece of every input in turn. An all-to-all splits each input up. */
static bool matches_pieces(const struct team_check *check, int position)
{
    const struct podsim_call *call = check->data->call;
    bool varies = call->operation == PODSIM_ALL_TO_ALL_V;
    bool splits = varies || call->operation == PODSIM_ALL_TO_ALL;
    uint64_t at = 0;
    for (int source = 0; source < check->data->team_ranks; source++) {
        uint64_t count =
            varies ? call->counts.between(call->counts.context, source, position) : call->count;
        if (!matches(&check->members[position].output, at, &check->members[source].input,
                     check->consumed[source], count))
            return false;
        at += count;
        if (splits)
            check->consumed[source] += count;
    }
    return true;
}

static int previous_on_ring(const struct test_data *data, int position)
{
    int place = podsim_ring_position(&data->team, position);
    return podsim_ring_rank(&data->team, (place + data->team_ranks - 1) % data->team_ranks);
}

static bool is_correct(const struct team_check *check, int position)
{
    const struct podsim_call *call = check->data->call;
    const struct buffers *members = check->members;
    const struct podsim_array *output = &members[position].output;
    uint64_t own_block = (uint64_t)position * call->count;
    if (output->length == 0)
        return true;
    switch (call->operation) {
    case PODSIM_ALL_REDUCE:
    case PODSIM_REDUCE:
        return matches(output, 0, &check->reduced, 0, call->count);
    case PODSIM_REDUCE_SCATTER:
        return matches(output, 0, &check->reduced, own_block, call->count);
    case PODSIM_BROADCAST:
        return matches(output, 0, &members[call->root].input, 0, call->count);
    case PODSIM_SCATTER:
        return matches(output, 0, &members[call->root].input, own_block, call->count);
    case PODSIM_PERMUTE:
        return matches(output, 0, &members[previous_on_ring(check->data, position)].input, 0,
                       call->count);
    default:
        return matches_pieces(check, position);
    }
}

static bool team_is_correct(const struct test_data *data, int first)
{
    const struct podsim_call *call = data->call;
    uint64_t length =
        podsim_operation_reduces(call->operation) ? data->buffers[first].input.length : 0;
    struct team_check check = {
        .data = data,
        .members = allocate(data->team_ranks, sizeof *check.members),
        .reduced = {allocate(length, podsim_type_size(call->type)), length, call->type},
        .consumed = allocate(data->team_ranks, sizeof *check.consumed),
    };
    for (int position = 0; position < data->team_ranks; position++)
        check.members[position] =
            data->buffers[podsim_team_member(data->group, call, first, position)];
    struct pattern pattern = pattern_of(data, first);
    pattern_reduce(&pattern, &check.reduced);

    bool correct = true;
    for (int position = 0; correct && position < data->team_ranks; position++)
        correct = is_correct(&check, position);
    free(check.members);
    free(check.reduced.data);
    free(check.consumed);
    return correct;
}

struct verification test_data_verify(const struct test_data *data)
{
    struct verification verification = {true, hash_bytes(0, data->outputs, data->output_bytes)};
    for (int rank = 0; verification.verified && rank < data->ranks; rank++)
        if (podsim_team_position(data->group, data->call, rank) == 0)
            verification.verified = team_is_correct(data, rank);
    return verification;
}
