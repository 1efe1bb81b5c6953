#include "models/chip.h"

enum { MAX_CORES = 1 << 16 };

static struct key_choice kind_at(size_t index)
{
    return (struct key_choice){
        .name = index < PODSIM_DEVICE_KINDS ? podsim_device_kind_name((int)index) : NULL};
}

static struct key_choice simd_at(size_t index)
{
    return (struct key_choice){.name = index < PODSIM_SIMDS ? podsim_simd_name((int)index) : NULL};
}

// clang-format off
#define AT(member) KEY_AT(struct podsim_device, member)
#define ON(kind) .places = 1U << PODSIM_DEVICE_##kind
#define CORES(least) KEY_INT, .min = (least), .max = MAX_CORES

const struct key_table chip_keys = {"chip", KEY_ROWS(
    {"kind", "Decides the other keys. Default: tpu.", KEY_CHOICE, .what = "kind of chip",
     .choice_at = kind_at},
    {"cores", "Of a TPU or a CPU. Default: 1.", CORES(1), AT(tpu.cores), .initial = 1, ON(TPU)},
    {"cores", "Of a TPU or a CPU. Default: 1.", CORES(1), AT(cpu.cores), .initial = 1, ON(CPU)},
    {"capability_major", "A GPU's compute capability, before the point.", CORES(0),
     AT(gpu.capability.major), ON(GPU)},
    {"capability_minor", "A GPU's compute capability, after the point.", CORES(0),
     AT(gpu.capability.minor), ON(GPU)},
    {"threads", "Of a CPU. Default: its cores.", CORES(1), ON(CPU)},
    {"simd", "A CPU's widest vector instructions.", KEY_CHOICE, AT(cpu.simd),
     .what = "instruction set", .choice_at = simd_at, ON(CPU)},
    {"cache", "A CPU's cache.", KEY_BYTES, AT(cpu.cache_bytes), ON(CPU)},
    {"performance_cores", "Apple silicon's performance cores.", CORES(0),
     AT(apple.performance_cores), ON(APPLE_SILICON)},
    {"efficiency_cores", "Apple silicon's efficiency cores.", CORES(0),
     AT(apple.efficiency_cores), ON(APPLE_SILICON)},
    {"gpu_cores", "Apple silicon's GPU cores.", CORES(0), AT(apple.gpu_cores), ON(APPLE_SILICON)},
    {"neural_cores", "Apple silicon's Neural Engine cores.", CORES(1), AT(apple.neural_cores),
     ON(APPLE_SILICON)}),
    .places = NAMES("tpu", "gpu", "cpu", "apple_silicon"),
    .schema = SCHEMA({"allOf": [
        {"if": {"properties": {"kind": {"enum": ["tpu", null]}}}, "then": "@tpu"},
        {"if": "?kind=gpu", "then": "@gpu"}, {"if": "?kind=cpu", "then": "@cpu"},
        {"if": "?kind=apple_silicon", "then": "@apple_silicon"}]})};
// clang-format on

bool chip_read(struct field chip, void *device)
{
    struct podsim_device *out = device;
    if (!json_is_object(chip.json))
        return field_mistyped(chip, "an object such as {\"kind\": \"tpu\", \"cores\": 2}");
    *out = (struct podsim_device){.kind = PODSIM_DEVICE_TPU};
    if (!keys_read_one(field_key(&chip, "kind"), &chip_keys, &out->kind) ||
        !keys_read(chip, &chip_keys, 1U << out->kind, out))
        return false;
    if (out->kind != PODSIM_DEVICE_CPU)
        return true;
    out->cpu.threads = out->cpu.cores;
    return field_int(field_key(&chip, "threads"), out->cpu.cores, MAX_CORES, &out->cpu.threads);
}

struct short_text chip_show(const struct podsim_device *device)
{
    const struct podsim_cpu *cpu = &device->cpu;
    const struct podsim_apple_silicon *apple = &device->apple;
    switch (device->kind) {
    case PODSIM_DEVICE_GPU:
        return show_format("GPU, capability %d.%d", device->gpu.capability.major,
                           device->gpu.capability.minor);
    case PODSIM_DEVICE_CPU:
        return show_format("CPU, %d/%d cores/threads, %s, %s", cpu->cores, cpu->threads,
                           podsim_simd_name(cpu->simd),
                           show_quantity((double)cpu->cache_bytes, QUANTITY_SIZE).text);
    case PODSIM_DEVICE_APPLE_SILICON:
        return show_format("Apple, %d+%d CPU, %d GPU, %d neural cores", apple->performance_cores,
                           apple->efficiency_cores, apple->gpu_cores,
                           podsim_apple_neural_cores(apple));
    default:
        return show_format("TPU, %d core%s", device->tpu.cores, device->tpu.cores == 1 ? "" : "s");
    }
}
