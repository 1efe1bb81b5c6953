#include "ranks.h"

#include "suite.h"

struct outcomes run_ranks(struct rank_launcher launcher)
{
    struct outcomes outcomes = {0};
    struct podsim_error err = {0};
    if (launcher.options.timeout_s == 0)
        launcher.options.timeout_s = 40;
    ck_assert_int_le(launcher.ranks, MAX_TEST_RANKS);
    ck_assert_msg(rank_launcher_run(&launcher, outcomes.of, &err), "%s", err.message);
    return outcomes;
}

void assert_all_succeed(struct rank_launcher launcher)
{
    for (launcher.transport = TRANSPORT_THREADS; launcher.transport <= TRANSPORT_TCP;
         launcher.transport++) {
        struct outcomes outcomes = run_ranks(launcher);
        for (int rank = 0; rank < launcher.ranks; rank++)
            ck_assert_msg(outcomes.of[rank].status == PODSIM_OK, "transport %d, rank %d: %s",
                          launcher.transport, rank, outcomes.of[rank].message);
    }
}

void assert_all_fail(struct rank_launcher launcher, enum podsim_status status, const char *text)
{
    for (launcher.transport = TRANSPORT_THREADS; launcher.transport <= TRANSPORT_TCP;
         launcher.transport++) {
        struct outcomes outcomes = run_ranks(launcher);
        int witnesses = 0;
        for (int rank = 0; rank < launcher.ranks; rank++) {
            const struct podsim_error *outcome = &outcomes.of[rank];
            ck_assert_msg(outcome->status == status || outcome->status == PODSIM_REMOTE_ABORT,
                          "rank %d ended with status %d", rank, outcome->status);
            assert_contains(outcome->message, text);
            witnesses += outcome->status == status;
        }
        ck_assert_int_gt(witnesses, 0);
    }
}

bool barrier(struct podsim_comm *comm, struct podsim_error *err)
{
    struct podsim_call call = {.operation = PODSIM_BARRIER};
    return podsim_comm_run(comm, NULL, &call, NULL, NULL, NULL, err);
}
