#include "hlo_rig.h"

#define START                                                                                      \
    "HloModule m, num_partitions=4\n" SUM                                                          \
    "most { a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] maximum(a, b) }\n"             \
    "ENTRY e { x = f32[400] parameter(0) y = f32[400] parameter(1)\n"                              \
    "id = u32[] partition-id() offset = s32[] convert(id) zero = s32[] constant(0)\n"              \
    "r = f32[400] all-reduce(x), to_apply=sum\n"

static void assert_traffic(const char *text, double reduced, double scattered)
{
    const struct reading *got = read_text(text);
    ck_assert_double_eq(got->collectives[PODSIM_ALL_REDUCE].bytes, reduced);
    ck_assert_double_eq(got->collectives[PODSIM_REDUCE_SCATTER].bytes, scattered);
}

START_TEST(an_all_reduce_is_scattered_only_if_each_device_keeps_just_its_share)
{
    assert_traffic(START "s = f32[100] dynamic-slice(r, offset) }", 0, 1600);
    assert_traffic(START "s = f32[200] dynamic-slice(r, offset) }", 1600, 0);
    assert_traffic(START "s = f32[100] dynamic-slice(r, zero) }", 1600, 0);
    assert_traffic(START "s = f32[100] dynamic-slice(r, offset) "
                         "t = (f32[100], f32[400]) tuple(s, r) }",
                   1600, 0);
}
END_TEST

START_TEST(all_reduces_are_merged_only_if_nothing_but_their_sum_is_used)
{
    assert_traffic(START "q = f32[400] all-reduce(y), to_apply=sum s = f32[400] add(r, q) }", 1600,
                   0);
    assert_traffic(START "q = f32[400] all-reduce(y), to_apply=most s = f32[400] add(r, q) }", 3200,
                   0);
    assert_traffic(START "q = f32[400] all-reduce(y), to_apply=sum, replica_groups={{0,1},{2,3}} "
                         "s = f32[400] add(r, q) }",
                   3200, 0);
    assert_traffic(START "q = f32[400] all-reduce(y), to_apply=sum s = f32[400] add(r, q) "
                         "t = f32[400] multiply(s, q) }",
                   3200, 0);
}
END_TEST

#define CPU                                                                                        \
    "HloModule jit_f, is_scheduled=true, num_partitions=4\n" SUM                                   \
    "sum_promoted { a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] add(a, b) }\n"         \
    "ENTRY e { x = bf16[100] parameter(0) y = f32[100] parameter(1) w = f32[100] convert(x)\n"

START_TEST(only_what_the_cpu_widened_is_narrowed)
{
    assert_traffic(CPU "r = f32[100] all-reduce(w), to_apply=sum_promoted "
                       "n = bf16[100] convert(r) }",
                   200, 0);
    assert_traffic(CPU "r = f32[100] all-reduce(w), to_apply=sum n = bf16[100] convert(r) }", 400,
                   0);
    assert_traffic(CPU "r = (f32[100], f32[100]) all-reduce(w, y), to_apply=sum_promoted }",
                   200 + 400, 0);
    const struct reading *got =
        read_text(CPU "g = f32[400] all-gather(w) h = f32[400] all-gather(y) }");
    ck_assert_double_eq(got->summary.collectives[PODSIM_ALL_GATHER].bytes, 1600 + 1600);
    ck_assert_double_eq(got->collectives[PODSIM_ALL_GATHER].bytes, 800 + 1600);
    assert_contains(got->summary.corrections.items[1], "the CPU widened");
}
END_TEST

START_TEST(an_accelerators_module_is_left_as_it_is)
{
    const struct reading *got =
        read_text("HloModule jit_f, is_scheduled=true, num_partitions=4\n"
                  "ENTRY e { x = bf16[100]{0:T(128)} parameter(0) w = f32[100] convert(x)\n"
                  "g = f32[400] all-gather(w) }");
    ck_assert(got->collectives[PODSIM_ALL_GATHER].bytes == 1600 &&
              got->summary.corrections.count == 0);
}
END_TEST

START_TEST(the_share_that_cannot_hide_is_whole_collectives_where_that_adds_up)
{
    const struct reading *got = read_text(
        START "s = f32[400] all-reduce(x) t = f32[400] all-reduce(x) u = f32[400] all-reduce(x)\n"
              "d = f32[400,400] dot(x, y) }");
    struct podsim_error err;
    struct device_model *device = device_model_open("ideal", &err);
    for (int eighths = 0; eighths <= 8; eighths++) {
        device->training.overlap = eighths / 8.0;
        struct graph graph = hlo_format.graph(got->content, device);
        const struct op *dot = &graph.ops.items[graph.ops.count - 1];
        uint64_t hidden = 0;
        for (const struct op *op = graph.ops.items; op < dot; op++)
            hidden += op->stream == dot->stream ? 0 : op->collective.bytes;
        ck_assert_int_eq(hidden, 4 * 1600 * eighths / 8);
        ck_assert_int_eq(graph.ops.count, 4 + eighths % 2 + 1);
        graph_release(&graph);
    }
    device_model_destroy(device);
}
END_TEST

SUITE(the_share_that_cannot_hide_is_whole_collectives_where_that_adds_up,
      an_all_reduce_is_scattered_only_if_each_device_keeps_just_its_share,
      all_reduces_are_merged_only_if_nothing_but_their_sum_is_used,
      only_what_the_cpu_widened_is_narrowed, an_accelerators_module_is_left_as_it_is)
