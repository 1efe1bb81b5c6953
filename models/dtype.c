#include "models/dtype.h"

#include <math.h>

const char *const dtype_names[] = {"bf16", "int8", "fp8", NULL};

double dtype_speedup(const struct device_model *device, enum dtype dtype)
{
    if (dtype == DTYPE_BF16)
        return 1;
    return dtype == DTYPE_INT8 ? device->training.int8_speedup : device->training.fp8_speedup;
}

/* A narrow type's peak is a whole multiple of bf16's, which its achieved speed-up falls short of.
 */
double dtype_peak_flops(const struct device_model *device, enum dtype dtype)
{
    return fmax(device->peak_flops, device->flops) * fmax(1, ceil(dtype_speedup(device, dtype)));
}
