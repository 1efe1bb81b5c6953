#include "property.h"

#include "models/product_time.h"

static struct device_model device_with(struct training_parameters training, double hbm_bandwidth)
{
    training.matmul_efficiency = 0.5;
    training.expert_efficiency = 0.25;
    return (struct device_model){
        .flops = 2e12, .hbm_bandwidth = hbm_bandwidth, .training = training};
}

static double time_s(const struct device_model *device, struct product product)
{
    return product_time_of(device, &product).time_s;
}

START_TEST(the_ideal_device_takes_the_flop_over_its_peak)
{
    struct device_model *ideal = device_model_open("ideal", NULL);
    ck_assert_double_eq(time_s(ideal, (struct product){3, 5, 7, 11, .dtype = DTYPE_BF16}),
                        2.0 * 3 * 5 * 7 * 11 / 100e12);
    device_model_destroy(ideal);
}
END_TEST

START_TEST(weights_are_padded_to_tiles_and_so_are_an_experts_rows)
{
    const struct device_model device =
        device_with((struct training_parameters){.matmul_tile = 100}, 0);
    ck_assert_double_eq_tol(time_s(&device, (struct product){1, 10, 101, 30, .is_ragged = false}),
                            2.0 * 10 * 200 * 100 / 1e12, 1e-18);
    ck_assert_double_eq_tol(time_s(&device, (struct product){1, 10, 101, 30, .is_ragged = true}),
                            2.0 * 100 * 200 * 100 / 0.5e12, 1e-18);
}
END_TEST

START_TEST(a_part_of_the_shorter_of_computing_and_memory_traffic_is_not_hidden)
{
    const struct training_parameters training = {
        .memory_overlap = 0.75, .kernel_overhead_s = 1e-4, .fp8_speedup = 2};
    const struct device_model device = device_with(training, 6e9);
    /* 2 ms of computing, and 6 MB in 1 ms. */
    struct product product = {1, 1000, 1000, 1000, .dtype = DTYPE_BF16};
    ck_assert_double_eq_tol(time_s(&device, product), 2e-3 + 0.25e-3 + 1e-4, 1e-12);
    ck_assert(!product_time_of(&device, &product).is_memory_bound);
    /* 1 us of computing, and 1,003,000 bytes. */
    product = (struct product){1, 1, 1000, 1000, .dtype = DTYPE_FP8};
    ck_assert_double_eq_tol(time_s(&device, product), 1003000 / 6e9 + 0.25e-6 + 1e-4, 1e-12);
    ck_assert(product_time_of(&device, &product).is_memory_bound);
}
END_TEST

SUITE(the_ideal_device_takes_the_flop_over_its_peak,
      weights_are_padded_to_tiles_and_so_are_an_experts_rows,
      a_part_of_the_shorter_of_computing_and_memory_traffic_is_not_hidden)
