/* Reads a job's `train`. */
#include "sim/scenario/readers.h"

#include "sim/workload/training/memory.h"
#include "sim/workload/training/memory_advice.h"
#include "sim/workload/training/step_graph.h"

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
        return true;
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

static bool read_training(const struct field *train, struct scenario *scenario,
                          struct training *out)
{
    static const char *const keys[] = {"model", "sequence",  "batch",        "tokens",   "dtype",
                                       "remat", "optimizer", "microbatches", "parallel", NULL};
    int dtype = DTYPE_BF16;
    int remat = REMAT_FULL;
    int optimizer = OPTIMIZER_ADAM;
    bool read =
        field_object(*train, keys) &&
        read_train_model(field_key(train, "model"), scenario, &out->model) &&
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

static bool find_mesh(const struct field *job, const struct podsim_request *request,
                      struct device_mesh *out)
{
    if (request->need == PODSIM_NEED_MEMORY)
        return field_fail(field_key(job, "memory"),
                          "a train job works out its own memory; ask for a slice or for chips");
    *out = request->need == PODSIM_NEED_SLICE
               ? (struct device_mesh){request->shape, request->slices, .is_slice = true}
               : (struct device_mesh){podsim_group_flat(request->chips).shape, .slices = 1};
    return true;
}

static bool bars_all(const struct pods *pods, uint64_t kinds)
{
    return (~kinds & (UINT64_MAX >> (MAX_POD_KINDS - pods->kind_count))) == 0;
}

static bool keep_to_dtype(struct field field, struct scenario *scenario,
                          struct job_template *job_template)
{
    const struct pods *pods = &scenario->pods;
    enum dtype dtype = job_template->train->training.dtype;
    const struct device_model *lacking = NULL;
    for (int kind = 0; kind < pods->kind_count; kind++) {
        const struct device_model *device = pods->kinds[kind].model;
        if (job_template->request->barred_kinds >> kind & 1 || dtype_speedup(device, dtype) > 0)
            continue;
        lacking = device;
        job_template->request = request_barring(job_template->request, kind, &scenario->requests);
    }
    if (!lacking || !bars_all(pods, job_template->request->barred_kinds))
        return true;
    enum dtype other = dtype == DTYPE_INT8 ? DTYPE_FP8 : DTYPE_INT8;
    bool has_other = dtype_speedup(lacking, other) > 0;
    return field_fail(field, "%s has no %s; use bf16%s%s", lacking->name, dtype_names[dtype],
                      has_other ? " or " : "", has_other ? dtype_names[other] : "");
}

/* Bars the pods whose chips are too small. If that is all of them, the job will be rejected. */
static void write_steps(struct scenario *scenario, struct job_template *job_template)
{
    struct train_job *job = job_template->train;
    double bytes = memory_use_of(&job->training, &job->sharding).total;
    const struct device_model *largest = NULL; /* of those that are too small */
    job->request = job_template->request;
    job->kind_count = scenario->pods.kind_count;
    job->steps = allocate(job->kind_count, sizeof *job->steps);
    for (int kind = 0; kind < job->kind_count; kind++) {
        const struct device_model *device = scenario->pods.kinds[kind].model;
        if (job_template->request->barred_kinds >> kind & 1)
            continue;
        if (bytes <= (double)device->hbm) {
            job->steps[kind] =
                training_step(&job->training, &job->sharding, device, &scenario->collectives);
            continue;
        }
        largest = largest && largest->hbm >= device->hbm ? largest : device;
        job_template->request = request_barring(job_template->request, kind, &scenario->requests);
    }
    if (largest && bars_all(&scenario->pods, job_template->request->barred_kinds)) {
        struct podsim_error why;
        explain_lack_of_memory(&job->training, &job->mesh, largest, &why);
        job_template->objection = duplicate_text(why.message);
    }
}

bool read_train(const struct field *job, struct scenario *scenario,
                struct job_template *job_template)
{
    struct field train = field_key(job, "train");
    struct field parallel = field_key(&train, "parallel");
    struct train_job *own = allocate(1, sizeof *own);
    job_template->train = own;
    job_template->unpadded_chips = 0; /* it spreads over all that it is given */
    own->gives_remat = field_key(&train, "remat").json;
    if (!read_training(&train, scenario, &own->training) ||
        !read_steps(job, &train, &own->training, &job_template->steps) ||
        !find_mesh(job, job_template->request, &own->mesh) ||
        !keep_to_dtype(field_key(&train, "dtype"), scenario, job_template))
        return false;
    if (!sharding_find(&own->training, &own->mesh, &own->sharding, job->err))
        return field_blame(parallel.json ? parallel : train);
    write_steps(scenario, job_template);
    return true;
}

void train_job_destroy(struct train_job *job)
{
    if (!job)
        return;
    for (int kind = 0; kind < job->kind_count; kind++)
        step_release(&job->steps[kind]);
    free(job->steps);
    free(job);
}
