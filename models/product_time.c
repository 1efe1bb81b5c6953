#include "models/product_time.h"

#include <math.h>

enum { RESULT_BYTES = 2 };

struct product_time product_time_of(const struct device_model *device,
                                    const struct product *product)
{
    double speedup = dtype_speedup(device, product->dtype);
    double compute_s = product_flop(product) / (device->flops * (speedup > 0 ? speedup : 1) *
                                                device->training.matmul_efficiency);
    double bytes =
        (product->rows + product->columns) * product->inner * dtype_bytes(product->dtype) +
        product->rows * product->columns * RESULT_BYTES;
    double memory_s =
        device->hbm_bandwidth > 0 ? product->count * bytes / device->hbm_bandwidth : 0;
    return (struct product_time){fmax(compute_s, memory_s), memory_s > compute_s};
}
