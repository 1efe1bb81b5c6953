/* Runs a function on every rank of a communicator. Check's assertions work only in the test's own
 * thread, so such a function fails through `err`. */
#ifndef TESTS_RUNTIME_RANKS_H
#define TESTS_RUNTIME_RANKS_H

#include "sim/verify/rank_launcher.h"

enum { MAX_TEST_RANKS = 8 };

#define EXPECT(condition, err)                                                                     \
    ((condition) || podsim_fail(err, PODSIM_INTERNAL, "line %d: expected %s", __LINE__, #condition))

struct outcomes {
    struct podsim_error of[MAX_TEST_RANKS];
};

/* Unless the launcher says otherwise, its timeout is one that only a hang reaches. */
struct outcomes run_ranks(struct rank_launcher launcher);

/* These two run the launcher on each transport in turn. */
void assert_all_succeed(struct rank_launcher launcher);
/* Every rank's error holds `text`. Some have `status`, and the rest are remote aborts. */
void assert_all_fail(struct rank_launcher launcher, enum podsim_status status, const char *text);

bool barrier(struct podsim_comm *comm, struct podsim_error *err);

#endif
