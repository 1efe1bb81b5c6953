/* The kinds of device in this release: their names, and what is shown of each. */
#ifndef PODSIM_DEVICE_KINDS_H
#define PODSIM_DEVICE_KINDS_H

#include "podsim/device.h"

#define PODSIM_DEVICE_KINDS (PODSIM_DEVICE_APPLE_SILICON + 1)
#define PODSIM_SIMDS (PODSIM_SIMD_NEON + 1)

/* "tpu", "gpu", "cpu" or "apple_silicon". */
const char *podsim_device_kind_name(enum podsim_device_kind kind);
const char *podsim_simd_name(enum podsim_simd simd);
int podsim_simd_bits(enum podsim_simd simd);

/* A guess at memory bandwidth: 5 GB/s a core, up to 80 GB/s. */
double podsim_cpu_memory_bytes_per_s(const struct podsim_cpu *cpu);

int podsim_apple_neural_cores(const struct podsim_apple_silicon *apple);

#endif
