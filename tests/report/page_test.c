#include "analysis/report/page/downsampler.h"
#include "analysis/report/page/text_ref.h"
#include "analysis/report/perfetto/slice_stack.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

START_TEST(names_that_differ_in_a_number_share_their_template)
{
    static const char *const names[] = {"a#7",  "a#123456789", "a#0",           "a#007",
                                        "none", "1 and 2 x",   "12345678901234"};
    struct string_table templates = {0};
    for (size_t i = 0; i < LENGTH(names); i++) {
        char *text = text_ref_expand(&templates, text_ref_of(&templates, names[i]));
        ck_assert_str_eq(text, names[i]);
        free(text);
    }
    ck_assert_uint_eq(templates.entries.count, LENGTH(names) - 2);
    string_table_release(&templates);
}
END_TEST

START_TEST(long_templates_lose_their_middles_to_fit_and_common_ones_do_not)
{
    enum { NAMES = 26, BYTES = 1000 };
    struct string_table templates = {0};
    for (int i = 0; i < NAMES; i++) {
        text_ref_use(&templates, text_ref_of(&templates, "capacity: too few chips are free"));
        char *name = format_text("%c名名名名名名名名<<<<<<<<7<<<<<<<<名名名名名名名名z", 'a' + i);
        text_ref_use(&templates, text_ref_of(&templates, name));
        free(name);
    }
    size_t shortened = 0;
    json_t *list = templates_json(&templates, BYTES, &shortened);
    char *text = json_dumps(list, JSON_COMPACT);
    ck_assert_uint_eq(shortened, NAMES);
    ck_assert_uint_le(strlen(text), BYTES);
    assert_contains(text, "[\"capacity: too few chips are free\",[\"a名名");
    assert_contains(text, "名…\",\"名");
    free(text);
    json_decref(list);
    string_table_release(&templates);
}
END_TEST

START_TEST(a_span_has_the_level_of_the_coarsest_cut_within_it)
{
    const struct clock clock = clock_until(64);
    ck_assert_int_eq(downsample_level(&clock, 0, 1), 0);
    ck_assert_int_eq(downsample_level(&clock, 63, 64), 0);
    ck_assert_int_eq(downsample_level(&clock, 32, 33), 1);
    ck_assert_int_eq(downsample_level(&clock, 15, 32), 2);
    ck_assert_int_eq(downsample_level(&clock, 4.5, 5.5), 6);
    ck_assert_int_eq(downsample_level(&clock, 32, 32), DOWNSAMPLE_LEVELS - 1);
}
END_TEST

START_TEST(a_full_tier_takes_no_more_slices_and_nor_do_those_within)
{
    struct slice_buffer buffer = {0};
    struct slice_stack stack = {0};
    int opened = 0;
    while (slice_stack_push(&buffer, &stack, DEPTH_JOB, opened, NULL, NULL))
        opened++;
    ck_assert_int_eq(opened, 500000);
    ck_assert(!slice_stack_push(&buffer, &stack, DEPTH_ACTIVITY, opened, NULL, NULL));
    ck_assert_uint_eq(buffer.left_out, 1);
    slice_buffer_release(&buffer);
}
END_TEST

SUITE(names_that_differ_in_a_number_share_their_template,
      long_templates_lose_their_middles_to_fit_and_common_ones_do_not,
      a_span_has_the_level_of_the_coarsest_cut_within_it,
      a_full_tier_takes_no_more_slices_and_nor_do_those_within)
