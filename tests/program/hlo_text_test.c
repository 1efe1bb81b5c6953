#include "hlo_rig.h"

#include <glib.h>

#define DOT "dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}"

static const char whole[] =
    "HloModule m, is_scheduled=true, entry_computation_layout={(f32[4,4]{1,0})->f32[4,4]{1,0}}\n\n"
    "FileNames\n1 \"a } b.py\"\n\nFileLocations\n1 {file_name_id=1 line=3}\n\n"
    "%fused (x: f32[4,4]) -> f32[4,4] {\n"
    "  %x = f32[4,4]{1,0:T(8,128)(2,1)S(1)} parameter(0)\n"
    "  ROOT %d = f32[4,4]{1,0} dot(f32[4,4]{1,0} %x, /*index=1*/%x), lhs_contracting_dims={1},\n"
    "    frontend_attributes={kernel={\n\"a\":\"{\\\"b\\\": \\\\\"\n}} // a remark\n"
    "}, execution_thread=\"main\"\n\n"
    "ENTRY %main (p: f32[4,4]) -> f32[4,4] {\n"
    "  %p = f32[<=4,4]{1,0} parameter(0), sharding={replicated}\n"
    "  %c = (s4[2]{0:E(4)}, (f8e4m3fn[], token[])) constant(( {1, 2}, (nan, token) ))\n"
    "  ROOT %f = f32[4,4]{1,0} fusion(%p), kind=kOutput, calls=%fused\n"
    "}\n";

START_TEST(tables_comments_and_values_that_span_lines_are_read)
{
    ck_assert_double_eq(read_text(whole)->summary.flop, 2 * 4 * 4 * 4);
}
END_TEST

START_TEST(a_module_cut_anywhere_is_refused_as_cut_short)
{
    size_t entry = (size_t)(strstr(whole, "ENTRY") - whole);
    for (size_t length = strlen("HloModule"); length < strlen(whole) - 1; length += 3) {
        char *start = g_strndup(whole, length);
        const char *message = refusal_of(start);
        assert_contains(message, "cut short");
        assert_contains(message, length < entry + 5 ? "before its ENTRY" : "in its ENTRY");
        g_free(start);
    }
}
END_TEST

START_TEST(a_line_may_be_longer_than_what_is_read_at_once)
{
    char *code = g_strnfill(3 << 20, 'A');
    const struct reading *reading = read_made(
        format_text("HloModule m ENTRY e { x = f32[4,4] constant({%s}) y = f32[] custom-call(x), "
                    "custom_call_target=\"k\", backend_config=\"{\\\"body\\\": \\\"%s\\\", "
                    "\\\"cost_estimate\\\": {\\\"flops\\\": 100000000000000}}\" }",
                    code, code));
    ck_assert_double_eq(reading->compute_s, 1);
    g_free(code);
}
END_TEST

START_TEST(mistakes_are_refused_with_their_place)
{
    static const char *const cases[][2] = {
        {"y = f32[4,4] negate(z)", ":3: %y: no instruction %z comes before it"},
        {"x = f32[] constant(1)", ":3: %x: two instructions have this name"},
        {"y = f32[4,4] dot(x)", "too few operands"},
        {"y = f32[4,4] dot(x, x), lhs_contracting_dims={2}", "do not fit its operands"},
        {"y = f32[4,4] convolution(x, x)", "do not fit its operands"},
        {"y = f32[4,4] call(x), to_apply=e", "no computation e comes before it"},
        {"y = f32[4,4] while(x)", "it lacks condition="},
        {"y = q32[4] negate(x)", "q32[4] is no shape"},
        {"y = f32[-4] negate(x)", "is no shape"},
        {"y = f32[9999999999,9999999999] negate(x)", "1e+18 elements"},
        {"y f32[4,4] negate(x)", ":3: expected \"=\", found \"f32[4,4] negate(x) }\""},
        {"y = f32[4,4] negate(x) }\nENTRY f { x = f32[] parameter(0)", ":4: there is a second"},
        {"y = f32[4,4] negate(x) }\nHloModule n {", "a second module"},
        {"y = f32[9000000000000] broadcast(x) z = f32[9000000000000] all-reduce(y)", "16 TiB"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(
            format_text("HloModule m\nENTRY e { x = f32[4,4] parameter(0)\n%s }\n", cases[i][0]),
            cases[i][1]);
    assert_contains(refusal_of(""), "empty");
    assert_contains(refusal_of("{\"jobs\": []}"), "starts with \"HloModule\"");
    assert_contains(refusal_of("HloModule m, num_partitions=0\n" SUM), "from 1 to 262,144");
}
END_TEST

START_TEST(a_module_from_before_partitioning_is_refused_with_the_recipe)
{
    static const char *const cases[] = {
        "module @jit_step attributes {mhlo.num_partitions = 8 : i32} {\n}",
        "HloModule m ENTRY main { x = f32[8] parameter(0), sharding={devices=[8]<=[8]} }",
        ("HloModule m, num_partitions=8 ENTRY e { y = f32[] custom-call(), "
         "custom_call_target=\"Sharding\" }"),
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(duplicate_text(cases[i]), "after_spmd-partitioning");
}
END_TEST

/* Each computation runs the one before it so many times. */
static char *chain_of_calls(int depth, int calls)
{
    GString *text =
        g_string_new("HloModule m c0 { x = f32[4,4] parameter(0) y = f32[4,4] " DOT "}");
    for (int level = 1; level <= depth; level++) {
        g_string_append_printf(text, "%s c%d { x = f32[4,4] parameter(0)\n",
                               level == depth ? "ENTRY" : "", level);
        for (int call = 0; call < calls; call++)
            g_string_append_printf(text, "y%d = f32[4,4] call(x), to_apply=c%d\n", call, level - 1);
        g_string_append(text, "}\n");
    }
    return g_string_free(text, false);
}

START_TEST(calls_multiply_up_to_the_limits)
{
    ck_assert_double_eq(read_made(chain_of_calls(10, 2))->summary.flop, 1024 * 128);
    ck_assert_double_eq(read_made(chain_of_calls(100, 1))->summary.flop, 128);
    assert_refused(chain_of_calls(60, 2), "the limit is");
    assert_refused(chain_of_calls(30, 2), "its calls expand to too much");
    assert_refused(chain_of_calls(101, 1), "nest too deeply");
}
END_TEST

START_TEST(tuples_nest_only_so_far)
{
    char *opening = g_strnfill(100000, '(');
    char *closing = g_strnfill(100000, ')');
    assert_refused(format_text("HloModule m ENTRY e { x = %s%s parameter(0) }", opening, closing),
                   "100 levels of tuples");
    g_free(opening);
    g_free(closing);
}
END_TEST

SUITE(tables_comments_and_values_that_span_lines_are_read,
      a_module_cut_anywhere_is_refused_as_cut_short, a_line_may_be_longer_than_what_is_read_at_once,
      mistakes_are_refused_with_their_place,
      a_module_from_before_partitioning_is_refused_with_the_recipe, calls_multiply_up_to_the_limits,
      tuples_nest_only_so_far)
