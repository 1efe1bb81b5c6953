#include "sim/workload/training/train_read.h"

#include "sim/workload/base/step_runner.h"
#include "sim/workload/training/layer_shard.h"
#include "sim/workload/training/memory.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEQUENCE = 1 << 24, MAX_BATCH = 1 << 24 };

static const double max_tokens = 1e18;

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
    return (is_number && *out >= 1 && *out <= max_tokens) ||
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
        return read_step_count(job, steps);
    double tokens = 0;
    const char *text = json_string_value(field.json);
    if (text ? !parse_tokens(text, &tokens, field.err)
             : !field_number(field, 1, max_tokens, &tokens))
        return text && field_blame(field);
    *steps = steps_for_tokens(training, tokens);
    return *steps <= MAX_STEPS ||
           field_fail(field, "takes more than the limit of %s steps", show_count(MAX_STEPS).text);
}

static bool read_degrees(struct field object, int degrees[PARALLELISM_AXES])
{
    bool read = field_object(object, parallelism_names);
    for (int parallelism = 0; read && parallelism < PARALLELISM_AXES; parallelism++)
        read = field_int(field_key(&object, parallelism_names[parallelism]), 1, MAX_FLEET_CHIPS,
                         &degrees[parallelism]);
    return read;
}

static bool read_required(struct field field, int max, int *out)
{
    return field_require(field) && field_int(field, 1, max, out);
}

static bool read_settings(const struct field *train, const struct workload_input *input,
                          struct training *out)
{
    static const char *const keys[] = {"model", "sequence",  "batch",        "tokens",   "dtype",
                                       "remat", "optimizer", "microbatches", "parallel", NULL};
    int dtype = DTYPE_BF16;
    int remat = REMAT_FULL;
    int optimizer = OPTIMIZER_ADAM;
    bool read =
        field_object(*train, keys) &&
        input->read_model(input->context, field_key(train, "model"), &out->model) &&
        read_required(field_key(train, "sequence"), MAX_SEQUENCE, &out->sequence) &&
        read_required(field_key(train, "batch"), MAX_BATCH, &out->batch) &&
        field_choice(field_key(train, "dtype"), dtype_names, "type", &dtype) &&
        field_choice(field_key(train, "remat"), remat_names, "kind of remat", &remat) &&
        field_choice(field_key(train, "optimizer"), optimizer_names, "optimizer", &optimizer) &&
        field_int(field_key(train, "microbatches"), 1, MAX_MICROBATCHES, &out->microbatches) &&
        read_degrees(field_key(train, "parallel"), out->degrees);
    out->dtype = (enum dtype)dtype;
    out->remat = (enum remat)remat;
    out->optimizer = (enum optimizer)optimizer;
    return read;
}

static bool keep_to_dtype(const struct workload_input *input, struct field field, enum dtype dtype,
                          uint64_t *barred_kinds)
{
    const struct device_model *lacking = NULL;
    bool any_has_it = false;
    for (int kind = 0; kind < input->pods->kind_count; kind++) {
        const struct device_model *device = input->pods->kinds[kind].model;
        if (input->request->barred_kinds >> kind & 1)
            continue;
        if (dtype_speedup(device, dtype) > 0) {
            any_has_it = true;
        } else {
            lacking = device;
            *barred_kinds |= (uint64_t)1 << kind;
        }
    }
    if (!lacking || any_has_it)
        return true;
    enum dtype other = dtype == DTYPE_INT8 ? DTYPE_FP8 : DTYPE_INT8;
    bool has_other = dtype_speedup(lacking, other) > 0;
    return field_fail(field, "%s has no %s; use bf16%s%s", lacking->name, dtype_names[dtype],
                      has_other ? " or " : "", has_other ? dtype_names[other] : "");
}

/* Only so that a mistake is reported now, with its place. A job is sharded when it has its chips.
 */
static bool check_sharding(const struct field *train, const struct training *training,
                           struct device_mesh mesh, char **warning)
{
    struct field parallel = field_key(train, "parallel");
    struct sharding sharding;
    if (!sharding_find(training, &mesh, &sharding, train->err))
        return field_blame(parallel.json ? parallel : *train);
    if (sharding.padding > 0.01)
        *warning = format_text("its batch does not divide evenly among its chips and microbatches, "
                               "which wastes %s of their work",
                               show_quantity(sharding.padding, QUANTITY_FRACTION).text);
    return true;
}

bool training_read(const struct workload_input *input, struct training *out, double *steps,
                   struct workload_traits *traits)
{
    struct field train = field_key(input->job, "train");
    if (!read_settings(&train, input, out) || !read_steps(input->job, &train, out, steps))
        return false;
    if (input->request->need == PODSIM_NEED_MEMORY)
        return field_fail(field_key(input->job, "memory"),
                          "a train job works out its own memory; ask for a slice or for chips");
    struct device_mesh mesh = device_mesh_of(input->request, input->request->chips);
    traits->uses = USES_FLOPS | USES_HBM | USES_TRAINING_PARAMETERS |
                   (device_mesh_chips(&mesh) > 1 ? USES_LINKS : 0);
    traits->state_bytes = checkpoint_bytes_of(out);
    return keep_to_dtype(input, field_key(&train, "dtype"), out->dtype, &traits->barred_kinds) &&
           check_sharding(&train, out, mesh, &traits->warning);
}
