/* Small cases, worked by hand. */
#include "workload.h"

#define TASK(submit, run, ...)                                                                     \
    {                                                                                              \
        .submit_s = submit, .run_s = run, .request = __VA_ARGS__                                   \
    }
#define STARTS CHIPS

/* Plays the tasks, and closes the rig. */
static void assert_starts_on(struct rig *rig, struct podsim_scheduler_settings settings,
                             struct task *tasks, const int *starts, int count)
{
    play(rig, settings, tasks, count, NULL, NULL);
    for (int i = 0; i < count; i++)
        ck_assert_msg(tasks[i].start_s == starts[i], "%s starts task %d at %d, not %d",
                      settings.policy->name, i, tasks[i].start_s, starts[i]);
    rig_close(rig);
}

static void assert_starts(struct podsim_scheduler_settings settings, struct task *tasks,
                          const int *starts, int count)
{
    struct rig rig = {0};
    open_chain(&rig, 4);
    assert_starts_on(&rig, settings, tasks, starts, count);
}

static struct podsim_scheduler_settings preempting(void)
{
    struct podsim_scheduler_settings settings = policy_named("fifo");
    settings.preemption = true;
    return settings;
}

START_TEST(policies_differ_in_whom_a_later_job_may_delay)
{
    /* The fourth fits beside the second, but would delay the third. The fifth delays nobody. */
    struct task tasks[] = {
        TASK(0, 10, any_chips(2)), TASK(0, 10, any_chips(3)), TASK(0, 10, any_chips(4)),
        TASK(0, 25, any_chips(1)), TASK(0, 5, any_chips(1)),
    };
    assert_starts(policy_named("fifo"), tasks, STARTS(0, 10, 20, 30, 30));
    assert_starts(policy_named("easy"), tasks, STARTS(0, 10, 25, 0, 0));
    assert_starts(policy_named("conservative"), tasks, STARTS(0, 10, 20, 30, 0));
    assert_starts(policy_named("shortest_first"), tasks, STARTS(0, 10, 20, 30, 0));
}
END_TEST

START_TEST(backfill_reserves_a_shape_and_not_a_count)
{
    /* At 10 s the head can have chips 0 and 1. Chip 3 is not needed, though first fit prefers
     * chip 1. */
    const char *const names[] = {"easy", "conservative"};
    for (int i = 0; i < 2; i++) {
        struct task tasks[] = {
            TASK(0, 10, these(CHIPS(0))),    TASK(0, 50, these(CHIPS(2))),
            TASK(0, 10, slices(1, 2, 1, 1)), TASK(0, 99, any_chips(1)),
            TASK(0, 99, any_chips(1)),
        };
        assert_starts(policy_named(names[i]), tasks, STARTS(0, 0, 10, 0, 20));
    }
}
END_TEST

START_TEST(backfill_never_shares_a_chip_that_is_held_alone)
{
    const char *const names[] = {"easy", "conservative"};
    for (int i = 0; i < 2; i++) {
        struct rig rig = {.fleet.sharing = true};
        open_chain(&rig, 2);
        struct task tasks[] = {TASK(0, 10, any_chips(1)), TASK(0, 10, memory(120)),
                               TASK(0, 99, memory(50)), TASK(0, 99, memory(40))};
        assert_starts_on(&rig, policy_named(names[i]), tasks, STARTS(0, 10, 20, 0));
    }
}
END_TEST

START_TEST(a_head_that_can_never_start_holds_back_only_fifo)
{
    struct task tasks[] = {TASK(0, 10, any_chips(5)), TASK(0, 10, any_chips(4))};
    assert_starts(policy_named("fifo"), tasks, STARTS(NEVER, NEVER));
    assert_starts(policy_named("easy"), tasks, STARTS(NEVER, 0));
    assert_starts(policy_named("conservative"), tasks, STARTS(NEVER, 0));
}
END_TEST

START_TEST(an_overdue_job_is_expected_to_end_at_any_moment)
{
    struct task tasks[] = {TASK(0, 50, any_chips(3), .estimate_s = 10), TASK(0, 10, any_chips(4)),
                           TASK(20, 5, any_chips(1))};
    assert_starts(policy_named("easy"), tasks, STARTS(0, 50, 60));
    assert_starts(policy_named("conservative"), tasks, STARTS(0, 50, 60));
}
END_TEST

START_TEST(backfill_looks_only_so_far_past_the_head)
{
    const char *const names[] = {"easy", "conservative"};
    for (int i = 0; i < 2; i++) {
        struct task tasks[] = {TASK(0, 10, any_chips(3)), TASK(0, 10, any_chips(4)),
                               TASK(0, 10, any_chips(4)), TASK(0, 5, any_chips(1))};
        struct podsim_scheduler_settings settings = policy_named(names[i]);
        settings.backfill_depth = 1;
        assert_starts(settings, tasks, STARTS(0, 10, 20, 30));
        settings.backfill_depth = 2;
        assert_starts(settings, tasks, STARTS(0, 10, 20, 0));
    }
}
END_TEST

START_TEST(a_higher_priority_goes_first_in_every_policy)
{
    for (size_t i = 0; podsim_policy_at(i); i++) {
        struct task tasks[] = {TASK(0, 10, any_chips(4)), TASK(1, 5, any_chips(4), .user = 1),
                               TASK(2, 10, any_chips(4), .priority = 1),
                               TASK(3, 20, any_chips(4), .priority = 2)};
        assert_starts(policy_named(podsim_policy_at(i)->name), tasks, STARTS(0, 40, 30, 10));
    }
}
END_TEST

START_TEST(fair_share_serves_the_user_with_the_least_usage)
{
    struct task tasks[] = {
        TASK(0, 25, any_chips(4)), TASK(0, 10, any_chips(4)), TASK(1, 10, any_chips(4), .user = 7),
        TASK(1, 20, any_chips(4), .user = 7), TASK(1, 10, any_chips(4), .user = 7)};
    assert_starts(policy_named("fair_share"), tasks, STARTS(0, 55, 25, 35, 65));

    /* When past usage decays within seconds, users take turns. */
    struct podsim_scheduler_settings forgetful = policy_named("fair_share");
    forgetful.half_life_s = 1;
    assert_starts(forgetful, tasks, STARTS(0, 35, 25, 45, 65));
}
END_TEST

START_TEST(fair_share_splits_an_idle_pod_between_new_users)
{
    struct task tasks[] = {TASK(0, 10, any_chips(2)), TASK(0, 10, any_chips(2)),
                           TASK(0, 10, any_chips(2), .user = 1)};
    assert_starts(policy_named("fair_share"), tasks, STARTS(0, 10, 0));
}
END_TEST

START_TEST(preemption_takes_the_lowest_priority_and_then_the_latest)
{
    struct task tasks[] = {TASK(0, 50, any_chips(1)), TASK(1, 50, any_chips(1)),
                           TASK(2, 50, any_chips(2), .priority = 1),
                           TASK(3, 10, any_chips(1), .priority = 2)};
    assert_starts(preempting(), tasks, STARTS(0, 13, 2, 3));
    assert_starts(policy_named("fifo"), tasks, STARTS(0, 1, 2, 50));
}
END_TEST

START_TEST(preemption_skips_jobs_that_are_not_in_the_way)
{
    struct task by_count[] = {TASK(0, 50, any_chips(3)), TASK(1, 50, any_chips(1)),
                              TASK(2, 10, any_chips(3), .priority = 1)};
    assert_starts(preempting(), by_count, STARTS(12, 1, 2));
    ck_assert_int_eq(by_count[1].evictions, 0);

    struct task by_shape[] = {
        TASK(0, 50, these(CHIPS(1))), TASK(0, 50, these(CHIPS(2)), .priority = 1),
        TASK(1, 50, these(CHIPS(3))), TASK(2, 10, slices(1, 2, 1, 1), .priority = 1)};
    assert_starts(preempting(), by_shape, STARTS(12, 0, 1, 2));
    ck_assert_int_eq(by_shape[2].evictions, 0);
}
END_TEST

START_TEST(nobody_is_evicted_in_vain)
{
    struct task tasks[] = {TASK(0, 20, any_chips(2)), TASK(0, 30, any_chips(2), .priority = 1),
                           TASK(1, 10, any_chips(3), .priority = 1)};
    assert_starts(preempting(), tasks, STARTS(0, 0, 30));
    ck_assert_int_eq(tasks[0].evictions, 0);
}
END_TEST

START_TEST(preemption_looks_past_chips_that_are_cut_apart)
{
    struct rig rig = {0};
    open_chain(&rig, 5);
    rig_isolate(&rig, 0, 0);
    struct task tasks[] = {TASK(0, 50, these(CHIPS(2, 3))),
                           TASK(1, 10, slices(1, 2, 1, 1), .priority = 1)};
    assert_starts_on(&rig, preempting(), tasks, STARTS(11, 1));
}
END_TEST

START_TEST(an_evicted_job_keeps_its_place)
{
    struct task tasks[] = {TASK(0, 10, any_chips(4)), TASK(1, 10, any_chips(4)),
                           TASK(2, 10, any_chips(4), .priority = 1)};
    assert_starts(preempting(), tasks, STARTS(12, 22, 2));
}
END_TEST

START_TEST(every_wait_has_its_reason)
{
    const char *const names[] = {"easy", "conservative"};
    for (int i = 0; i < 2; i++) {
        struct task tasks[] = {TASK(0, 10, these(CHIPS(1, 2))), TASK(0, 10, any_chips(4)),
                               TASK(0, 10, slices(1, 2, 1, 1)), TASK(0, 10, these(CHIPS(1))),
                               TASK(0, 99, any_chips(1))};
        struct rig rig = {0};
        open_chain(&rig, 4);
        play(&rig, policy_named(names[i]), tasks, 5, NULL, NULL);
        ck_assert_int_eq(tasks[1].first_wait, PODSIM_WAIT_FOR_CHIPS);
        ck_assert_int_eq(tasks[2].first_wait, PODSIM_WAIT_FOR_SHAPE);
        ck_assert_int_eq(tasks[3].first_wait, PODSIM_WAIT_FOR_OWN_CHIPS);
        ck_assert_int_eq(tasks[4].first_wait, PODSIM_WAIT_ON_RESERVATION);
        rig_close(&rig);
    }
}
END_TEST

SUITE(policies_differ_in_whom_a_later_job_may_delay, backfill_reserves_a_shape_and_not_a_count,
      backfill_never_shares_a_chip_that_is_held_alone,
      a_head_that_can_never_start_holds_back_only_fifo,
      an_overdue_job_is_expected_to_end_at_any_moment, backfill_looks_only_so_far_past_the_head,
      a_higher_priority_goes_first_in_every_policy, fair_share_serves_the_user_with_the_least_usage,
      fair_share_splits_an_idle_pod_between_new_users,
      preemption_takes_the_lowest_priority_and_then_the_latest,
      preemption_skips_jobs_that_are_not_in_the_way, nobody_is_evicted_in_vain,
      preemption_looks_past_chips_that_are_cut_apart, an_evicted_job_keeps_its_place,
      every_wait_has_its_reason)
