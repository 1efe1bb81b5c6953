/* A training run as a user describes it, and how it is shared out among chips. */
#ifndef SIM_TRAIN_TRAINING_H
#define SIM_TRAIN_TRAINING_H

#include "models/transformer.h"
#include "podsim/collective.h"

enum dtype { DTYPE_BF16, DTYPE_INT8, DTYPE_FP8 };
enum remat { REMAT_NONE, REMAT_MINIMAL, REMAT_FULL, REMAT_OFFLOAD, REMATS };
enum optimizer { OPTIMIZER_ADAM, OPTIMIZER_ADAM_BF16, OPTIMIZER_ADAFACTOR };

/* The ways of splitting work, from the one that talks most to the one that talks least. */
enum way { BY_TENSOR, BY_EXPERT, BY_FSDP, BY_PIPELINE, BY_DATA, WAYS };

/* All NULL-terminated, in the order of their enums. */
extern const char *const dtype_names[];
extern const char *const remat_names[];
extern const char *const optimizer_names[];
extern const char *const way_names[];

struct training {
    struct transformer model;
    int sequence;
    int batch; /* sequences a step, over all slices */
    enum dtype dtype;
    enum remat remat;
    enum optimizer optimizer;
    int degrees[WAYS]; /* 0 where the user gave none */
    int microbatches;  /* likewise */
};

enum { MAX_MICROBATCHES = 1 << 16 };

/* How many ways the batch is split. */
static inline int batch_takers(const int degrees[WAYS])
{
    return degrees[BY_DATA] * degrees[BY_FSDP] * degrees[BY_EXPERT];
}

/* The chips that it runs on. */
struct allotment {
    struct podsim_shape shape; /* of a slice; without one, the chips in a row */
    int slices;
    bool is_slice;
};

static inline int allotted_chips(const struct allotment *allotment)
{
    return allotment->slices * podsim_shape_volume(&allotment->shape);
}

/* The ranks that work together, as a collective names them. */
struct team {
    unsigned axes;
    struct podsim_part part;
};

struct sharding {
    int degrees[WAYS]; /* over all slices */
    struct team teams[WAYS];
    int slices;
    enum way across; /* the one that reaches from slice to slice */
    int microbatches;
    /* With fewer sequences than chips to give them to, so many FSDP neighbours split each. */
    int context;
    struct team context_team;
    double tokens;  /* of a microbatch, on the busiest chip; a tensor team shares its tokens */
    double padding; /* the share of all such places that no token fills */
};

/* Errors give the cause alone. */
bool sharding_find(const struct training *training, const struct allotment *allotment,
                   struct sharding *out, struct podsim_error *err);

/* A pipeline's microbatches are too small to hide a gathering of the weights each. So its stages
 * gather them once a step, and hold them and their gradients whole until its end. */
static inline bool holds_weights_whole(const struct sharding *sharding)
{
    return sharding->degrees[BY_PIPELINE] > 1 &&
           sharding->degrees[BY_FSDP] * sharding->degrees[BY_EXPERT] > 1;
}

/* How many blocks of a kind the busiest pipeline stage has. */
int sharding_blocks(const struct sharding *sharding, const struct transformer *model,
                    enum block block);

#endif
