/* A training run as a user describes it, and how it is shared out among chips. */
#ifndef SIM_WORKLOAD_TRAINING_TRAINING_H
#define SIM_WORKLOAD_TRAINING_TRAINING_H

#include "sim/workload/base/dtype.h"
#include "sim/workload/base/rank_team.h"
#include "sim/workload/training/remat.h"

enum optimizer { OPTIMIZER_ADAM, OPTIMIZER_ADAM_BF16, OPTIMIZER_ADAFACTOR };

/* The axes of parallelism, from the one that communicates most to the one that does least. */
enum parallelism_axis {
    PARALLEL_TENSOR,
    PARALLEL_EXPERT,
    PARALLEL_FSDP,
    PARALLEL_PIPELINE,
    PARALLEL_DATA,
    PARALLELISM_AXES,
    /* Its chips also share out the weights, so in a sharding they are part of FSDP's. */
    PARALLEL_CONTEXT = PARALLELISM_AXES,
    PARALLEL_DEGREES,
};

/* NULL-terminated, in the order of the enum. */
extern const char *const optimizer_names[];

/* The keys of `parallel`, by axis. */
extern const struct key_spec parallelism_keys[];

/* Whether a tensor team's chips each hold a part of the same experts, or experts of their own. */
enum expert_layout { EXPERTS_AS_THEY_FIT, EXPERTS_BESIDE_TENSOR, EXPERTS_OVER_TENSOR };

/* The software on GPUs. Other devices have one set of figures. */
enum training_stack { TRAINING_AUTO, TRAINING_PYTORCH, TRAINING_MEGATRON };

/* NULL-terminated, in the order of the enum. */
extern const char *const training_stack_names[];

struct training {
    struct transformer model;
    int sequence;
    int batch; /* sequences a step, over all slices */
    enum dtype dtype;
    struct remat remat;
    enum optimizer optimizer;
    enum expert_layout expert_layout;
    enum training_stack stack;
    bool is_elastic; /* then the degrees describe one slice, however many there are */
    /* These are 0 where the user gave none. */
    int degrees[PARALLEL_DEGREES];
    int microbatches;
    int interleave;
    double capacity_factor;
    double imbalance;
};

enum { MAX_MICROBATCHES = 1 << 16 };

struct sharding {
    /* Over all slices, and so that they multiply to the chips: FSDP's includes the context, and
     * the experts' leaves out a tensor team that they lie over. */
    int degrees[PARALLELISM_AXES];
    struct team teams[PARALLELISM_AXES];
    int slices;
    enum parallelism_axis across; /* the one that reaches from slice to slice */
    int microbatches;
    int interleave; /* the chunks of layers that each stage has */
    /* The chips among which the experts are shared out. */
    int expert_chips;
    struct team expert_team;
    /* So many FSDP neighbours split each sequence: as asked, or for lack of sequences. */
    int context;
    struct team context_team;
    double tokens;  /* of a microbatch, on the busiest chip; a tensor team shares its tokens */
    double padding; /* the share of all such places that no token fills */
};

/* Errors give the cause alone. */
bool sharding_find(const struct training *training, const struct device_mesh *mesh,
                   struct sharding *out, struct podsim_error *err);

/* What the job names, or else what usually runs such a layout. TRAINING_AUTO but on a GPU. */
enum training_stack stack_of(const struct training *training, const struct sharding *sharding,
                             const struct device_model *device);

/* As `parallel` would give it. */
int resolved_degree(const struct training *training, const struct sharding *sharding,
                    enum parallelism_axis axis);

/* Into how many shards the batch is split, if sequences are too. */
static inline int batch_shards(const struct sharding *sharding)
{
    const int *degrees = sharding->degrees;
    return degrees[PARALLEL_DATA] * degrees[PARALLEL_FSDP] * degrees[PARALLEL_EXPERT];
}

static inline bool has_experts_over_tensor(const struct sharding *sharding)
{
    return sharding->expert_chips > sharding->degrees[PARALLEL_EXPERT];
}

static inline enum run_kind run_kind_of(const struct training *training,
                                        const struct sharding *sharding)
{
    if (transformer_is_recurrent_or_sparse(&training->model))
        return RUN_RECURRENT_OR_SPARSE;
    bool has_experts = transformer_has_experts(&training->model);
    if (sharding->degrees[PARALLEL_PIPELINE] > 1)
        return has_experts ? RUN_EXPERTS_PIPELINE : RUN_DENSE_PIPELINE;
    return has_experts ? RUN_EXPERTS : RUN_DENSE;
}

/* A pipeline's microbatches are too small to hide a gathering of the weights each. So its stages
 * gather them once a step, and hold them and their gradients whole until its end. */
static inline bool holds_weights_whole(const struct sharding *sharding)
{
    return sharding->degrees[PARALLEL_PIPELINE] > 1 &&
           sharding->degrees[PARALLEL_FSDP] * sharding->degrees[PARALLEL_EXPERT] > 1;
}

#endif
