#include "collective/workspace.h"
#include "suite.h"

enum { COUNT = 8 };

static const struct podsim_call call = {
    .operation = PODSIM_ALL_REDUCE, .type = PODSIM_U8, .reduction = PODSIM_MEAN, .count = COUNT};
static const uint8_t input[COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};

/* For one of two ranks, whose plan uses `length` elements of each buffer. */
static struct podsim_workspace open_workspace(uint64_t length, uint8_t output[COUNT])
{
    struct podsim_group group = podsim_group_flat(2);
    struct podsim_plan plan = {.length = {length, length, length}};
    struct podsim_workspace workspace;
    ck_assert(podsim_workspace_open(&workspace, &call, &group, 0, &plan, input, output, NULL));
    return workspace;
}

START_TEST(a_send_packs_its_runs_with_the_first_stride_fastest)
{
    uint8_t output[COUNT];
    struct podsim_workspace workspace = open_workspace(COUNT, output);
    struct podsim_step send = {.action = PODSIM_SEND,
                               .from = {PODSIM_INPUT, 1, 1, {{2, 4}, {0, 0}, {2, 1}}}};
    uint8_t message[4];

    podsim_workspace_pack(&workspace, &send, message);

    ck_assert_uint_eq(podsim_message_bytes(&send, PODSIM_U8), 4);
    ck_assert_mem_eq(message, ((uint8_t[]){2, 6, 3, 7}), 4);
    podsim_workspace_release(&workspace);
}
END_TEST

START_TEST(a_fold_may_stride_its_two_ranges_differently)
{
    uint8_t output[COUNT] = {0};
    struct podsim_workspace workspace = open_workspace(COUNT, output);
    struct podsim_step fold = {.action = PODSIM_FOLD,
                               .from = {PODSIM_INPUT, 0, 3, {{2, 5}}},
                               .to = {PODSIM_OUTPUT, 0, 2, {{3, 3}}}};

    ck_assert(podsim_workspace_apply(&workspace, &fold, (uint8_t[]){10, 20, 30, 40, 50, 60}, NULL));

    ck_assert_mem_eq(output, ((uint8_t[]){11, 22, 0, 33, 46, 0, 57, 68}), COUNT);
    podsim_workspace_release(&workspace);
}
END_TEST

START_TEST(padding_is_zero_and_never_reaches_the_caller)
{
    uint8_t output[COUNT];
    struct podsim_workspace workspace = open_workspace(COUNT + 2, output);
    struct podsim_step shift = {.action = PODSIM_COPY,
                                .from = {.buffer = PODSIM_INPUT, .offset = 2, .length = COUNT},
                                .to = {.buffer = PODSIM_OUTPUT, .length = COUNT}};

    ck_assert(podsim_workspace_apply(&workspace, &shift, NULL, NULL));
    podsim_workspace_finish(&workspace);

    /* 3 to 8 and two zeroes, halved by the mean. */
    ck_assert_mem_eq(output, ((uint8_t[]){1, 2, 2, 3, 3, 4, 0, 0}), COUNT);
    podsim_workspace_release(&workspace);
}
END_TEST

SUITE(a_send_packs_its_runs_with_the_first_stride_fastest,
      a_fold_may_stride_its_two_ranges_differently, padding_is_zero_and_never_reaches_the_caller)
