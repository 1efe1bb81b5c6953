#include "device/kinds.h"
#include "suite.h"

#define GIB (UINT64_C(1) << 30)

static const struct podsim_device tpu = {
    .kind = PODSIM_DEVICE_TPU, .name = "v4", .memory_bytes = 32 * GIB, .tpu = {.cores = 2}};
static const struct podsim_device gpu = {
    .kind = PODSIM_DEVICE_GPU, .name = "A100", .memory_bytes = 80 * GIB, .gpu.capability = {8, 6}};
static const struct podsim_device cpu = {
    .kind = PODSIM_DEVICE_CPU,
    .name = "Epyc",
    .cpu = {.cores = 6, .threads = 12, .simd = PODSIM_SIMD_AVX512}};
static const struct podsim_device apple = {
    .kind = PODSIM_DEVICE_APPLE_SILICON,
    .name = "M2",
    .memory_bytes = 49 * GIB / 2,
    .apple = {.performance_cores = 8, .efficiency_cores = 4, .gpu_cores = 10}};

static void assert_described(const struct podsim_device *device, const char *expected)
{
    char text[PODSIM_DEVICE_TEXT_SIZE];
    ck_assert_str_eq(podsim_device_describe(device, text), expected);
}

START_TEST(only_a_cpu_that_states_no_memory_gets_a_guess)
{
    struct podsim_device measured = cpu;
    measured.memory_bytes = 7 * GIB;

    ck_assert_uint_eq(podsim_device_memory(&cpu), 24 * GIB);
    ck_assert_uint_eq(podsim_device_memory(&measured), 7 * GIB);
    ck_assert_uint_eq(podsim_device_memory(&tpu), 32 * GIB);
    ck_assert_uint_eq(podsim_device_memory(&(struct podsim_device){.tpu.cores = 2}), 0);
}
END_TEST

START_TEST(each_kind_counts_its_own_compute_units)
{
    ck_assert_int_eq(podsim_device_compute_units(&tpu), 2);
    ck_assert_int_eq(podsim_device_compute_units(&gpu), 0);
    ck_assert_int_eq(podsim_device_compute_units(&cpu), 12);
    ck_assert_int_eq(podsim_device_compute_units(&apple), 8 + 4 + 10);
}
END_TEST

START_TEST(relative_power_follows_the_rule_of_each_kind)
{
    ck_assert_double_eq(podsim_device_relative_power(&tpu), 12.5);
    ck_assert_double_eq(podsim_device_relative_power(&gpu), 100);
    ck_assert_double_eq(podsim_device_relative_power(&cpu), 1.5);
    ck_assert_double_eq(podsim_device_relative_power(&apple), 1.75 + 5);
}
END_TEST

START_TEST(each_kind_has_its_own_description)
{
    struct podsim_device plain_gpu = gpu;
    plain_gpu.gpu = (struct podsim_gpu){0};

    assert_described(&tpu, "TPU: v4 (2 cores, 32.0 GB HBM)");
    assert_described(&gpu, "GPU: A100 (80.0 GB VRAM, SM 8.6)");
    assert_described(&plain_gpu, "GPU: A100 (80.0 GB VRAM)");
    assert_described(&cpu, "CPU: Epyc (6 cores, 12 threads, AVX-512)");
    assert_described(&apple, "Apple Silicon: M2 (8P+4E cores, 10 GPU cores, 24.5 GB)");
}
END_TEST

START_TEST(cpu_bandwidth_stops_growing_at_sixteen_cores)
{
    ck_assert_double_eq(podsim_cpu_memory_bytes_per_s(&(struct podsim_cpu){.cores = 8}), 40e9);
    ck_assert_double_eq(podsim_cpu_memory_bytes_per_s(&(struct podsim_cpu){.cores = 16}), 80e9);
    ck_assert_double_eq(podsim_cpu_memory_bytes_per_s(&(struct podsim_cpu){.cores = 64}), 80e9);
}
END_TEST

START_TEST(a_gpu_supports_capabilities_up_to_its_own)
{
    ck_assert(podsim_gpu_supports(&gpu.gpu, (struct podsim_capability){8, 6}));
    ck_assert(podsim_gpu_supports(&gpu.gpu, (struct podsim_capability){7, 9}));
    ck_assert(!podsim_gpu_supports(&gpu.gpu, (struct podsim_capability){8, 7}));
    ck_assert(!podsim_gpu_supports(&gpu.gpu, (struct podsim_capability){9, 0}));
    ck_assert(!podsim_gpu_supports(&(struct podsim_gpu){0}, (struct podsim_capability){0, 0}));
}
END_TEST

START_TEST(vector_widths_and_neural_cores_have_their_usual_values)
{
    ck_assert_int_eq(podsim_simd_bits(PODSIM_SIMD_NONE), 0);
    ck_assert_int_eq(podsim_simd_bits(PODSIM_SIMD_NEON), 128);
    ck_assert_int_eq(podsim_simd_bits(PODSIM_SIMD_AVX2), 256);
    ck_assert_int_eq(podsim_apple_neural_cores(&apple.apple), 16);
    ck_assert_int_eq(podsim_apple_neural_cores(&(struct podsim_apple_silicon){.neural_cores = 32}),
                     32);
}
END_TEST

SUITE(only_a_cpu_that_states_no_memory_gets_a_guess, each_kind_counts_its_own_compute_units,
      relative_power_follows_the_rule_of_each_kind, each_kind_has_its_own_description,
      cpu_bandwidth_stops_growing_at_sixteen_cores, a_gpu_supports_capabilities_up_to_its_own,
      vector_widths_and_neural_cores_have_their_usual_values)
