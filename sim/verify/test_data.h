/* Real buffers for every rank of a collective: known inputs, and a check of the outputs. */
#ifndef SIM_VERIFY_TEST_DATA_H
#define SIM_VERIFY_TEST_DATA_H

#include "collective/build.h"

struct verification {
    bool verified;   /* every rank holds exactly what the operation defines */
    uint64_t digest; /* of every rank's output, in rank order */
};

struct test_data;

/* Refuses, with PODSIM_INVALID and a size that would do, a run whose buffers would not fit the
 * memory limit. Call it first. */
bool test_data_fits(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                    const struct podsim_group *group, struct podsim_error *err);

/* Borrows both. Outputs are shared with child processes. */
struct test_data *test_data_create(const struct podsim_call *call,
                                   const struct podsim_group *group);
void test_data_destroy(struct test_data *data);

const void *test_data_input(const struct test_data *data, int rank);
void *test_data_output(const struct test_data *data, int rank);

struct verification test_data_verify(const struct test_data *data);

#endif
