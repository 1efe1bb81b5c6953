#include "models/dtype.h"

const char *const dtype_names[] = {"bf16", "int8", "fp8", NULL};

double dtype_speedup(const struct device_model *device, enum dtype dtype)
{
    if (dtype == DTYPE_BF16)
        return 1;
    return dtype == DTYPE_INT8 ? device->training.int8_speedup : device->training.fp8_speedup;
}
