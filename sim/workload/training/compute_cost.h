/* How long one chip computes for a block and a microbatch. */
#ifndef SIM_WORKLOAD_TRAINING_COMPUTE_COST_H
#define SIM_WORKLOAD_TRAINING_COMPUTE_COST_H

#include "models/product_time.h"
#include "sim/workload/training/layer_shard.h"

enum op_category {
    CATEGORY_MATMULS,
    CATEGORY_ATTENTION,
    CATEGORY_ELEMENTWISE,
    CATEGORY_ROUTING,
    CATEGORY_QUANTIZING,
    CATEGORY_RECOMPUTING,
    CATEGORY_OFFLOADING, /* only the wait that computing does not hide */
    CATEGORY_OPTIMIZER,
    OP_CATEGORIES,
};

extern const char *const op_category_names[OP_CATEGORIES];

/* Once forward and once backward. */
struct compute_cost {
    double forward_s;
    double backward_s;
    double by_category_s[OP_CATEGORIES];
    double memory_bound_s; /* of all that, the time in which HBM is the limit */
};

struct compute_cost compute_cost_of(const struct training *training,
                                    const struct sharding *sharding,
                                    const struct layer_shard *shard,
                                    const struct device_model *device);

#endif
