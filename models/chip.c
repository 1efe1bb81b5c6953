#include "models/chip.h"

enum { MAX_CORES = 1 << 16 };

static bool read_count(const struct field *chip, const char *key, int min, int *out)
{
    return field_int(field_key(chip, key), min, MAX_CORES, out);
}

static bool read_tpu(struct field chip, struct podsim_tpu *tpu)
{
    static const char *const keys[] = {"kind", "cores", NULL};
    *tpu = (struct podsim_tpu){.cores = 1};
    return field_object(chip, keys) && read_count(&chip, "cores", 1, &tpu->cores);
}

static bool read_gpu(struct field chip, struct podsim_gpu *gpu)
{
    static const char *const keys[] = {"kind", "capability_major", "capability_minor", NULL};
    *gpu = (struct podsim_gpu){0};
    return field_object(chip, keys) &&
           read_count(&chip, "capability_major", 0, &gpu->capability.major) &&
           read_count(&chip, "capability_minor", 0, &gpu->capability.minor);
}

static bool read_simd(struct field field, enum podsim_simd *out)
{
    const char *names[PODSIM_SIMDS + 1] = {0};
    for (int i = 0; i < PODSIM_SIMDS; i++)
        names[i] = podsim_simd_name((enum podsim_simd)i);
    int simd = PODSIM_SIMD_NONE;
    if (!field_choice(field, names, "instruction set", &simd))
        return false;
    *out = (enum podsim_simd)simd;
    return true;
}

static bool read_cpu(struct field chip, struct podsim_cpu *cpu)
{
    static const char *const keys[] = {"kind", "cores", "threads", "simd", "cache", NULL};
    *cpu = (struct podsim_cpu){.cores = 1};
    if (!field_object(chip, keys) || !read_count(&chip, "cores", 1, &cpu->cores))
        return false;
    cpu->threads = cpu->cores;
    return read_count(&chip, "threads", cpu->cores, &cpu->threads) &&
           read_simd(field_key(&chip, "simd"), &cpu->simd) &&
           field_bytes(field_key(&chip, "cache"), &cpu->cache_bytes);
}

static bool read_apple(struct field chip, struct podsim_apple_silicon *apple)
{
    static const char *const keys[] = {"kind",      "performance_cores", "efficiency_cores",
                                       "gpu_cores", "neural_cores",      NULL};
    *apple = (struct podsim_apple_silicon){0};
    return field_object(chip, keys) &&
           read_count(&chip, "performance_cores", 0, &apple->performance_cores) &&
           read_count(&chip, "efficiency_cores", 0, &apple->efficiency_cores) &&
           read_count(&chip, "gpu_cores", 0, &apple->gpu_cores) &&
           read_count(&chip, "neural_cores", 1, &apple->neural_cores);
}

bool chip_read(struct field chip, struct podsim_device *out)
{
    if (!json_is_object(chip.json))
        return field_mistyped(chip, "an object such as {\"kind\": \"tpu\", \"cores\": 2}");

    const char *kinds[PODSIM_DEVICE_KINDS + 1] = {0};
    for (int i = 0; i < PODSIM_DEVICE_KINDS; i++)
        kinds[i] = podsim_device_kind_name((enum podsim_device_kind)i);
    int kind = PODSIM_DEVICE_TPU;
    if (!field_choice(field_key(&chip, "kind"), kinds, "kind of chip", &kind))
        return false;

    *out = (struct podsim_device){.kind = (enum podsim_device_kind)kind};
    switch (out->kind) {
    case PODSIM_DEVICE_GPU:
        return read_gpu(chip, &out->gpu);
    case PODSIM_DEVICE_CPU:
        return read_cpu(chip, &out->cpu);
    case PODSIM_DEVICE_APPLE_SILICON:
        return read_apple(chip, &out->apple);
    default:
        return read_tpu(chip, &out->tpu);
    }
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
