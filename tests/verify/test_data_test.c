/* The check passes outputs built directly from the inputs, and no others. */
#include "sim/verify/test_data.h"
#include "suite.h"

/* Too many ranks for a 16-bit float to count, and enough elements for each to contribute. */
enum { RANKS = 300, COUNT = 600, NOBODY = -1 };

struct mistake {
    int lost;
    int doubled;
    int shifted; /* by one element */
};

static const struct mistake none = {NOBODY, NOBODY, NOBODY};

static void fold_in(const struct test_data *data, const struct podsim_call *call, int rank,
                    uint64_t offset)
{
    struct podsim_array output = {test_data_output(data, 0), COUNT, call->type};
    struct podsim_array input = {(void *)test_data_input(data, rank), COUNT - offset, call->type};
    ck_assert(podsim_reduce_values_into(&output, offset, &input, call->reduction, NULL, NULL));
}

/* Reduces onto rank 0, in an order that the check does not use. */
static bool passes(const struct test_data *data, const struct podsim_call *call,
                   struct mistake mistake)
{
    struct podsim_array output = {test_data_output(data, 0), COUNT, call->type};
    memcpy(output.data, test_data_input(data, 0), COUNT * podsim_type_size(call->type));
    for (int rank = RANKS - 1; rank > 0; rank--) {
        if (rank != mistake.lost)
            fold_in(data, call, rank, rank == mistake.shifted);
        if (rank == mistake.doubled)
            fold_in(data, call, rank, 0);
    }
    podsim_reduce_finish(&output, call->reduction, RANKS);
    return test_data_verify(data).verified;
}

static bool ignores_repeats(enum podsim_reduction reduction)
{
    return reduction == PODSIM_MIN || reduction == PODSIM_MAX || reduction == PODSIM_BIT_AND ||
           reduction == PODSIM_BIT_OR;
}

/* A sum that wraps below the number of ranks leaves no mean to get wrong. */
static bool is_always_zero(const struct podsim_call *call)
{
    return call->type == PODSIM_U8 && call->reduction == PODSIM_MEAN;
}

static void check_mistakes(const struct test_data *data, const struct podsim_call *call)
{
    const char *type = podsim_type_name(call->type);
    const char *reduction = podsim_reduction_name(call->reduction);
    ck_assert_msg(!passes(data, call, (struct mistake){299, NOBODY, NOBODY}), "%s %s: lost", type,
                  reduction);
    ck_assert_msg(ignores_repeats(call->reduction) ||
                      !passes(data, call, (struct mistake){NOBODY, 150, NOBODY}),
                  "%s %s: doubled", type, reduction);
    ck_assert_msg(!passes(data, call, (struct mistake){NOBODY, NOBODY, 7}), "%s %s: shifted", type,
                  reduction);
}

static void check_reduction(const struct podsim_call *call)
{
    struct podsim_group group = podsim_group_flat(RANKS);
    struct test_data *data = test_data_create(call, &group);
    ck_assert_msg(passes(data, call, none), "%s %s: refused", podsim_type_name(call->type),
                  podsim_reduction_name(call->reduction));
    if (!is_always_zero(call))
        check_mistakes(data, call);
    test_data_destroy(data);
}

START_TEST(a_lost_doubled_or_shifted_contribution_shows_in_every_reduction)
{
    struct podsim_call call = {.operation = PODSIM_REDUCE, .count = COUNT};
    for (call.type = 0; call.type < PODSIM_TYPES; call.type++)
        for (call.reduction = 0; call.reduction < PODSIM_REDUCTIONS; call.reduction++)
            if (podsim_reduction_check(call.type, call.reduction, NULL))
                check_reduction(&call);
}
END_TEST

/* Copies one 8-byte element from an input to an output. */
static void move(const struct test_data *data, int from, int from_index, int to, int to_index)
{
    ((int64_t *)test_data_output(data, to))[to_index] =
        ((const int64_t *)test_data_input(data, from))[from_index];
}

START_TEST(an_all_to_all_must_transpose)
{
    struct podsim_call call = {.operation = PODSIM_ALL_TO_ALL, .type = PODSIM_I64, .count = 1};
    struct podsim_group group = podsim_group_flat(3);
    struct test_data *data = test_data_create(&call, &group);
    ck_assert(!test_data_verify(data).verified);

    for (int from = 0; from < 3; from++)
        for (int to = 0; to < 3; to++)
            move(data, from, to, to, from);
    struct verification right = test_data_verify(data);
    move(data, 2, 1, 2, 2);
    struct verification wrong = test_data_verify(data);

    ck_assert(right.verified && !wrong.verified);
    ck_assert_uint_ne(right.digest, wrong.digest);
    test_data_destroy(data);
}
END_TEST

START_TEST(a_broadcast_must_come_from_the_root_of_its_own_team)
{
    struct podsim_call call = {.operation = PODSIM_BROADCAST,
                               .type = PODSIM_I64,
                               .count = 1,
                               .root = 1,
                               .axes = PODSIM_AXIS_Y};
    struct podsim_group group = {.shape = {2, {2, 3, 1}}, .islands = 1};
    struct test_data *data = test_data_create(&call, &group);

    for (int rank = 0; rank < 6; rank++)
        move(data, rank < 3 ? 1 : 4, 0, rank, 0);
    ck_assert(test_data_verify(data).verified);

    move(data, 1, 0, 5, 0);
    ck_assert(!test_data_verify(data).verified);
    test_data_destroy(data);
}
END_TEST

SUITE(a_lost_doubled_or_shifted_contribution_shows_in_every_reduction, an_all_to_all_must_transpose,
      a_broadcast_must_come_from_the_root_of_its_own_team)
