/* However a collective goes wrong, every rank reports why. */
#include "collective/algorithms.h"
#include "ranks.h"
#include "suite.h"

#include <signal.h>

enum { RANKS = 4, ODD_ONE = 2, ROOM = 64 };

struct request {
    const struct podsim_algorithm *algorithm;
    struct podsim_call call;
    struct podsim_layout layout;
};

static struct request usual_request(void)
{
    return (struct request){
        .algorithm = &podsim_direct,
        .call = {.operation = PODSIM_REDUCE, .type = PODSIM_I32, .count = 5},
        .layout = {.group = podsim_group_flat(RANKS)},
    };
}

static bool one_differs(struct podsim_comm *comm, void *odd_request, struct podsim_error *err)
{
    struct request usual = usual_request();
    const struct request *own = podsim_comm_rank(comm) == ODD_ONE ? odd_request : &usual;
    const int32_t input[ROOM] = {0};
    int32_t output[ROOM];
    return podsim_comm_run(comm, own->algorithm, &own->call, &own->layout, input, output, err);
}

/* Puts `odd` back to the usual request for the next case. */
static void assert_noticed(struct request *odd, enum podsim_status status, const char *text)
{
    assert_all_fail((struct rank_launcher){.ranks = RANKS, .work = one_differs, .context = odd},
                    status, text);
    *odd = usual_request();
}

START_TEST(every_rank_reports_what_they_disagree_on)
{
    struct request odd = usual_request();
    odd.call.operation = PODSIM_GATHER;
    assert_noticed(&odd, PODSIM_MISMATCH, "operation: rank 0 has reduce, rank 2 has gather");
    odd.call.type = PODSIM_F32;
    assert_noticed(&odd, PODSIM_MISMATCH, "type: rank 0 has i32, rank 2 has f32");
    odd.call.count = 6;
    assert_noticed(&odd, PODSIM_MISMATCH, "count: rank 0 has 5, rank 2 has 6");
    odd.call.root = 3;
    assert_noticed(&odd, PODSIM_MISMATCH, "root: rank 0 has 0, rank 2 has 3");
    odd.call.reduction = PODSIM_MAX;
    assert_noticed(&odd, PODSIM_MISMATCH, "reduction: rank 0 has sum, rank 2 has max");
    odd.algorithm = &podsim_tree;
    assert_noticed(&odd, PODSIM_MISMATCH, "algorithm: rank 0 has direct, rank 2 has tree");
    odd.layout.group.shape = (struct podsim_shape){2, {2, 2, 1}};
    assert_noticed(&odd, PODSIM_MISMATCH, "disagree on the group");
}
END_TEST

START_TEST(a_call_that_one_rank_refuses_fails_on_all)
{
    struct request odd = usual_request();
    odd.layout.group = podsim_group_flat(3);
    assert_noticed(&odd, PODSIM_INVALID, "the group has 3 ranks");
}
END_TEST

/* Rank 0 means to send more than rank 1 expects. */
static uint64_t private_counts(const void *context, int from, int to)
{
    (void)to;
    return from == 0 && podsim_comm_rank(context) == 0 ? 2 : 1;
}

static bool count_privately(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    struct podsim_call call = {
        .operation = PODSIM_ALL_TO_ALL_V, .type = PODSIM_U8, .counts = {private_counts, comm}};
    const uint8_t input[ROOM] = {0};
    uint8_t output[ROOM];
    return podsim_comm_run(comm, &podsim_direct, &call, NULL, input, output, err) &&
           barrier(comm, err);
}

START_TEST(a_message_of_the_wrong_length_is_a_mismatch)
{
    assert_all_fail((struct rank_launcher){.ranks = 2, .work = count_privately}, PODSIM_MISMATCH,
                    "rank 0 sent 2 bytes, but 1 were expected");
}
END_TEST

static bool send_own_type(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    uint32_t value = 0;
    if (podsim_comm_rank(comm) == 0)
        return podsim_comm_send(comm, 1, 0, &(struct podsim_array){&value, 1, PODSIM_U32}, err) &&
               barrier(comm, err);
    return podsim_comm_receive(comm, 0, 0, &(struct podsim_array){&value, 1, PODSIM_F32}, NULL,
                               err);
}

START_TEST(a_message_of_the_wrong_type_is_a_mismatch)
{
    assert_all_fail((struct rank_launcher){.ranks = 2, .work = send_own_type}, PODSIM_MISMATCH,
                    "rank 0 sent 4 bytes of u32");
}
END_TEST

static bool one_aborts(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    if (podsim_comm_rank(comm) == ODD_ONE)
        podsim_comm_abort(comm, "the loss is NaN");
    return barrier(comm, NULL) ||
           podsim_comm_send(comm, 0, 0, &(struct podsim_array){.type = PODSIM_U8}, err);
}

START_TEST(an_abort_gives_all_its_reason_and_lasts)
{
    assert_all_fail((struct rank_launcher){.ranks = RANKS, .work = one_aborts}, PODSIM_REMOTE_ABORT,
                    "rank 2 gave up: the loss is NaN");
}
END_TEST

static bool one_leaves(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    if (podsim_comm_rank(comm) == ODD_ONE)
        return podsim_fail(err, PODSIM_REMOTE_ABORT, "rank 2 left on purpose");
    return barrier(comm, err);
}

START_TEST(nobody_waits_for_a_rank_that_has_left)
{
    assert_all_fail((struct rank_launcher){.ranks = RANKS, .work = one_leaves}, PODSIM_REMOTE_ABORT,
                    "rank 2 left");
}
END_TEST

/* The kernel closes the sockets of a killed process, and nobody says goodbye. */
static bool one_is_killed(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    (void)context;
    for (int turn = 0; barrier(comm, err); turn++)
        if (turn == 3 && podsim_comm_rank(comm) == ODD_ONE)
            raise(SIGKILL);
    return false;
}

START_TEST(every_survivor_names_a_killed_rank)
{
    struct outcomes outcomes = run_ranks(
        (struct rank_launcher){.transport = TRANSPORT_TCP, .ranks = RANKS, .work = one_is_killed});

    for (int rank = 0; rank < RANKS; rank++) {
        ck_assert_int_eq(outcomes.of[rank].status,
                         rank == ODD_ONE ? PODSIM_IO : PODSIM_REMOTE_ABORT);
        assert_contains(outcomes.of[rank].message, "rank 2");
        assert_contains(outcomes.of[rank].message, "died");
    }
}
END_TEST

START_TEST(a_timeout_names_the_missing_ranks)
{
    struct podsim_comm *comms[3];
    struct podsim_error err;
    ck_assert(podsim_comm_create_threads(3, &(struct podsim_comm_options){.timeout_s = 0.01}, comms,
                                         &err));

    ck_assert(!barrier(comms[0], &err));
    ck_assert_int_eq(err.status, PODSIM_TIMEOUT);
    ck_assert_str_eq(err.message, "timed out after 0.01 s waiting for rank 1, rank 2");

    ck_assert(!barrier(comms[2], &err));
    ck_assert_int_eq(err.status, PODSIM_REMOTE_ABORT);
    assert_contains(err.message, "rank 0 gave up: timed out");
    for (int rank = 0; rank < 3; rank++)
        podsim_comm_destroy(comms[rank]);
}
END_TEST

SUITE(every_rank_reports_what_they_disagree_on, a_call_that_one_rank_refuses_fails_on_all,
      a_message_of_the_wrong_length_is_a_mismatch, a_message_of_the_wrong_type_is_a_mismatch,
      an_abort_gives_all_its_reason_and_lasts, nobody_waits_for_a_rank_that_has_left,
      every_survivor_names_a_killed_rank, a_timeout_names_the_missing_ranks)
