#include "device/kinds.h"

#include <math.h>
#include <stdio.h>

#define GIB (UINT64_C(1) << 30)

static const struct {
    const char *name;
    int bits;
} simds[PODSIM_SIMDS] = {
    [PODSIM_SIMD_NONE] = {"none", 0},   [PODSIM_SIMD_SSE4] = {"SSE4", 128},
    [PODSIM_SIMD_AVX2] = {"AVX2", 256}, [PODSIM_SIMD_AVX512] = {"AVX-512", 512},
    [PODSIM_SIMD_NEON] = {"NEON", 128},
};

const char *podsim_device_kind_name(enum podsim_device_kind kind)
{
    static const char *const names[PODSIM_DEVICE_KINDS] = {
        [PODSIM_DEVICE_TPU] = "tpu",
        [PODSIM_DEVICE_GPU] = "gpu",
        [PODSIM_DEVICE_CPU] = "cpu",
        [PODSIM_DEVICE_APPLE_SILICON] = "apple_silicon",
    };
    return (unsigned)kind < PODSIM_DEVICE_KINDS ? names[kind] : "unknown";
}

const char *podsim_simd_name(enum podsim_simd simd)
{
    return (unsigned)simd < PODSIM_SIMDS ? simds[simd].name : "unknown";
}

int podsim_simd_bits(enum podsim_simd simd)
{
    return (unsigned)simd < PODSIM_SIMDS ? simds[simd].bits : 0;
}

uint64_t podsim_device_memory(const struct podsim_device *device)
{
    if (device->kind == PODSIM_DEVICE_CPU && device->memory_bytes == 0)
        return 4 * GIB * (uint64_t)device->cpu.cores;
    return device->memory_bytes;
}

static double memory_gib(const struct podsim_device *device)
{
    return (double)podsim_device_memory(device) / (double)GIB;
}

int podsim_device_compute_units(const struct podsim_device *device)
{
    const struct podsim_apple_silicon *apple = &device->apple;
    switch (device->kind) {
    case PODSIM_DEVICE_TPU:
        return device->tpu.cores;
    case PODSIM_DEVICE_CPU:
        return device->cpu.threads;
    case PODSIM_DEVICE_APPLE_SILICON:
        return apple->performance_cores + apple->efficiency_cores + apple->gpu_cores;
    default:
        return 0;
    }
}

double podsim_device_relative_power(const struct podsim_device *device)
{
    const struct podsim_apple_silicon *apple = &device->apple;
    switch (device->kind) {
    case PODSIM_DEVICE_TPU:
        return 50 * (device->tpu.cores / 8.0);
    case PODSIM_DEVICE_GPU:
        return 10 * (memory_gib(device) / 8);
    case PODSIM_DEVICE_CPU:
        return device->cpu.threads / 8.0;
    case PODSIM_DEVICE_APPLE_SILICON:
        return (1.5 * apple->performance_cores + 0.5 * apple->efficiency_cores) / 8 +
               0.5 * apple->gpu_cores;
    default:
        return 0;
    }
}

static bool has_capability(const struct podsim_gpu *gpu)
{
    return gpu->capability.major != 0 || gpu->capability.minor != 0;
}

static void describe_gpu(const struct podsim_device *device, char *text, size_t size)
{
    struct podsim_capability own = device->gpu.capability;
    if (has_capability(&device->gpu))
        snprintf(text, size, "GPU: %s (%.1f GB VRAM, SM %d.%d)", device->name, memory_gib(device),
                 own.major, own.minor);
    else
        snprintf(text, size, "GPU: %s (%.1f GB VRAM)", device->name, memory_gib(device));
}

const char *podsim_device_describe(const struct podsim_device *device,
                                   char text[PODSIM_DEVICE_TEXT_SIZE])
{
    const size_t size = PODSIM_DEVICE_TEXT_SIZE;
    switch (device->kind) {
    case PODSIM_DEVICE_TPU:
        snprintf(text, size, "TPU: %s (%d cores, %.1f GB HBM)", device->name, device->tpu.cores,
                 memory_gib(device));
        break;
    case PODSIM_DEVICE_GPU:
        describe_gpu(device, text, size);
        break;
    case PODSIM_DEVICE_CPU:
        snprintf(text, size, "CPU: %s (%d cores, %d threads, %s)", device->name, device->cpu.cores,
                 device->cpu.threads, podsim_simd_name(device->cpu.simd));
        break;
    case PODSIM_DEVICE_APPLE_SILICON:
        snprintf(text, size, "Apple Silicon: %s (%dP+%dE cores, %d GPU cores, %.1f GB)",
                 device->name, device->apple.performance_cores, device->apple.efficiency_cores,
                 device->apple.gpu_cores, memory_gib(device));
        break;
    default:
        snprintf(text, size, "%s", device->name);
    }
    return text;
}

double podsim_cpu_memory_bytes_per_s(const struct podsim_cpu *cpu)
{
    return fmin(5e9 * cpu->cores, 80e9);
}

bool podsim_gpu_supports(const struct podsim_gpu *gpu, struct podsim_capability wanted)
{
    struct podsim_capability own = gpu->capability;
    if (!has_capability(gpu))
        return false;
    return own.major != wanted.major ? own.major > wanted.major : own.minor >= wanted.minor;
}

int podsim_apple_neural_cores(const struct podsim_apple_silicon *apple)
{
    return apple->neural_cores > 0 ? apple->neural_cores : 16;
}
