#include "fixtures.h"
#include "suite.h"

#include <stdlib.h>

/* Two pods of 128 chips in 32 hosts of 2x2x1, then one of 16 chips. */
static const char fleet[] = "{'pod': [{'device': 'v4', 'shape': '4x4x8', 'fabric': 'ocs', 'count': "
                            "2}, {'device': 'ideal', 'shape': '4x4', 'fabric': 'mesh'}]}";

typedef void lister(const struct pods *, const struct target *, struct int_list *);

/* The target has `count` items, which begin with `first`. */
static void assert_lists(lister *list, const char *text, size_t count, const int *first,
                         size_t first_bytes)
{
    struct scenario *scenario = scenario_of(fleet);
    struct podsim_error err = {0};
    struct target target;
    ck_assert_msg(target_parse(&scenario->pods, text, true, &target, &err), "%s", err.message);
    struct int_list items = {0};
    list(&scenario->pods, &target, &items);
    ck_assert_uint_eq(items.count, count);
    ck_assert(items.items && memcmp(items.items, first, first_bytes) == 0);
    free(items.items);
    scenario_destroy(scenario);
}

#define ASSERT_LISTS(list, text, count, ...)                                                       \
    assert_lists(list, text, count, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}))

START_TEST(chips_are_numbered_with_the_last_axis_fastest)
{
    ASSERT_LISTS(target_chips, "chip:(1,2,3)", 1, (1 * 4 + 2) * 8 + 3);
    ASSERT_LISTS(target_chips, "chip: 5-7", 3, 5, 6, 7);
    ASSERT_LISTS(target_chips, "chip", 272, 0, 1);
}
END_TEST

START_TEST(hosts_and_cubes_are_numbered_on_their_own_grids)
{
    ASSERT_LISTS(target_chips, "host:1", 4, 1, 9, 33, 41);
    ASSERT_LISTS(target_chips, "host:8", 4, 16, 24, 48, 56);
    ASSERT_LISTS(target_chips, "cube:1", 64, 4, 5, 6, 7, 12);
}
END_TEST

START_TEST(numbers_go_on_through_the_pods)
{
    ASSERT_LISTS(target_chips, "host:32", 4, 128, 136, 160, 168);
    ASSERT_LISTS(target_chips, "host:65", 1, 257);
    ASSERT_LISTS(target_chips, "cube:2", 64, 128);
    ASSERT_LISTS(target_chips, "pod:2", 16, 256);
}
END_TEST

START_TEST(a_link_is_named_from_either_end)
{
    ASSERT_LISTS(target_links, "link:1+y", 1, podsim_link(1, PODSIM_PORT_Y));
    ASSERT_LISTS(target_links, "link:9-y", 1, podsim_link(1, PODSIM_PORT_Y));
    ASSERT_LISTS(target_links, "link:0-z", 1, podsim_link(7, PODSIM_PORT_Z));
    /* The mesh's row has four chips and three links. */
    ASSERT_LISTS(target_links, "link:256-259+y", 3, podsim_link(256, PODSIM_PORT_Y));
}
END_TEST

START_TEST(an_optical_switch_serves_one_link_of_every_cube)
{
    /* Axis z and face position 1, which is (0, 1): the links that leave (0,1,3) and (0,1,7). */
    ASSERT_LISTS(target_links, "ocs:33", 2, podsim_link(11, PODSIM_PORT_Z),
                 podsim_link(15, PODSIM_PORT_Z));
}
END_TEST

START_TEST(a_target_is_shown_as_it_is_read)
{
    static const char *const texts[] = {"chip:17", "host:0-7", "link:17+x", "link:2-4+z", "dcn"};
    struct scenario *scenario = scenario_of(fleet);
    for (size_t i = 0; i < LENGTH(texts); i++) {
        struct podsim_error err;
        struct target target;
        ck_assert(target_parse(&scenario->pods, texts[i], false, &target, &err));
        ck_assert_str_eq(show_target(&target).text, texts[i]);
    }
    scenario_destroy(scenario);
}
END_TEST

START_TEST(a_bad_target_says_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"chip:272", "numbered 0 to 271"},
        {"cube:4", "numbered 0 to 3"},
        {"chip:(4,0,0)", "names no chip"},
        {"chip:(0,0)", "names no chip"},
        {"host:7-0", "the lower number comes first"},
        {"hots:1", "did you mean \"host\"?"},
        {"link:259+y", "no neighbour that way"},
        {"link:1", "is not a target"},
        {"host-1", "is not a target"},
        {"chip", "is not a target"},
        {"chip:1 7", "is not a target"},
        {"chip:-1", "is not a target"},
    };
    struct scenario *scenario = scenario_of(fleet);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct podsim_error err;
        struct target target;
        ck_assert(!target_parse(&scenario->pods, cases[i][0], false, &target, &err));
        assert_contains(err.message, cases[i][1]);
    }
    scenario_destroy(scenario);
}
END_TEST

SUITE(chips_are_numbered_with_the_last_axis_fastest,
      hosts_and_cubes_are_numbered_on_their_own_grids, numbers_go_on_through_the_pods,
      a_link_is_named_from_either_end, an_optical_switch_serves_one_link_of_every_cube,
      a_target_is_shown_as_it_is_read, a_bad_target_says_what_is_wrong)
