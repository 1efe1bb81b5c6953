#include "models/product_time.h"

#include <math.h>

enum { RESULT_BYTES = 2 };

double padded_to_tile(const struct device_model *device, double side)
{
    double tile = device->training.matmul_tile;
    return tile > 0 ? ceil(side / tile) * tile : side;
}

static double computing_s(const struct device_model *device, struct product product)
{
    const struct training_parameters *parameters = &device->training;
    /* Rows stream through the matrix unit, but an expert's start a tile of their own. */
    product.rows = product.is_ragged ? padded_to_tile(device, product.rows) : product.rows;
    product.inner = padded_to_tile(device, product.inner);
    product.columns = padded_to_tile(device, product.columns);
    double speedup = dtype_speedup(device, product.dtype);
    double share =
        product.is_ragged ? parameters->expert_efficiency : parameters->matmul_efficiency;
    return product_flop(&product) / (device->flops * (speedup > 0 ? speedup : 1) * share);
}

struct product_time product_time_of(const struct device_model *device,
                                    const struct product *product)
{
    double compute_s = computing_s(device, *product);
    double bytes =
        (product->rows + product->columns) * product->inner * dtype_bytes(product->dtype) +
        product->rows * product->columns * RESULT_BYTES;
    double memory_s =
        device->hbm_bandwidth > 0 ? product->count * bytes / device->hbm_bandwidth : 0;
    double exposed_s = (1 - device->training.memory_overlap) * fmin(compute_s, memory_s);
    return (struct product_time){fmax(compute_s, memory_s) + exposed_s +
                                     device->training.kernel_overhead_s,
                                 memory_s > compute_s};
}
