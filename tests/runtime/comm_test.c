/* What communicators do when all goes well, on both transports. */
#include "collective/algorithms.h"
#include "ranks.h"
#include "runtime/frame.h"
#include "suite.h"
#include "support/memory.h"

#include <stdlib.h>

static bool send_number(struct podsim_comm *comm, int peer, uint64_t tag, int32_t number,
                        struct podsim_error *err)
{
    return podsim_comm_send(comm, peer, tag, &(struct podsim_array){&number, 1, PODSIM_I32}, err);
}

static bool expect_number(struct podsim_comm *comm, int peer, uint64_t tag, int32_t expected,
                          struct podsim_error *err)
{
    int32_t number = 0;
    return podsim_comm_receive(comm, peer, tag, &(struct podsim_array){&number, 1, PODSIM_I32},
                               NULL, err) &&
           EXPECT(number == expected, err);
}

static bool sum_again_and_again(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    struct podsim_call call = {.operation = PODSIM_ALL_REDUCE, .type = PODSIM_I32, .count = 1};
    int ranks = podsim_comm_ranks(comm);
    for (int32_t turn = 1; turn <= 50; turn++) {
        int32_t own = turn * (podsim_comm_rank(comm) + 1);
        int32_t sum = 0;
        if (!podsim_comm_run(comm, NULL, &call, NULL, &own, &sum, err) ||
            !EXPECT(sum == turn * ranks * (ranks + 1) / 2, err))
            return false;
    }
    return true;
}

START_TEST(successive_collectives_do_not_mix)
{
    assert_all_succeed((struct rank_launcher){.ranks = 1, .work = sum_again_and_again});
    assert_all_succeed((struct rank_launcher){.ranks = 5, .work = sum_again_and_again});
}
END_TEST

static bool receive_out_of_order(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    int peer = 1 - podsim_comm_rank(comm);
    return send_number(comm, peer, 1, 10, err) && send_number(comm, peer, UINT64_MAX, 20, err) &&
           send_number(comm, peer, 1, 30, err) && barrier(comm, err) &&
           expect_number(comm, peer, UINT64_MAX, 20, err) &&
           expect_number(comm, peer, 1, 10, err) && expect_number(comm, peer, 1, 30, err);
}

START_TEST(messages_match_by_tag_then_age_and_outlast_a_collective)
{
    assert_all_succeed((struct rank_launcher){.ranks = 2, .work = receive_out_of_order});
}
END_TEST

static bool report_to_rank_0(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    int rank = podsim_comm_rank(comm);
    if (!send_number(comm, 0, 7, 100 + rank, err))
        return false;
    unsigned received = 0;
    for (int i = 0; rank == 0 && i < podsim_comm_ranks(comm); i++) {
        int32_t number = 0;
        int source = 0;
        if (!podsim_comm_receive(comm, PODSIM_ANY_RANK, 7,
                                 &(struct podsim_array){&number, 1, PODSIM_I32}, &source, err) ||
            !EXPECT(number == 100 + source, err))
            return false;
        received |= 1U << source;
    }
    return EXPECT(rank != 0 || received == 0xf, err);
}

START_TEST(a_receive_from_any_rank_names_the_sender_even_if_it_has_left)
{
    assert_all_succeed((struct rank_launcher){.ranks = 4, .work = report_to_rank_0});
}
END_TEST

static bool swap(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    uint64_t length = *(const uint64_t *)context;
    uint32_t rank = (uint32_t)podsim_comm_rank(comm);
    uint32_t peer = 1 - rank;
    uint32_t *values = allocate(length, sizeof *values);
    for (uint32_t i = 0; i < length; i++)
        values[i] = 2 * i + rank;
    struct podsim_array array = {values, length, PODSIM_U32};
    bool swapped = podsim_comm_send(comm, (int)peer, 0, &array, err) &&
                   podsim_comm_receive(comm, (int)peer, 0, &array, NULL, err);
    for (uint32_t i = 0; swapped && i < length; i++)
        swapped = EXPECT(values[i] == 2 * i + peer, err);
    free(values);
    return swapped;
}

START_TEST(two_ranks_can_both_send_first_whatever_the_size)
{
    uint64_t frame = PODSIM_MAX_FRAME_BYTES / sizeof(uint32_t);
    uint64_t lengths[] = {0, frame, 2 * frame + 1};
    for (size_t i = 0; i < LENGTH(lengths); i++)
        assert_all_succeed(
            (struct rank_launcher){.ranks = 2, .work = swap, .context = &lengths[i]});
}
END_TEST

/* The first receive of each rank can be met only after its later steps have run. */
static void build_answer_first(const struct podsim_task *task, struct podsim_plan *plan)
{
    struct podsim_range input = {.buffer = PODSIM_INPUT, .length = task->call->count};
    struct podsim_range output = {.buffer = PODSIM_OUTPUT, .length = task->call->count};
    struct podsim_range nothing = {.buffer = PODSIM_OUTPUT};
    struct podsim_tag question = {.lane = 0};
    struct podsim_tag answer = {.lane = 1};
    int peer = 1 - task->rank;
    podsim_plan_receive(plan, PODSIM_AT_ONCE, peer, answer, output);
    int asked = podsim_plan_receive(plan, PODSIM_AT_ONCE, peer, question, nothing);
    podsim_plan_send(plan, asked, peer, answer, input);
    podsim_plan_send(plan, PODSIM_AT_ONCE, peer, question, nothing);
}

static bool answer_first(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    const struct podsim_algorithm own = {
        .name = "answer_first", .operations = 1U << PODSIM_PERMUTE, .build = build_answer_first};
    struct podsim_call call = {.operation = PODSIM_PERMUTE, .type = PODSIM_I32, .count = 1};
    int32_t rank = podsim_comm_rank(comm);
    int32_t received = -1;
    return podsim_comm_run(comm, &own, &call, NULL, &rank, &received, err) &&
           EXPECT(received == 1 - rank, err);
}

START_TEST(steps_run_when_they_can_and_not_in_their_order)
{
    assert_all_succeed((struct rank_launcher){.ranks = 2, .work = answer_first});
}
END_TEST

static bool count_a_ring(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    struct podsim_call call = {.operation = PODSIM_ALL_REDUCE, .type = PODSIM_F32, .count = 40};
    const float input[40] = {0};
    float output[40];
    if (!podsim_comm_run(comm, &podsim_ring, &call, NULL, input, output, err))
        return false;
    /* Six rounds, each 40 bytes out and 40 in. The first three fold. */
    struct podsim_statistics statistics = podsim_comm_statistics(comm);
    return EXPECT(strcmp(statistics.algorithm, "ring") == 0, err) &&
           EXPECT(statistics.transferred_bytes == 480, err) && EXPECT(statistics.folds == 3, err);
}

START_TEST(statistics_count_the_bytes_and_folds_of_a_ring)
{
    assert_all_succeed((struct rank_launcher){.ranks = 4, .work = count_a_ring});
}
END_TEST

START_TEST(a_communicator_needs_ranks_and_a_valid_timeout)
{
    struct podsim_comm *comms[2];
    struct podsim_error err;

    ck_assert(!podsim_comm_create_threads(0, NULL, comms, &err));
    ck_assert_int_eq(err.status, PODSIM_INVALID);
    ck_assert(!podsim_comm_create_threads(2, &(struct podsim_comm_options){.timeout_s = -1}, comms,
                                          &err));
    assert_contains(err.message, "timeout");
}
END_TEST

SUITE(successive_collectives_do_not_mix, messages_match_by_tag_then_age_and_outlast_a_collective,
      a_receive_from_any_rank_names_the_sender_even_if_it_has_left,
      two_ranks_can_both_send_first_whatever_the_size,
      steps_run_when_they_can_and_not_in_their_order,
      statistics_count_the_bytes_and_folds_of_a_ring,
      a_communicator_needs_ranks_and_a_valid_timeout)
