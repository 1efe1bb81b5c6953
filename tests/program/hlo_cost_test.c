#include "hlo_rig.h"

#define TPU "HloModule m, is_scheduled=true, num_partitions=4\n"

static const struct reading *read_product(const char *left, const char *right, const char *product)
{
    return read_made(format_text("HloModule m ENTRY e { a = %s parameter(0) b = %s parameter(1) "
                                 "g = s32[4] parameter(2) c = %s }",
                                 left, right, product));
}

START_TEST(a_product_takes_its_flop_over_the_peak)
{
    static const struct {
        const char *left, *right, *product;
        double flop;
    } cases[] = {
        {"bf16[2,3,5,7]", "bf16[2,5,7,11]",
         "bf16[2,3,11] dot(a, b), lhs_batch_dims={0}, lhs_contracting_dims={2,3}", 2 * 66 * 35},
        {"f32[3]", "f32[5]", "f32[3,5] dot(a, b)", 2 * 15},
        {"f32[0,3]", "f32[3,5]", "f32[0,5] dot(a, b), lhs_contracting_dims={1}", 0},
        /* Each row meets one group's matrix; each group's gradient sums its own rows. */
        {"bf16[8,3]", "bf16[4,3,5]",
         "bf16[8,5] ragged-dot(a, b, g), lhs_contracting_dims={1}, lhs_ragged_dims={0}", 2 * 120},
        {"bf16[8,3]", "bf16[8,5]",
         "bf16[4,3,5] ragged-dot(a, b, g), lhs_contracting_dims={0}, lhs_ragged_dims={0}", 2 * 120},
        {"bf16[8,3]", "bf16[3,5]",
         "(bf16[8,5], s8[64]) custom-call(a, b), custom_call_target=\"__cublas$gemm\", "
         "backend_config={\"lhs_contracting_dimensions\":[\"1\"],\"lhs_batch_dimensions\":[]}",
         2 * 120},
        /* A TPU's way to write a product for each of 32 heads. */
        {"bf16[16,64,1]", "bf16[64,32,8]",
         "bf16[16,32,8] convolution(a, b), window={size=32 pad=31_31 rhs_reversal=1}, "
         "dim_labels=bf0_i0o->b0f",
         2 * 16 * 64 * 32 * 8},
        /* XLA's cost_analysis() gives the same. */
        {"f32[8,6,17,13]", "f32[10,3,3,4]",
         "f32[8,10,8,25] convolution(a, b), window={size=3x4 stride=2x1 pad=1_2x3_0 "
         "lhs_dilate=1x2 rhs_dilate=2x1}, dim_labels=bf01_oi01->bf01, feature_group_count=2",
         506880},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const struct reading *got = read_product(cases[i].left, cases[i].right, cases[i].product);
        ck_assert_double_eq_tol(got->summary.flop, cases[i].flop, 1e-6);
        ck_assert_double_eq_tol(got->compute_s * 100e12, cases[i].flop, 1e-6);
    }
}
END_TEST

START_TEST(a_window_counts_only_where_it_meets_real_input)
{
    for (int i = 0; i < 4 * 4 * 3 * 4; i++) {
        int stride = 1 + i % 4;
        int holes = 1 + i / 4 % 4;
        int spread = 1 + i / 16 % 3;
        int padding = i / 48 * 2 - 1;
        int outputs = (10 * holes + padding + 3 - 2 * spread) / stride + 1;
        int pairs = 0;
        for (int pair = 0; pair < 3 * outputs; pair++) {
            int place = pair / 3 * stride + pair % 3 * spread - padding;
            pairs += place >= 0 && place <= 10 * holes && place % holes == 0;
        }
        char *product =
            format_text("f32[1,1,%d] convolution(a, b), dim_labels=bf0_oi0->bf0, window="
                        "{size=3 stride=%d pad=%d_3 lhs_dilate=%d rhs_dilate=%d}",
                        outputs, stride, padding, holes, spread);
        ck_assert_double_eq_tol(read_product("f32[1,1,11]", "f32[1,1,3]", product)->summary.flop,
                                2 * pairs, 1e-9);
        free(product);
    }
}
END_TEST

START_TEST(precision_and_type_set_a_products_speed)
{
    const struct reading *got = read_product(
        "f32[1000]", "f32[1000]", "f32[1000,1000] dot(a, b), operand_precision={highest,highest}");
    ck_assert_double_eq_tol(got->compute_s * 100e12, 6 * 2e6, 1e-3);
    got = read_product("s8[1000]", "s8[1000]", "s32[1000,1000] dot(a, b)");
    ck_assert_double_eq_tol(got->compute_s * 100e12, 2e6 / 2, 1e-3);
}
END_TEST

START_TEST(a_scheduled_fusion_moves_only_what_it_slices_and_updates_in_hbm)
{
    ck_assert_double_eq(
        hbm_bytes_of(
            TPU "f { a = f32[10,100] parameter(0) b = f32[10,100] parameter(1)\n"
                "c = f32[100] parameter(2) i = s32[] constant(0)\n"
                "row = f32[1,100] dynamic-slice(a, i, i) d = f32[1,100] bitcast(c)\n"
                "e = f32[1,100] add(row, d) r = f32[10,100] dynamic-update-slice(b, e, i, i) }\n"
                "ENTRY e { a = f32[10,100] parameter(0) b = f32[10,100] parameter(1)\n"
                "c = f32[100]{0:T(128)S(1)} parameter(2)\n"
                "r = f32[10,100] fusion(a, b, c), calls=f }"),
        400 + 400);
}
END_TEST

#define ARRAYS " ENTRY e { x = f32[100,10] parameter(0) y = f32[100,10] parameter(1)\n"
#define CHAIN "a = f32[100,10] add(x, y) b = f32[100,10] tanh(a) c = f32[100,10] multiply(b, a) }"

START_TEST(element_wise_work_is_fused_unless_the_module_is_scheduled)
{
    ck_assert_double_eq(hbm_bytes_of("HloModule m" ARRAYS CHAIN), 3 * 4000);
    ck_assert_double_eq(hbm_bytes_of(TPU ARRAYS CHAIN), (3 + 2 + 3) * 4000);
}
END_TEST

/* One pass takes the sums; the next reads the input again, and writes the result. */
START_TEST(a_softmax_takes_two_passes)
{
    ck_assert_double_eq(hbm_bytes_of("HloModule m " SUM ARRAYS "e = f32[100,10] exponential(x)\n"
                                     "s = f32[100] reduce(e), dimensions={1}, to_apply=sum\n"
                                     "b = f32[100,10] broadcast(s) r = f32[100,10] divide(e, b) }"),
                        (4000 + 400) + (4000 + 400 + 4000));
}
END_TEST

START_TEST(a_product_takes_in_the_work_on_both_its_sides)
{
    ck_assert_double_eq(hbm_bytes_of("HloModule m" ARRAYS "a = f32[100,10] tanh(x)\n"
                                     "d = f32[100,100] dot(a, y), lhs_contracting_dims={1}\n"
                                     "r = f32[100,100] tanh(d) }"),
                        4000 + 4000 + 40000);
}
END_TEST

/* Its 3 x 8 MB pass through memory unseen, beside 16 GFLOP. The tanh's result passes twice. */
START_TEST(work_that_is_fused_into_a_long_product_costs_what_train_charges)
{
    const struct reading *got = read_text(
        "HloModule m ENTRY e { x = bf16[2000,2000] parameter(0) a = bf16[2000,2000] tanh(x)\n"
        "d = bf16[2000,2000] dot(a, x), lhs_contracting_dims={1} }");
    struct podsim_error err;
    struct device_model *device = device_model_open("ideal", &err);
    device->hbm_bandwidth = 1e12;
    device->training.elementwise_passes = 2;
    struct graph graph = hlo_format.graph(got->content, device);
    ck_assert_double_eq_tol(graph.ops.items[0].time_s, 16e9 / 100e12 + 2 * 8e6 / 1e12, 1e-12);
    graph_release(&graph);
    device_model_destroy(device);
}
END_TEST

static const struct reading *read_kernels(struct kernel_cost cost)
{
    struct short_text path = scratch_file(
        TPU "ENTRY e { x = f32[8] parameter(0)\n"
            "pallas_call.1 = f32[8] custom-call(x), custom_call_target=\"tpu_custom_call\", "
            "metadata={op_name=\"jit(f)/gmm/pallas_call\"}\n"
            "pallas_call.2 = f32[8] custom-call(x), custom_call_target=\"tpu_custom_call\", "
            "metadata={op_name=\"jit(f)/gmm/pallas_call\"}\n"
            "custom-call.3 = f32[8] custom-call(x), custom_call_target=\"lapack_getrf\"\n"
            "free = f32[8] custom-call(x), custom_call_target=\"ConcatBitcast\"\n"
            "stated = f32[8] custom-call(x), custom_call_target=\"tpu_custom_call\", "
            "backend_config={\"cost_estimate\":{\"flops\":\"100000000000000\"}} }");
    return read_source((struct program_source){path.text, .costs = {&cost, cost.name != NULL, 1}},
                       RIG_IDEAL);
}

START_TEST(kernels_are_named_until_they_have_costs)
{
    const struct reading *got = read_kernels((struct kernel_cost){0});
    ck_assert(got->compute_s == 1 && got->summary.unknown_kernels.count == 2);
    ck_assert_str_eq(got->summary.unknown_kernels.items[0], "gmm");
    ck_assert_str_eq(got->summary.unknown_kernels.items[1], "lapack_getrf");

    got = read_kernels((struct kernel_cost){"gmm", .flop = 300e12});
    ck_assert(got->compute_s == 1 + 2 * 3 && got->summary.unknown_kernels.count == 1);
    got = read_kernels((struct kernel_cost){"pallas_call.2", .time_s = 5});
    ck_assert(got->compute_s == 1 + 5 && got->summary.unknown_kernels.count == 2);
    got = read_kernels((struct kernel_cost){"gmn", .time_s = 5});
    assert_contains(got->err.message,
                    "`costs` names \"gmn\", which matches no kernel here; it has gmm");
}
END_TEST

START_TEST(a_collective_that_a_tpu_spreads_over_fusions_counts_once)
{
#define GATHER "{ x = f32[8] parameter(0) g = f32[32] all-gather(x), channel_id=1\n"
    const struct reading *got = read_text(
        TPU "begin " GATHER
            "c = f32[8] custom-call(g), custom_call_target=\"AsyncCollectiveStart\" }"
            "async_collective_fusion.1 " GATHER "d = f32[8,8] dot(x, x) }"
            "end " GATHER "c = f32[32] custom-call(g), custom_call_target=\"AsyncCollectiveDone\" }"
            "all-reduce-scatter.1 { x = f32[32] parameter(0) r = f32[32] all-reduce(x) "
            "s = f32[8] dynamic-slice(r) }"
            "ENTRY e { x = f32[8]{0:T(128)} parameter(0) a = f32[8] fusion(x), calls=begin\n"
            "b = f32[8,8] fusion(a), calls=async_collective_fusion.1\n"
            "c = f32[32] fusion(a), calls=end d = f32[8] fusion(c), calls=all-reduce-scatter.1 }");
    ck_assert_double_eq(got->summary.collectives[PODSIM_ALL_GATHER].bytes, 128);
    ck_assert_double_eq(got->collectives[PODSIM_REDUCE_SCATTER].bytes, 128);
    ck_assert_int_eq(got->graph.ops.count, 3);
    const struct op *ops = got->graph.ops.items;
    ck_assert(ops[1].kind == OP_COMPUTE && ops[1].after_count == 0 && ops[2].after_count == 2);
}
END_TEST

SUITE(a_product_takes_its_flop_over_the_peak, a_window_counts_only_where_it_meets_real_input,
      precision_and_type_set_a_products_speed,
      a_scheduled_fusion_moves_only_what_it_slices_and_updates_in_hbm,
      element_wise_work_is_fused_unless_the_module_is_scheduled, a_softmax_takes_two_passes,
      a_product_takes_in_the_work_on_both_its_sides,
      work_that_is_fused_into_a_long_product_costs_what_train_charges,
      kernels_are_named_until_they_have_costs,
      a_collective_that_a_tpu_spreads_over_fusions_counts_once)
