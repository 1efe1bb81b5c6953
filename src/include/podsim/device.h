/* What a compute device is: a TPU, a GPU, a CPU or an Apple chip. Devices are plain values. */
#ifndef PODSIM_DEVICE_H
#define PODSIM_DEVICE_H

#include "podsim/linkage.h"

#include <stdbool.h>
#include <stdint.h>

PODSIM_BEGIN

enum podsim_device_kind {
    PODSIM_DEVICE_TPU,
    PODSIM_DEVICE_GPU,
    PODSIM_DEVICE_CPU,
    PODSIM_DEVICE_APPLE_SILICON,
};

enum podsim_simd {
    PODSIM_SIMD_NONE,
    PODSIM_SIMD_SSE4,
    PODSIM_SIMD_AVX2,
    PODSIM_SIMD_AVX512,
    PODSIM_SIMD_NEON,
};

/* A GPU's compute capability. 0.0 means that it has none. */
struct podsim_capability {
    int major;
    int minor;
};

struct podsim_tpu {
    int cores;
};

struct podsim_gpu {
    struct podsim_capability capability;
    int index;
};

struct podsim_cpu {
    int cores;
    int threads;
    enum podsim_simd simd;
    uint64_t cache_bytes;
};

struct podsim_apple_silicon {
    int performance_cores;
    int efficiency_cores;
    int gpu_cores;
    int neural_cores; /* 0 means the usual 16 */
};

enum { PODSIM_DEVICE_NAME_SIZE = 96, PODSIM_DEVICE_TEXT_SIZE = 192, PODSIM_HOST_DEVICES = 2 };

struct podsim_device {
    enum podsim_device_kind kind; /* says which member of the union holds */
    char name[PODSIM_DEVICE_NAME_SIZE];
    uint64_t memory_bytes; /* HBM, VRAM, main or unified memory; a CPU may leave it 0 */
    union {
        struct podsim_tpu tpu;
        struct podsim_gpu gpu;
        struct podsim_cpu cpu;
        struct podsim_apple_silicon apple;
    };
};

/* `memory_bytes`, or a guess of 4 GiB a core for a CPU that states none. */
uint64_t podsim_device_memory(const struct podsim_device *device);

/* A TPU's cores, a CPU's threads, an Apple chip's CPU and GPU cores, and 0 for a GPU. */
int podsim_device_compute_units(const struct podsim_device *device);

/* A rule of thumb for computing power, in which a CPU with 8 threads scores 1. */
double podsim_device_relative_power(const struct podsim_device *device);

/* One line for people, such as "TPU: v4 (2 cores, 32.0 GB HBM)". Returns `text`. */
const char *podsim_device_describe(const struct podsim_device *device,
                                   char text[PODSIM_DEVICE_TEXT_SIZE]);

/* Whether the GPU's capability is at least `wanted`. One that has none supports none. */
bool podsim_gpu_supports(const struct podsim_gpu *gpu, struct podsim_capability wanted);

/* Stores this machine's CPU, then its Apple chip if it has one, and returns how many it stored.
 * It never finds GPUs or TPUs. */
int podsim_host_devices(struct podsim_device devices[PODSIM_HOST_DEVICES]);

PODSIM_END

#endif
