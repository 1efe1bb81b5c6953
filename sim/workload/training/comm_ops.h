/* The collectives that a block's passes need. */
#ifndef SIM_WORKLOAD_TRAINING_COMM_OPS_H
#define SIM_WORKLOAD_TRAINING_COMM_OPS_H

#include "sim/workload/training/layer_shard.h"

/* Some happen only in a step's first or last microbatch. */
enum pass { PASS_FIRST_FORWARD, PASS_FORWARD, PASS_BACKWARD, PASS_LAST_BACKWARD, PASSES };

static inline bool is_forward(enum pass pass)
{
    return pass <= PASS_FORWARD;
}

/* How far a collective can run behind computing. */
enum hiding {
    HIDES_NEVER,     /* the next matmul needs all of it */
    HIDES_IN_PIECES, /* the next matmul can start on a part of it */
    HIDES_FREELY,    /* it carries weights or their gradients, which nothing near it needs */
};

struct comm_op {
    enum podsim_operation operation;
    double bytes;
    int count;
    enum hiding hiding;
    const char *label;
    struct team team;
    int ranks;
    bool spans_slices;
};

/* Those among one chip are left out. */
struct comm_ops {
    struct comm_op items[12];
    int count;
};

struct comm_ops comm_ops_of(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device, const struct layer_shard *shard,
                            enum pass pass);

/* What a stage sends on for one microbatch, or back. */
struct comm_op pipeline_send_of(const struct training *training, const struct sharding *sharding);

#endif
