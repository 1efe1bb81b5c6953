/* The outline of a `torus` plan against the plan itself. */
#include "collective/algorithms.h"
#include "rig.h"

enum { MOST_RANKS = 120 };

struct totals {
    uint64_t sent[MOST_RANKS]; /* by peer */
    uint64_t received[MOST_RANKS];
    double memory;
};

static struct totals totals_of(const struct podsim_plan *plan)
{
    struct totals totals = {0};
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        totals.memory += podsim_step_memory_elements(step);
        if (step->action == PODSIM_SEND)
            totals.sent[step->peer] += podsim_range_elements(&step->from);
        else if (podsim_step_has_peer(step))
            totals.received[step->peer] += podsim_range_elements(&step->to);
    }
    return totals;
}

static void assert_same_totals(const struct podsim_call *call, const struct podsim_group *group,
                               int chunks)
{
    struct podsim_plan plan = {0};
    for (int rank = 0; rank < podsim_group_ranks(group); rank++) {
        ck_assert(podsim_plan_build(&podsim_torus, call, group, rank, &plan, NULL));
        struct totals real = totals_of(&plan);
        ck_assert(podsim_torus_plan_outline(call, group, rank, chunks, &plan, NULL));
        struct totals outline = totals_of(&plan);
        ck_assert_mem_eq(real.sent, outline.sent, sizeof real.sent);
        ck_assert_mem_eq(real.received, outline.received, sizeof real.received);
        ck_assert_double_eq(real.memory, outline.memory);
    }
    podsim_plan_release(&plan);
}

START_TEST(each_peer_gets_as_much_as_in_the_real_plan)
{
    const struct podsim_shape shapes[] = {box(37, 1, 1), box(2, 5, 12), box(17, 7, 1)};
    const enum podsim_operation operations[] = {PODSIM_ALL_REDUCE, PODSIM_ALL_GATHER,
                                                PODSIM_REDUCE_SCATTER, PODSIM_BROADCAST,
                                                PODSIM_REDUCE};
    for (int shape = 0; shape < 3; shape++) {
        struct podsim_group group = podsim_group_flat(1);
        group.shape = shapes[shape];
        group.wrap[1] = shape == 2;
        for (int i = 0; i < 5; i++)
            for (int chunks = 2; chunks < 50; chunks *= 4)
                assert_same_totals(&(struct podsim_call){operations[i], .count = 9001}, &group,
                                   chunks);
    }
}
END_TEST

START_TEST(its_steps_do_not_grow_with_the_line)
{
    const struct podsim_call call = {PODSIM_ALL_REDUCE, .count = 1 << 20};
    const struct podsim_group line = podsim_group_flat(100000);
    struct podsim_plan plan = {0};
    ck_assert(podsim_torus_plan_outline(&call, &line, 40000, 8, &plan, NULL));
    ck_assert_int_lt(plan.count, 200);
    podsim_plan_release(&plan);
}
END_TEST

SUITE(each_peer_gets_as_much_as_in_the_real_plan, its_steps_do_not_grow_with_the_line)
