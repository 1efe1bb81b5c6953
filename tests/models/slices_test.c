#include "suite.h"

#include "fixtures.h"
#include "models/slice_names.h"

static void means(const char *name, const char *expected)
{
    const char *device = slice_device(name);
    ck_assert_msg(device, "%s implies no device", name);
    struct podsim_error err;
    struct podsim_shape shape;
    ck_assert_msg(slice_parse(built_in(device), name, &shape, &err), "%s", err.message);
    is_shape(shape, expected);
}

static void is_named(const char *device, const char *text, const char *expected)
{
    struct podsim_shape shape = shape_of(text);
    struct short_text name = slice_name(built_in(device), &shape);
    ck_assert_str_eq(name.text, expected);
}

/* Why the device has no such slice, or "" if it has. */
static const char *objection(const char *device, const char *text, bool twisted)
{
    static struct podsim_error err;
    const struct device_model *model = built_in(device);
    struct podsim_shape shape;
    bool legal =
        slice_parse(model, text, &shape, &err) && slice_check(model, &shape, twisted, &err);
    return legal ? "" : err.message;
}

static void rounds(const char *device, int chips, const char *within, bool any_cubes,
                   const char *expected)
{
    struct podsim_shape room = shape_of(within);
    struct podsim_shape shape;
    bool found = slice_round_up(built_in(device), chips, &room, any_cubes, &shape);
    ck_assert_int_eq(found, expected != NULL);
    if (expected)
        is_shape(shape, expected);
}

START_TEST(names_count_cores_or_chips)
{
    means("v2-8", "2x2");
    means("v3-2048", "32x32");
    means("v4-8", "2x2x1");
    means("v5litepod-128", "8x16");
    means("V5E-1", "1x1");
    means("v5p-64", "2x4x4");
    means("v6e-256", "16x16");
    means("tpu7x-2", "1x1x1");
    means("v5p-4x4x16", "4x4x16");
    means("v5p-2x2", "2x2x1");
}
END_TEST

/* XPK's defaults, and then sizes that it leaves open. */
START_TEST(whole_cubes_take_the_most_compact_shape)
{
    means("v4-128", "4x4x4");
    means("v4-256", "4x4x8");
    means("v5p-384", "4x4x12");
    means("v4-512", "4x8x8");
    means("v4-1024", "8x8x8");
    means("v5p-1536", "8x8x12");
    means("v4-2048", "8x8x16");
    means("v4-4096", "8x16x16");
    means("tpu7x-8192", "16x16x16");
    means("v5p-12288", "16x16x24");

    means("v5p-3072", "8x12x16");
    means("v5p-896", "4x4x28");
    means("v5p-17920", "16x20x28");
}
END_TEST

START_TEST(only_the_usual_shape_has_a_name)
{
    is_named("v5p", "8x4x4", "v5p-256");
    is_named("v5e", "16x8", "v5litepod-128");
    is_named("v5p", "4x4x16", "");
    is_named("v4", "1x1x1", "");
    is_named("ideal", "4x4x4", "");
    ck_assert_ptr_null(slice_device("4x4"));
    ck_assert_ptr_null(slice_device("v9-8"));
}
END_TEST

START_TEST(a_legal_shape_may_be_turned)
{
    ck_assert_str_eq(objection("v5p", "1x1x1", false), "");
    ck_assert_str_eq(objection("v5p", "4x2x4", false), "");
    ck_assert_str_eq(objection("v5p", "2x2", false), "");
    ck_assert_str_eq(objection("v4", "256x4x4", false), "");
    ck_assert_str_eq(objection("v5e", "8x1x4", false), "");
    ck_assert_str_eq(objection("ideal", "3x5x700", false), "");
}
END_TEST

START_TEST(a_refusal_names_the_nearest_slices)
{
    ck_assert_str_eq(objection("v5p", "4x4x6", false),
                     "v5p has no slice 4x4x6; the nearest are 4x4x4 (v5p-128) and 4x4x8 (v5p-256)");
    assert_contains(objection("v5p", "4x4", false), "the nearest is 2x2x4 (v5p-32)");
    assert_contains(objection("v4", "4x4x260", false), "the largest is 16x16x16 (v4-8192)");
    assert_contains(objection("v5p", "v5p-100", false), "(v5p-64) and 4x4x4 (v5p-128)");
    assert_contains(objection("v5p", "v5p-7", false), "v5p-8");
    assert_contains(objection("v5p", "v5p-2147483647", false), "largest");
    assert_contains(objection("v5p", "v4-8", false), "names a slice of v4");
    assert_contains(objection("v5p", "v5p-", false), "a name such as v5p-17920");
}
END_TEST

START_TEST(real_twists_need_whole_cubes)
{
    ck_assert_str_eq(objection("v4", "4x4x8", true), "");
    ck_assert_str_eq(objection("v5p", "8x4x8", true), "");
    ck_assert_str_eq(objection("ideal", "3x3x6", true), "");
    ck_assert_str_ne(objection("v4", "3x3x6", true), "");
    assert_contains(objection("v4", "2x2x4", true), "cannot be twisted");
    assert_contains(objection("v4", "4x4x4", true), "cannot be twisted");
    assert_contains(objection("tpu7x", "4x4x8", true), "no twisted slices");
}
END_TEST

START_TEST(a_size_rounds_up_to_a_slice_that_fits)
{
    rounds("v5p", 3, "4x4x4", false, "2x2x1");
    rounds("v5p", 33, "8x8x8", false, "4x4x4");
    rounds("v5p", 256, "4x4x16", false, "4x4x16");
    rounds("v5p", 65, "4x4x4", false, NULL);
    rounds("v5e", 100, "16x16", false, "8x16");
    rounds("v5e", 257, "32x32", false, NULL);
    rounds("ideal", 5, "8", false, "5");
    rounds("ideal", 5, "4x4", false, "2x3");
    rounds("ideal", 1000, "16x16x16", false, "10x10x10");
}
END_TEST

START_TEST(optical_switches_join_any_cubes)
{
    rounds("v5p", 3 * CUBE_CHIPS, "8x8x8", false, "4x8x8");
    rounds("v5p", 3 * CUBE_CHIPS, "8x8x8", true, "4x4x12");
    rounds("v5p", 9 * CUBE_CHIPS, "8x8x8", true, NULL);
    rounds("v4", 65 * CUBE_CHIPS, "32x32x32", true, NULL);
}
END_TEST

SUITE(names_count_cores_or_chips, whole_cubes_take_the_most_compact_shape,
      only_the_usual_shape_has_a_name, a_legal_shape_may_be_turned,
      a_refusal_names_the_nearest_slices, real_twists_need_whole_cubes,
      a_size_rounds_up_to_a_slice_that_fits, optical_switches_join_any_cubes)
