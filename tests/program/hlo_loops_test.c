#include "hlo_rig.h"

/* A counter, a bound that the body passes on, and a matrix that each turn squares: 2 FLOP. */
#define STATE "(s32[], s32[], f32[1,1])"
#define PARTS                                                                                      \
    "s = " STATE " parameter(0) i = s32[] get-tuple-element(s), index=0\n"                         \
    "n = s32[] get-tuple-element(s), index=1 x = f32[1,1] get-tuple-element(s), index=2\n"

/* `start` and `bound` are operations, and `test` may use i, n and ten. */
static char *loop(const char *start, int step, const char *bound, const char *test,
                  const char *attributes)
{
    return format_text(
        "HloModule m\n"
        "less { a = s32[] parameter(0) b = s32[] parameter(1) c = pred[] compare(a, b), "
        "direction=LT }\n"
        "test { " PARTS "ten = s32[] constant(10) t = pred[] %s }\n"
        "turn { " PARTS "step = s32[] constant(%d) j = s32[] add(i, step) k = s32[] copy(j)\n"
        "y = f32[1,1] dot(x, x), lhs_contracting_dims={1} r = " STATE " tuple(k, n, y) }\n"
        "ENTRY e { x = f32[1,1] parameter(0) i = s32[] %s n = s32[] %s\n"
        "s = " STATE " tuple(i, n, x)\n"
        "%%while.7 = " STATE " while(s), condition=test, body=turn %s }",
        test, step, start, bound, attributes);
}

static bool holds(int a, int direction, int b)
{
    const bool answers[] = {a<b, a <= b, a> b, a >= b, a == b, a != b};
    return answers[direction];
}

START_TEST(a_counter_takes_as_many_turns_as_running_it_does)
{
    static const char *const directions[] = {"LT", "LE", "GT", "GE", "EQ", "NE"};
    for (int i = 0; i < 6 * 3 * 4; i++) {
        int direction = i % 6;
        int start = (const int[]){-2, 10, 17}[i / 6 % 3];
        int step = (const int[]){1, 3, 5, -1}[i / 18];
        int turns = 0;
        while (turns < 100 && holds(start + turns * step, direction, 10))
            turns++;
        char *text =
            loop(show_format("constant(%d)", start).text, step, "constant(0)",
                 show_format("compare(i, ten), direction=%s", directions[direction]).text, "");
        if (turns == 100)
            assert_refused(text, "trips");
        else
            ck_assert_double_eq(read_made(text)->summary.flop, 2 * turns);
    }
}
END_TEST

START_TEST(a_bound_may_be_in_the_state_on_the_left_or_behind_a_fusion)
{
    static const char *const tests[] = {"compare(i, n), direction=LT",
                                        "compare(n, i), direction=GT",
                                        "fusion(i, n), kind=kLoop, calls=less"};
    for (size_t i = 0; i < LENGTH(tests); i++)
        ck_assert_double_eq(
            read_made(loop("constant(2)", 1, "constant(9)", tests[i], ""))->summary.flop, 2 * 7);
}
END_TEST

START_TEST(a_loop_stays_a_repeat)
{
    const struct reading *reading =
        read_made(loop("parameter(1)", 1, "parameter(2)", "compare(i, n), direction=LT",
                       ", backend_config={\"known_trip_count\":{\"n\":\"1000000000\"}}"));
    ck_assert_double_eq(reading->summary.flop, 2e9);
    ck_assert_double_eq_tol(reading->compute_s, 2e9 / 100e12, 1e-15);
    ck_assert_int_lt(reading->graph.ops.count, 10);
}
END_TEST

static const struct reading *read_with_trips(const char *name)
{
    char *text = loop("constant(0)", 1, "parameter(1)", "compare(i, n), direction=LT", "");
    struct short_text path = scratch_file(text);
    free(text);
    struct loop_trips trips = {name, 5};
    return read_source((struct program_source){path.text, .trips = {&trips, name != NULL, 1}},
                       RIG_IDEAL);
}

START_TEST(trips_give_the_turns_that_the_text_leaves_open)
{
    const char *message = read_with_trips(NULL)->err.message;
    assert_contains(message, ":12: the text does not fix the turns of the loop %while.7");
    assert_contains(message, "\"trips\": {\"while.7\"");
    static const char *const names[] = {"while.7", "%while.7", "turn"};
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_double_eq(read_with_trips(names[i])->summary.flop, 2 * 5);
    message = read_with_trips("while.8")->err.message;
    assert_contains(message,
                    "`trips` names \"while.8\", which matches no loop here; it has while.7");
}
END_TEST

START_TEST(an_unknown_start_is_not_guessed)
{
    assert_refused(loop("parameter(1)", 1, "constant(0)", "compare(i, ten), direction=LT", ""),
                   "trips");
}
END_TEST

START_TEST(a_condition_is_tested_once_more_than_the_body_runs)
{
    const struct reading *reading = read_text(
        "HloModule m, num_partitions=2\n"
        "test { s = pred[] parameter(0) t = pred[] all-reduce(s) } turn { s = pred[] parameter(0) }"
        "ENTRY e { s = pred[] parameter(0) w = pred[] while(s), condition=test, body=turn, "
        "backend_config=\"{\\\"known_trip_count\\\":{\\\"n\\\":\\\"3\\\"}}\" }");
    ck_assert_double_eq(reading->summary.collectives[PODSIM_ALL_REDUCE].count, 4);
    ck_assert_double_eq(reading->collectives[PODSIM_ALL_REDUCE].count, 4);
}
END_TEST

#define CONDITIONAL(shape)                                                                         \
    "HloModule m, num_partitions=2 idle { x = " shape " parameter(0) }\n"                          \
    "sends { x = " shape " parameter(0) y = " shape " all-reduce(x) }\n"                           \
    "squares { x = " shape " parameter(0) y = " shape " dot(x, x), lhs_contracting_dims={1} }\n"   \
    "ENTRY e { i = s32[] parameter(0) x = " shape " parameter(1)\n"                                \
    "y = " shape " conditional(i, x, x, x), branch_computations={idle, %sends, squares} }"

START_TEST(a_conditional_takes_the_branch_that_is_dearest_on_the_device)
{
    const struct reading *small = read_text(CONDITIONAL("f32[10,10]"));
    ck_assert(small->compute_s == 0 && small->collectives[PODSIM_ALL_REDUCE].count == 1);
    const struct reading *large = read_text(CONDITIONAL("f32[100000,100000]"));
    ck_assert_double_eq_tol(large->compute_s, 2e15 / 100e12, 1e-9);
    ck_assert_double_eq(large->collectives[PODSIM_ALL_REDUCE].count, 0);
}
END_TEST

SUITE(a_counter_takes_as_many_turns_as_running_it_does,
      a_bound_may_be_in_the_state_on_the_left_or_behind_a_fusion, a_loop_stays_a_repeat,
      trips_give_the_turns_that_the_text_leaves_open, an_unknown_start_is_not_guessed,
      a_condition_is_tested_once_more_than_the_body_runs,
      a_conditional_takes_the_branch_that_is_dearest_on_the_device)
