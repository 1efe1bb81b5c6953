#include "collective/algorithms.h"
#include "sim/verify/rank_launcher.h"
#include "suite.h"

static const struct podsim_call sum = {
    .operation = PODSIM_ALL_REDUCE, .type = PODSIM_BF16, .count = 1001};

static struct verification verify(enum transport transport,
                                  const struct podsim_algorithm *algorithm,
                                  const struct podsim_call *call, const struct podsim_group *group)
{
    struct podsim_error err = {0};
    struct verification verification = {0};
    double elapsed_s = 0;
    ck_assert_msg(real_run(transport, algorithm, call, group, &elapsed_s, &verification, &err),
                  "%s: %s", algorithm->name, err.message);
    return verification;
}

static struct podsim_error error_of(enum transport transport,
                                    const struct podsim_algorithm *algorithm,
                                    const struct podsim_call *call, int ranks)
{
    struct podsim_group group = podsim_group_flat(ranks);
    struct podsim_error err;
    struct verification verification;
    double elapsed_s = 0;
    ck_assert(!real_run(transport, algorithm, call, &group, &elapsed_s, &verification, &err));
    return err;
}

static uint64_t uneven(const void *context, int from, int to)
{
    (void)context;
    return (uint64_t)(from * to % 4);
}

START_TEST(threads_and_tcp_give_the_same_bytes_for_every_algorithm)
{
    struct podsim_group group = {.shape = {2, {2, 2, 1}}, .islands = 2};
    struct podsim_call call = sum;
    call.counts.between = uneven;
    for (size_t i = 0; podsim_algorithm_at(i); i++) {
        const struct podsim_algorithm *algorithm = podsim_algorithm_at(i);
        for (call.operation = 0; call.operation < PODSIM_OPERATIONS; call.operation++) {
            if (!podsim_algorithm_applies(algorithm, &call, &group, NULL))
                continue;
            struct verification threads = verify(TRANSPORT_THREADS, algorithm, &call, &group);
            struct verification tcp = verify(TRANSPORT_TCP, algorithm, &call, &group);
            ck_assert(threads.verified && tcp.verified);
            ck_assert_uint_eq(threads.digest, tcp.digest);
        }
    }
}
END_TEST

static void build_copy_only(const struct podsim_task *task, struct podsim_plan *plan)
{
    podsim_plan_copy(plan, PODSIM_AT_ONCE,
                     (struct podsim_range){.buffer = PODSIM_INPUT, .length = task->call->count},
                     (struct podsim_range){.buffer = PODSIM_OUTPUT, .length = task->call->count});
}

START_TEST(a_wrong_algorithm_is_not_verified)
{
    const struct podsim_algorithm selfish = {
        .name = "selfish", .operations = 1U << PODSIM_ALL_REDUCE, .build = build_copy_only};
    struct podsim_group group = podsim_group_flat(3);

    ck_assert(!verify(TRANSPORT_THREADS, &selfish, &sum, &group).verified);
    ck_assert(!verify(TRANSPORT_TCP, &selfish, &sum, &group).verified);
}
END_TEST

static void build_unmatched_receive(const struct podsim_task *task, struct podsim_plan *plan)
{
    if (task->rank == 1)
        podsim_plan_receive(plan, PODSIM_AT_ONCE, 2, (struct podsim_tag){0},
                            (struct podsim_range){.buffer = PODSIM_OUTPUT, .length = 1});
}

START_TEST(an_unmatched_receive_is_an_error)
{
    const struct podsim_algorithm lonely = {
        .name = "lonely", .operations = 1U << PODSIM_ALL_REDUCE, .build = build_unmatched_receive};

    struct podsim_error err = error_of(TRANSPORT_THREADS, &lonely, &sum, 3);

    assert_contains(err.message, "rank 2 left while it was still needed");
}
END_TEST

START_TEST(too_many_ranks_are_refused)
{
    struct podsim_error threads = error_of(TRANSPORT_THREADS, &podsim_ring, &sum, 1025);
    struct podsim_error tcp = error_of(TRANSPORT_TCP, &podsim_ring, &sum, 129);

    assert_contains(threads.message, "at most 1024 ranks");
    assert_contains(tcp.message, "at most 128 ranks");
}
END_TEST

START_TEST(too_much_data_is_refused_with_a_size_that_fits)
{
    /* Each of 8 ranks has an input, an output and 14/8 of the size to send: 30 times in all. */
    struct podsim_group group = podsim_group_flat(8);
    struct podsim_call call = {.operation = PODSIM_ALL_REDUCE, .type = PODSIM_U8, .count = 1 << 30};

    struct podsim_error err = error_of(TRANSPORT_THREADS, &podsim_ring, &call, 8);

    ck_assert_int_eq(err.status, PODSIM_INVALID);
    assert_contains(err.message, "a size of 128 MiB would fit");
    call.count = 128 << 20;
    ck_assert(test_data_fits(&podsim_ring, &call, &group, NULL));
}
END_TEST

START_TEST(too_many_steps_are_refused_whatever_the_size)
{
    struct podsim_group group = podsim_group_flat(8960);
    struct podsim_error err;

    ck_assert(!test_data_fits(&podsim_ring, &sum, &group, &err));

    assert_contains(err.message, "too many steps");
}
END_TEST

SUITE(threads_and_tcp_give_the_same_bytes_for_every_algorithm, a_wrong_algorithm_is_not_verified,
      an_unmatched_receive_is_an_error, too_many_ranks_are_refused,
      too_much_data_is_refused_with_a_size_that_fits, too_many_steps_are_refused_whatever_the_size)
