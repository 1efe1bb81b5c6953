#include "hlo_rig.h"

#include <glib.h>

static char *module_with(const char *header, const char *collective)
{
    return format_text("HloModule m, %s\n" SUM "ENTRY e { x = f32[8] parameter(0)\n"
                       "y = f32[8] %s }",
                       header, collective);
}

static char *all_reduce_over(const char *groups)
{
    char line[200];
    g_snprintf(line, sizeof line, "all-reduce(x), replica_groups=%s, to_apply=sum", groups);
    return module_with("num_partitions=8", line);
}

/* `want` has a digit for each rank, and a space between groups. */
static void assert_groups(char *module, const char *want)
{
    const struct rank_groups *groups = read_made(module)->groups;
    GString *got = g_string_new("");
    for (int i = 0; i < groups->count * groups->size; i++)
        g_string_append_printf(got, "%s%d", i > 0 && i % groups->size == 0 ? " " : "",
                               groups->ranks[i]);
    ck_assert_str_eq(got->str, want);
    g_string_free(got, true);
}

START_TEST(every_spelling_gives_the_groups_that_xla_runs)
{
    static const char *const cases[][2] = {
        {"{}", "01234567"},
        {"{{0,2,4,6},{7,5,3,1}}", "0246 7531"},
        {"{ {0, 1}, /*next*/ {4, 5} }", "01 45"},
        {"[2,4]<=[8]", "0123 4567"},
        {"[2,4]<=[4,2]T(1,0)", "0246 1357"},
        {"[4,2]<=[2,2,2]T(2,0,1)", "02 46 13 57"},
        {"[2,4]<=[2,2,2]T(1,2,0)", "0415 2637"},
        {"mesh['a'=4,'b'=2] {'a'}", "0246 1357"},
        {"mesh['a'=4,'b'=2] {'b'}", "01 23 45 67"},
        {"mesh['a'=2,'b'=2,'c'=2] {'a','c'}", "0145 2367"},
        {"mesh['a'=2,'b'=2,'c'=2] {'c','a'}", "0415 2637"},
        {"mesh['a'=4,'b'=1,'c'=2] {'b','a'}", "0246 1357"},
        {"mesh['a'=2,'b'=4], device_ids=([4,2]T(1,0)) {'b'}", "0246 1357"},
        {"mesh['a'=2,'b'=4], device_ids=(0,1,2,3,7,6,5,4) {'b'}", "0123 7654"},
        {"mesh['a'=8] {'a':(2)2}", "02 13 46 57"},
        {"mesh['a'=8] {'a':(1)2}", "04 15 26 37"},
        {"mesh['a'=4,'b'=2] {'a':(1)2,'b'}", "0145 2367"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_groups(all_reduce_over(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(the_mode_says_whether_members_are_replicas_or_partitions)
{
    static const char *const cases[][2] = {
        {"all-reduce(x), replica_groups={{0,1}}, to_apply=sum", "03 14 25"},
        {"all-reduce(x), channel_id=1, replica_groups={{1},{0}}, to_apply=sum", "345 012"},
        {"all-reduce(x), channel_id=1, replica_groups={{1,0}}, to_apply=sum", "345012"},
        {"all-reduce(x), channel_id=1, replica_groups={{0,5}}, use_global_device_ids=true", "05"},
        {"all-to-all(x), channel_id=1, replica_groups={{0,2}}", "02 35"},
        {"collective-permute(x), channel_id=1, source_target_pairs={{0,1},{2,2}}", "01 34"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_groups(module_with("replica_count=2, num_partitions=3", cases[i][0]), cases[i][1]);
    assert_groups(module_with("num_partitions=4", "all-reduce(x), channel_id=1, "
                                                  "replica_groups={{0}}, to_apply=sum"),
                  "0123");
}
END_TEST

START_TEST(groups_of_two_sizes_run_side_by_side)
{
    const struct graph *graph = &read_made(all_reduce_over("{{0,1,2},{3,4},{5},{6,7}}"))->graph;
    ck_assert_int_eq(graph->ops.count, 2);
    const struct op *second = &graph->ops.items[1];
    ck_assert(second->collective.groups->size == 2 && second->collective.groups->count == 2);
    ck_assert(second->after_count == 0 && second->stream == 0);
}
END_TEST

START_TEST(a_group_of_one_is_counted_and_sends_nothing)
{
    const struct reading *reading = read_made(all_reduce_over("[8,1]<=[8]"));
    ck_assert_double_eq(reading->summary.collectives[PODSIM_ALL_REDUCE].count, 1);
    ck_assert_double_eq(reading->collectives[PODSIM_ALL_REDUCE].count, 0);
}
END_TEST

START_TEST(wrong_groups_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {"{{0,8}}", ":4: %y: {{0,8}}: there is no device 8"},
        {"{{0,1},{1,2}}", "device 1 comes twice"},
        {"[2,8]<=[16]", "there is no device 8"},
        {"[3,3]<=[8]", "no groups"},
        {"[2,4]<=[4,2]T(1,1)", "no groups"},
        {"[1,1000000000]<=[1000000000]", "no groups"},
        {"mesh['a'=8] {'b'}", "no groups"},
        {"mesh['a'=8] {'a','a'}", "no groups"},
        {"mesh['a'=8] {'a':(3)2}", "no groups"},
        {"mesh['a'=8], device_ids=(0,1) {'a'}", "no groups"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(all_reduce_over(cases[i][0]), cases[i][1]);
    assert_refused(
        module_with("num_partitions=4", "collective-permute(x), source_target_pairs={{0,1},{2,1}}"),
        "device 1 comes twice");
}
END_TEST

SUITE(every_spelling_gives_the_groups_that_xla_runs,
      the_mode_says_whether_members_are_replicas_or_partitions,
      groups_of_two_sizes_run_side_by_side, a_group_of_one_is_counted_and_sends_nothing,
      wrong_groups_are_refused_with_their_line)
