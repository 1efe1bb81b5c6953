/* Device models: the parameters of one kind of chip, from a built-in or a user's JSON file. */
#ifndef MODELS_DEVICE_MODEL_H
#define MODELS_DEVICE_MODEL_H

#include "device/kinds.h"
#include "models/stack_figures.h"
#include "models/training_errors.h"
#include "podsim/slice.h"
#include "support/keys.h"
#include "topology/links.h"

enum { CUBE_EDGE = 4, CUBE_CHIPS = 64 };

enum fabric { FABRIC_MESH, FABRIC_TORUS, FABRIC_OCS, FABRIC_SWITCH };

/* NULL-terminated, in the order of the enum. */
extern const char *const fabric_names[];
extern const struct key_spec fabric_key;

/* Which axes of a slice wrap on the real machine. */
enum wrap_rule {
    WRAP_NEVER,
    WRAP_ALWAYS,
    WRAP_FULL_AXES,   /* those at least as long as the full pod's */
    WRAP_WHOLE_CUBES, /* all, if the slice is made of whole cubes; otherwise none */
};

struct slice_rules; /* legal shapes and their names: see slices.h */

/* What only `train` jobs and programs depend on, but for the speed-ups, which services use too. */
struct training_parameters {
    /* Shares of `flops`. */
    double matmul_efficiency;
    double attention_efficiency;
    double expert_efficiency;
    double matmul_tile;    /* each side of a product is padded to a multiple of it, unless 0 */
    double attention_tile; /* in tokens: the kernel computes whole tiles, however much is masked */
    double memory_overlap; /* the share of a product's memory traffic that its computing hides */
    double kernel_overhead_s;
    /* How often the bytes concerned cross the memory's bus. */
    double elementwise_passes;
    double routing_passes;
    double quantizing_passes;
    double overlap;        /* the share of a collective that can hide behind computing */
    double tensor_overlap; /* the share of that which tensor parallelism reaches */
    /* Megatron's kernels, over those that the figures above describe. */
    double megatron_matmuls;
    double megatron_attention;
    double megatron_elementwise;
    /* Of matmuls, over bf16; 0 if the chip lacks the type. */
    double int8_speedup;
    double fp8_speedup;
    double host_bandwidth;        /* 0 makes offloading free */
    double host_reduce_bandwidth; /* for gradients between slices; 0 makes it free */
};

/* Parameters are for one chip, in base units. */
struct device_model {
    json_t *document; /* owned, overrides included; the texts below point into it */
    char *path;       /* of the file that it was read from, or NULL */
    const char *name;
    const char *description;
    struct podsim_device device; /* kind, cores and memory, as libpodsim describes hardware */

    uint64_t hbm;
    double hbm_bandwidth; /* achieved; 0 makes reductions and copies free */
    double peak_flops;    /* bf16, as advertised */
    double flops;         /* achieved: what `compute` work is divided by */

    struct podsim_link_speed link; /* achieved, one way */
    struct podsim_link_speed dcn;  /* a chip, one way */
    double dcn_oversubscription;   /* a pod's chips together get 1/this of their DCN bandwidth */
    double launch_overhead_s;      /* paid once by each collective */
    bool fused_collectives;        /* their reductions and copies take no time of their own */
    double storage_bandwidth;      /* to save or restore a checkpoint */

    struct training_parameters training;
    bool had_jitter; /* its file gives a dcn_jitter above 0, which no longer counts */
    struct run_errors training_errors[RUN_KINDS];
    struct stack_figures stacks[STACKS];

    struct podsim_shape host; /* the block of chips on one host */
    struct podsim_shape pod;  /* the full pod */
    enum fabric fabric;       /* of the full pod */
    enum wrap_rule wrap;
    bool twistable;
    enum podsim_reroutes reroutes;
    struct slice_rules *slices;
    double largest_slice; /* in chips, that is on offer; 0 for the full pod */

    double idle_power_w;
    double busy_power_w;
    double price; /* USD a chip-hour */
};

/* Of the reductions and copies in collectives; 0 makes them free. */
static inline double collective_memory_bandwidth(const struct device_model *model)
{
    return model->fused_collectives ? 0 : model->hbm_bandwidth;
}

/* NULL-terminated. */
const char *const *device_model_names(void);

/* For keys to be like. */
extern const struct key_spec device_key;
extern const struct key_spec override_key;

/* `device` holds a built-in model's name, the path of a model file (relative to `folder`, which may
 * be NULL), or a model itself. `override` may be absent, and otherwise replaces parameters. Errors
 * go to device.err. */
struct device_model *device_model_load(struct field device, struct field override,
                                       const char *folder);

/* The same for a name or a path alone. */
struct device_model *device_model_open(const char *name, struct podsim_error *err);

void device_model_destroy(struct device_model *model);

bool device_model_is_built_in(const char *name);

/* By its name or a prefix of its slices' names, which a model keeps from its base. */
bool device_model_is_called(const struct device_model *model, const char *name);

/* One line of `podsim devices NAME`. */
struct device_parameter {
    const char *key;         /* as in the file and in `override` */
    const char *meaning;     /* a few words */
    struct short_text shown; /* the value with its unit */
    const char *source;      /* where it comes from, or that it is an estimate */
    const char *json_key;    /* the key with its base unit, as in "link_bytes_per_s" */
    double value;            /* in that unit; NaN for a parameter that is not a number */
    const struct stack_figures *figures; /* NULL unless it is a serving stack */
};

/* False past the last parameter. */
bool device_parameter_at(const struct device_model *model, size_t index,
                         struct device_parameter *out);

#endif
