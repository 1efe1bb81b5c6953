/* The collectives that a block's passes need. */
#ifndef SIM_TRAIN_EXCHANGES_H
#define SIM_TRAIN_EXCHANGES_H

#include "sim/train/portion.h"

/* Some exchanges happen only in a step's first or last microbatch. */
enum pass { PASS_FIRST_FORWARD, PASS_FORWARD, PASS_BACKWARD, PASS_LAST_BACKWARD };

static inline bool is_forward(enum pass pass)
{
    return pass <= PASS_FORWARD;
}

struct exchange {
    enum podsim_operation operation;
    double bytes;
    int count;
    bool may_hide; /* behind computing; otherwise the next matmul needs all of it */
    const char *purpose;
    struct team team;
    int ranks;
    bool spans_slices;
};

/* Those among one chip are left out. */
struct exchanges {
    struct exchange items[12];
    int count;
};

struct exchanges exchanges_of(const struct training *training, const struct sharding *sharding,
                              const struct portion *portion, enum pass pass);

/* For one microbatch, a stage hands its outputs on, and its inputs' gradients back. */
struct exchange handover_of(const struct training *training, const struct sharding *sharding);

#endif
