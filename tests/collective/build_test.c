/* What podsim_plan_build lets through. */
#include "collective/build.h"
#include "suite.h"

enum { RANKS = 4, COUNT = 8, NOW = PODSIM_AT_ONCE };

#define RANGE(name, first, elements)                                                               \
    {                                                                                              \
        PODSIM_##name, (first), .length = (elements)                                               \
    }

/* A plan's builder has no context of its own, so the step rides in the call. */
static void build_one_step(const struct podsim_task *task, struct podsim_plan *plan)
{
    podsim_plan_scratch(plan, COUNT);
    struct podsim_range nothing = {0};
    int index = podsim_plan_copy(plan, NOW, nothing, nothing);
    plan->steps[index] = *(const struct podsim_step *)task->call->counts.context;
}

static const struct podsim_algorithm rogue = {"rogue", .operations = 1U << PODSIM_ALL_REDUCE,
                                              .build = build_one_step};

START_TEST(an_invalid_plan_is_refused_by_name)
{
    const struct {
        struct podsim_step step;
        const char *problem;
    } cases[] = {
        {{PODSIM_JOIN, .after = {0, NOW}}, "not before it"},
        {{PODSIM_JOIN, .after = {NOW, -2}}, "not before it"},
        {{PODSIM_SEND, 0, .after = {NOW, NOW}}, "no other rank"},
        {{PODSIM_RECEIVE, RANKS, .after = {NOW, NOW}}, "no other rank"},
        {{PODSIM_FOLD, -1, .after = {NOW, NOW}}, "no other rank"},
        {{PODSIM_SEND, 1, {0, -1}, .after = {NOW, NOW}}, "negative tag"},
        {{PODSIM_RECEIVE, 1, .after = {NOW, NOW}, .to = RANGE(INPUT, 0, 1)}, "writes to the input"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = RANGE(INPUT, 1, COUNT)}, "outside"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = RANGE(SCRATCH, COUNT, 1)}, "outside"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = RANGE(BUFFERS, 0, 1)}, "outside"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = RANGE(INPUT, UINT64_MAX, 2)}, "outside"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = {PODSIM_INPUT, 0, 1, {{2, COUNT}}}},
         "outside"},
        {{PODSIM_SEND, 1, .after = {NOW, NOW}, .from = {PODSIM_INPUT, 0, 1, {{3, 1ULL << 63}}}},
         "outside"},
        {{PODSIM_COPY, .after = {NOW, NOW}, RANGE(INPUT, 0, 2), RANGE(OUTPUT, 0, 3)},
         "different sizes"},
        {{PODSIM_COMBINE, .after = {NOW, NOW}, RANGE(INPUT, 0, 7), RANGE(OUTPUT, 0, 2)},
         "whole, plain blocks"},
    };
    struct podsim_group group = podsim_group_flat(RANKS);
    struct podsim_plan plan = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct podsim_call call = {.count = COUNT, .counts.context = &cases[i].step};
        struct podsim_error err;
        ck_assert(!podsim_plan_build(&rogue, &call, &group, 0, &plan, &err));
        ck_assert_int_eq(err.status, PODSIM_ILLEGAL_DECISION);
        assert_contains(err.message, "rogue: step 0 of rank 0");
        assert_contains(err.message, cases[i].problem);
    }
    podsim_plan_release(&plan);
}
END_TEST

START_TEST(peers_become_ranks_of_the_group_and_buffers_grow_to_their_padding)
{
    const struct podsim_group group = {{2, {RANKS, 3, 1}}, .islands = 1};
    const struct podsim_step step = {PODSIM_SEND, 2, .after = {NOW, NOW},
                                     .from = RANGE(INPUT, 6, 2)};
    const struct podsim_call call = {.count = 5, .axes = PODSIM_AXIS_X, .counts.context = &step};
    struct podsim_plan plan = {0};
    ck_assert(podsim_plan_build(&rogue, &call, &group, 1, &plan, NULL));
    ck_assert_int_eq(plan.steps[0].peer, 2 * 3 + 1);
    ck_assert_uint_eq(plan.length[PODSIM_INPUT], 2 * RANKS);
    ck_assert_uint_eq(plan.length[PODSIM_OUTPUT], 5);
    podsim_plan_release(&plan);
}
END_TEST

START_TEST(an_invalid_call_is_refused)
{
    const struct {
        struct podsim_call call;
        int rank;
        const char *cause;
    } cases[] = {
        {{.operation = PODSIM_OPERATIONS}, 0, "unknown operation"},
        {{.operation = PODSIM_BROADCAST, .root = RANKS}, 0, "root is a rank from 0 to 3"},
        {{.axes = 16}, 0, "no such axes"},
        {{.channels = PODSIM_MAX_CHANNELS + 1}, 0, "channels"},
        {{.operation = PODSIM_ALL_TO_ALL_V}, 0, "needs counts"},
        {{.count = UINT64_MAX / RANKS}, 0, "too many elements"},
        {{.operation = PODSIM_BARRIER}, 0, "rogue cannot do barrier"},
        {{.count = 1}, RANKS, "no rank 4"},
    };
    struct podsim_group group = podsim_group_flat(RANKS);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct podsim_plan plan = {0};
        struct podsim_error err;
        ck_assert(!podsim_plan_build(&rogue, &cases[i].call, &group, cases[i].rank, &plan, &err));
        assert_contains(err.message, cases[i].cause);
    }
}
END_TEST

SUITE(an_invalid_plan_is_refused_by_name,
      peers_become_ranks_of_the_group_and_buffers_grow_to_their_padding, an_invalid_call_is_refused)
