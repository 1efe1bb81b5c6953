/* How long a matrix product takes on one chip in training, from its shape. */
#ifndef MODELS_PRODUCT_TIME_H
#define MODELS_PRODUCT_TIME_H

#include "models/dtype.h"

/* So many products in one kernel, each of a rows x inner and an inner x columns matrix. */
struct product {
    double count;
    double rows;
    double inner;
    double columns;
    enum dtype dtype; /* of the operands; one that the device lacks runs as bf16 */
    bool is_ragged;   /* the products are experts', whose rows are known only when it runs */
};

static inline double product_flop(const struct product *product)
{
    return 2 * product->count * product->rows * product->inner * product->columns;
}

/* Rounded up to the side of the device's matrix unit. */
double padded_to_tile(const struct device_model *device, double side);

struct product_time {
    double time_s;
    bool is_memory_bound;
};

/* It includes reading the operands and writing the result. On the ideal device, a bf16 product
 * takes exactly its FLOP over `flops`. */
struct product_time product_time_of(const struct device_model *device,
                                    const struct product *product);

/* A rate of 0 is free. */
static inline double time_at(double amount, double per_s)
{
    return per_s > 0 ? amount / per_s : 0;
}

#endif
