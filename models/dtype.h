/* The types of a language model's numbers. */
#ifndef MODELS_DTYPE_H
#define MODELS_DTYPE_H

#include "models/device_model.h"

enum dtype { DTYPE_BF16, DTYPE_INT8, DTYPE_FP8 };

/* NULL-terminated. */
extern const char *const dtype_names[];

static inline double dtype_bytes(enum dtype dtype)
{
    return dtype == DTYPE_BF16 ? 2 : 1;
}

/* Of matmuls, over bf16; 0 if the device lacks the type. */
double dtype_speedup(const struct device_model *device, enum dtype dtype);

/* As advertised. */
double dtype_peak_flops(const struct device_model *device, enum dtype dtype);

#endif
