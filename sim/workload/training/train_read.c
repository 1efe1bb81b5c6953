#include "sim/workload/training/train_read.h"

#include "sim/workload/training/layer_shard.h"
#include "sim/workload/training/memory.h"
#include "support/limits.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEQUENCE = 1 << 24, MAX_BATCH = 1 << 24, MAX_INTERLEAVE = 1024, MAX_EXPERT_LOAD = 1024 };

#define MAX_TOKENS 1e18

// clang-format off
#define AT(member) KEY_AT(struct training, member)
#define DEGREE(axis, name, help) [axis] = {name, help, KEY_INT, .offset = (axis) * sizeof(int), \
                                           .size = sizeof(int), .min = 1, .max = MAX_FLEET_CHIPS}

const struct key_spec parallelism_keys[PARALLEL_DEGREES + 1] = {
    DEGREE(PARALLEL_TENSOR, "tensor", "Splits each matrix; it must divide the heads. Default: 1."),
    DEGREE(PARALLEL_EXPERT, "expert", "Splits the experts, which it must divide. Default: 1."),
    DEGREE(PARALLEL_FSDP, "fsdp",
           "Splits the batch and all state. Default: the chips that are left."),
    DEGREE(PARALLEL_PIPELINE, "pipeline", "Splits the layers. Default: 1."),
    DEGREE(PARALLEL_DATA, "data", "Splits the batch. Default: 1."),
    DEGREE(PARALLEL_CONTEXT, "context", "Splits each sequence, and the state as fsdp does. Default: "
           "1, but fsdp's chips split sequences if there are too few to go round."),
};

const struct key_table train_keys = {"train", .is_merged = true, KEY_ROWS(
    {"model", "A preset, the path of a model's file such as a Hugging Face config.json or of its "
     "folder, or such a file's keys. Required.", KEY_LIKE, .like = &language_model_key, .is_required = true},
    {"sequence", "Tokens in a sequence. Required.", KEY_INT, AT(sequence), .min = 1,
     .max = MAX_SEQUENCE, .is_required = true},
    {"batch", "Sequences a step, over all slices. Required.", KEY_INT, AT(batch), .min = 1,
     .max = MAX_BATCH, .is_required = true},
    {"tokens", "How many to train on, in place of steps; rounded up to whole steps.", KEY_NUMBER,
     .min = 1, .max = MAX_TOKENS, .names = NAMES("300B", "15T"),
     .schema = SCHEMA({"type": ["number", "string", "null"],
         "pattern": "^([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)? *[kKmMbBtT]?$"})},
    {"dtype", "Of the matmuls and gathered weights; int8 and fp8 only where the device has them. "
     "Default: bf16.", KEY_CHOICE, AT(dtype), .what = "type", .names = dtype_names},
    {"remat", "What each layer keeps for the backward pass, which recomputes the rest: a policy's "
     "name, a list of tensors to keep, or lists to keep and to offload. Default: full.", KEY_LIKE,
     AT(remat), .like = &remat_key},
    {"optimizer", "Decides the memory that a weight takes. Default: adam.", KEY_CHOICE,
     AT(optimizer), .what = "optimizer", .names = optimizer_names,
     .meanings = NAMES("4 bytes a weight, and 8 of state.", "2 bytes a weight, and 4 of state.",
                       "4 bytes a weight, and no state.")},
    {"microbatches", "Parts of the batch that run in turn. Default: 1; in a pipeline, up to 4 a "
     "stage.", KEY_INT, AT(microbatches), .min = 1, .max = MAX_MICROBATCHES},
    {"interleave", "The chunks of layers, or virtual stages, that each stage of a pipeline has. More "
     "shrink the bubble, and add traffic. Default: 1.", KEY_INT, AT(interleave), .min = 1,
     .max = MAX_INTERLEAVE},
    {"capacity_factor", "Each expert's tokens are padded or cut to so many times an even share. "
     "Default: experts take what they get.", KEY_NUMBER, AT(capacity_factor), .min = 0.01,
     .max = MAX_EXPERT_LOAD},
    {"imbalance", "The busiest expert's tokens over the mean; all wait for the busiest chip. "
     "Default: 1.", KEY_NUMBER, AT(imbalance), .min = 1, .max = MAX_EXPERT_LOAD},
    {"expert_layout", "How experts lie among the chips of tensor parallelism. Default: auto.",
     KEY_CHOICE, AT(expert_layout), .what = "layout",
     .names = NAMES("auto", "beside_tensor", "over_tensor"),
     .meanings = NAMES("Beside, unless the degrees suit the chips only the other way.",
         "Each expert's matrices are split like all others.",
         "Experts stay whole, and the expert degree counts the tensor's chips, as in Megatron.")},
    {"stack", "The software, on GPUs. Name it when comparing layouts. Default: auto.", KEY_CHOICE,
     AT(stack), .what = "training stack", .names = training_stack_names,
     .meanings = NAMES("megatron with tensor, expert or pipeline parallelism, and otherwise pytorch.",
         "PyTorch's FSDP with its usual kernels.", "Megatron or NeMo, with Transformer Engine.")},
    {"parallel", "The degrees of parallelism, in chips.", KEY_OBJECT, AT(degrees),
     .table = &(const struct key_table){.keys = parallelism_keys}})};
// clang-format on

bool parse_tokens(const char *text, double *out, struct podsim_error *err)
{
    static const char suffixes[] = "KMBT";
    char *digits = duplicate_text(text);
    char *last = digits + (*digits ? strlen(digits) - 1 : 0);
    const char *suffix = *last ? strchr(suffixes, toupper((unsigned char)*last)) : NULL;
    if (suffix)
        *last = '\0';
    double number = 0;
    bool is_number = parse_number(digits, &number, NULL);
    free(digits);
    *out = round(number * (suffix ? pow(1000, (double)(suffix - suffixes + 1)) : 1));
    return (is_number && *out >= 1 && *out <= MAX_TOKENS) ||
           podsim_fail(err, PODSIM_INVALID,
                       "\"%s\" is no number of tokens from 1 to 1e18; write it as in 300B or 15T",
                       sanitize(text).text);
}

double steps_for_tokens(const struct training *training, double tokens)
{
    return ceil(tokens / ((double)training->batch * training->sequence));
}

static bool read_steps(const struct field *job, const struct field *train,
                       const struct training *training, double *steps)
{
    struct field field = field_key(train, "tokens");
    if (!field.json == !field_key(job, "steps").json)
        return field_fail(*job, "a train job needs exactly one of steps and train.tokens");
    if (!field.json)
        return true;
    double tokens = 0;
    const char *text = json_string_value(field.json);
    if (text ? !parse_tokens(text, &tokens, field.err)
             : !keys_read_one(field, &train_keys, &tokens))
        return text && field_blame(field);
    *steps = steps_for_tokens(training, tokens);
    return *steps <= MAX_STEPS ||
           field_fail(field, "takes more than the limit of %s steps", show_count(MAX_STEPS).text);
}

/* NULL if all settings count. */
static const char *idle_setting(const struct training *training, const struct sharding *sharding)
{
    if (training->interleave > sharding->interleave)
        return "its interleave has no effect without parallel.pipeline";
    if (training->expert_layout != EXPERTS_AS_THEY_FIT &&
        !transformer_has_experts(&training->model))
        return "its expert_layout has no effect: the model has no experts";
    if (training->capacity_factor > 0 && !transformer_has_experts(&training->model))
        return "its capacity_factor has no effect: the model has no experts";
    if (training->imbalance > 1 && training->capacity_factor > 0)
        return "its imbalance has no effect: a capacity_factor gives every expert the same work";
    if (training->imbalance > 1 && sharding->expert_chips == 1)
        return "its imbalance has no effect without parallel.expert, since each chip runs every "
               "expert";
    return NULL;
}

/* Only so that a mistake is reported now, with its place. A job is sharded when it has its chips.
 */
static bool check_sharding(const struct field *train, const struct training *training,
                           struct device_mesh mesh, struct workload_traits *traits)
{
    struct field parallel = field_key(train, "parallel");
    struct sharding sharding;
    if (!sharding_find(training, &mesh, &sharding, train->err))
        return field_blame(parallel.json ? parallel : *train);
    traits->idle_setting = idle_setting(training, &sharding);
    if (sharding.padding > 0.01)
        traits->warning =
            format_text("its batch does not divide evenly among its chips and microbatches, "
                        "which wastes %s of their work",
                        show_quantity(sharding.padding, QUANTITY_FRACTION).text);
    return true;
}

/* Its slices must be copies of each other, so that any number of them can share the batch. */
static bool make_elastic(const struct field *train, struct training *training,
                         const struct device_mesh *mesh)
{
    struct sharding sharding;
    if (!sharding_find(training, mesh, &sharding, train->err))
        return field_blame(*train);
    if (sharding.across != PARALLEL_DATA)
        return field_fail(field_key(train, "parallel"),
                          "lays %s across the slices, and a job with min_slices needs data there",
                          parallelism_keys[sharding.across].name);
    training->degrees[PARALLEL_DATA] = sharding.degrees[PARALLEL_DATA] / mesh->slices;
    training->is_elastic = true;
    return true;
}

static void check_stack(const struct pods *pods, const struct training *training,
                        struct workload_traits *traits)
{
    bool has_gpus = false;
    for (int kind = 0; kind < pods->kind_count; kind++)
        has_gpus |= pods->kinds[kind].model->device.kind == PODSIM_DEVICE_GPU;
    if (training->stack != TRAINING_AUTO && !has_gpus && !traits->warning && !traits->idle_setting)
        traits->idle_setting = "its stack has no effect: only GPUs have figures for several";
}

bool training_read(const struct workload_input *input, struct training *out, double *steps,
                   struct workload_traits *traits)
{
    struct field train = field_key(input->job, "train");
    if (!keys_read(train, &train_keys, ANY_PLACE, out) ||
        !input->read_model(input->context, field_key(&train, "model"), &out->model) ||
        !read_steps(input->job, &train, out, steps))
        return false;
    if (input->request->need == PODSIM_NEED_MEMORY)
        return field_fail(field_key(input->job, "memory"),
                          "a train job works out its own memory; ask for a slice or for chips");
    struct device_mesh mesh = device_mesh_of(input->request, input->request->chips);
    traits->uses = USES_FLOPS | USES_HBM | USES_TRAINING_PARAMETERS |
                   (device_mesh_chips(&mesh) > 1 ? USES_LINKS : 0);
    traits->tokens = *steps * out->batch * out->sequence;
    traits->state_bytes = checkpoint_bytes_of(out);
    if (!keep_to_dtype(input, field_key(&train, "dtype"), out->dtype, &traits->barred_kinds) ||
        !check_sharding(&train, out, mesh, traits))
        return false;
    check_stack(input->pods, out, traits);
    return input->min_slices == 0 || make_elastic(&train, out, &mesh);
}
