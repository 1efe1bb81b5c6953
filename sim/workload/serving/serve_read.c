#include "sim/workload/serving/serve_read.h"

#include "sim/workload/serving/replica_plan.h"
#include "support/limits.h"

#include <math.h>

enum { MAX_REPLICAS = 10000, MAX_CONCURRENCY = 1000000 };

#define MAX_REQUESTS 1e13

// clang-format off
#define DEGREE(axis, name, help) [axis] = {name, help, KEY_INT, .offset = (axis) * sizeof(int), \
                                           .size = sizeof(int), .min = 1, .max = MAX_FLEET_CHIPS}

const struct key_spec serving_axis_keys[SERVING_AXES + 1] = {
    DEGREE(SERVING_TENSOR, "tensor",
           "Splits each matrix; it must divide the heads. Default: the chips that are left."),
    DEGREE(SERVING_EXPERT, "expert",
           "Splits the experts, which it must divide, and the batch. Default: 1."),
    DEGREE(SERVING_DATA, "data", "Splits the batch among copies of the model. Default: 1."),
};

static const struct key_table parallel_keys = {"serving_parallel", .keys = serving_axis_keys};

#define AT(member) KEY_AT(struct stated_iteration, member)
static const struct key_table iteration_keys = {KEY_ROWS(
    {"fixed", "The time for every iteration. Default: 0s.", KEY_TIME, AT(fixed_s)},
    {"input_token", "The time for each prompt token in it. Default: 0s.",
     KEY_TIME, AT(input_token_s)},
    {"output_token", "The time for each request that it decodes. Default: 0s.", KEY_TIME,
     AT(output_token_s)})};
#undef AT

#define AT(member) KEY_AT(struct podsim_autoscaler, member)
static const struct key_table autoscaler_keys = {"autoscaler", .is_merged = true, KEY_ROWS(
    {"min", "The fewest replicas, with which it starts. Default: 1.", KEY_INT, AT(least),
     .initial = 1, .max = MAX_REPLICAS},
    {"max", "The most replicas. Required.", KEY_INT, AT(most), .min = 1, .max = MAX_REPLICAS,
     .is_required = true},
    {"in_flight", "The requests that each should have in flight. Required.", KEY_NUMBER,
     AT(in_flight), .min = 0.001, .max = 1e9, .is_required = true})};
#undef AT

#define AT(member) KEY_AT(struct request_spec, member)
static const struct key_table request_keys = {"requests", .is_merged = true, KEY_ROWS(
    {"every", "The gap between requests, fixed or random.", KEY_LIKE, .like = &random_time_key,
     AT(gap)},
    {"growth", "Their rate compounds smoothly from time 0.", KEY_OBJECT, .table = &growth_keys},
    {"cycle", "Their rate goes through these levels, again and again.", KEY_OBJECT,
     .table = &cycle_keys},
    {"concurrency", "A closed loop: so many clients each send a request as their last one ends.",
     KEY_INT, AT(concurrency), .min = 1, .max = MAX_CONCURRENCY},
    {"count", "How many there are. Default: all of a trace, or else no end before until.",
     KEY_COUNT, AT(count), .initial = INFINITY, .min = 1, .max = MAX_REQUESTS},
    {"input", "The tokens of a prompt, fixed or random.", KEY_LIKE, .like = &random_count_key,
     AT(input)},
    {"output", "The tokens of an answer, fixed or random.", KEY_LIKE, .like = &random_count_key,
     AT(output)},
    {"cached", "The share of a prompt that needs no computing, though it takes memory. Default: "
     "0.", KEY_QUANTITY,
     QUANTITY_FRACTION, AT(cached), .max = 1},
    {.type = KEY_GROUP, .table = &request_log_keys}),
    KEY_RULES({RULE_EXACTLY_ONE, NAMES("every", "concurrency", "trace"),
               .message = "needs exactly one of every, concurrency and trace"},
              {RULE_EXACTLY_ONE, NAMES("input", "trace"),
               .message = "needs input, unless a trace gives it"},
              {RULE_EXACTLY_ONE, NAMES("output", "trace"),
               .message = "needs output, unless a trace gives it"},
              {RULE_NEEDS, NAMES("growth", "every"), .message = "changes a rate, so it needs every"},
              {RULE_NEEDS, NAMES("cycle", "every"), .message = "changes a rate, so it needs every"})};
#undef AT

#define AT(member) KEY_AT(struct serving, member)
static const struct key_table prefill_keys = {KEY_ROWS(
    {"slice", "The slice of each. Default: the job's own size.", .schema = SCHEMA("@slice")},
    {"chips", "So many chips each, in place of a slice.", KEY_INT, .min = 1, .max = MAX_JOB_CHIPS},
    {"parallel", "Their degrees of parallelism. Default: the job's, if they have its size.",
     KEY_OBJECT, .table = &parallel_keys},
    {"replicas", "How many. Default: 1.", KEY_INT, AT(prefill_replicas), .initial = 1, .min = 1,
     .max = MAX_REPLICAS}),
    KEY_RULES({RULE_AT_MOST_ONE, NAMES("slice", "chips"), .message = "takes slice or chips, not both"})};

static const struct key_table target_keys = {KEY_ROWS(
    {"ttft", "The time to the first token.", KEY_TIME, AT(ttft_target_s)},
    {"tpot", "The mean time for each later token.", KEY_TIME, AT(tpot_target_s)})};

#define NEEDS_MODEL(key) {RULE_NEEDS, NAMES(key, "model"), .message = "applies only to a model"}

const struct key_table serve_keys = {"serve", .is_merged = true, KEY_ROWS(
    {"model", "A preset, the path of a model's file such as a Hugging Face config.json or of its "
     "folder, or such a file's keys.", KEY_LIKE, .like = &language_model_key},
    {"dtype", "Of the weights and the matmuls; int8 and fp8 only where the device has them. "
     "Default: bf16.", KEY_CHOICE, AT(dtype), .what = "type", .names = dtype_names},
    {"kv_dtype", "Of the cached keys and values. Default: bf16.", KEY_CHOICE, AT(kv_dtype),
     .what = "type", .names = dtype_names},
    {"parallel", "The degrees of parallelism of a replica, in chips.", KEY_OBJECT, AT(degrees),
     .table = &parallel_keys},
    {"stack", "The software, whose overheads are figures of the device. Default: vllm.", KEY_CHOICE,
     AT(stack), .what = "stack", .names = stack_names,
     .meanings = NAMES("Batches mixed.", "Batches prefill_first.", "A bare loop; batches mixed.")},
    {"iteration", "In place of a model: what an iteration takes.", KEY_OBJECT, AT(iteration),
     .table = &iteration_keys},
    {"batching", "Which tokens go into an iteration. Default: the stack's way.",
     KEY_CHOICE, AT(batching),
     .what = "kind of batching", .names = NAMES("mixed", "prefill_first"),
     .meanings = NAMES("A token of every running request, and then prompts.",
                       "Only prompts, while any can be admitted.")},
    {"max_batch", "The most requests that a replica runs at once. Default: 256.", KEY_INT,
     AT(max_batch), .initial = 256, .min = 1, .max = MAX_CONCURRENCY},
    {"max_tokens", "The most tokens in an iteration. Default: 2048.", KEY_INT, AT(max_tokens),
     .initial = 2048, .min = 1, .max = MAX_REQUEST_TOKENS},
    {"hbm_share", "The share of memory for weights, keys and values. Default: the stack's.",
     KEY_QUANTITY, QUANTITY_FRACTION, AT(hbm_share), .initial = NAN, .min = 0.001, .max = 1},
    {"timeout", "A request that waits this long for its first token is dropped. Default: 10min.",
     KEY_TIME, AT(timeout_s), .initial = 600, .is_positive = true},
    {"replicas", "How many replicas, or an autoscaler. Default: 1.", KEY_INT, .min = 1,
     .max = MAX_REPLICAS, .table = &autoscaler_keys, .also = SCHEMA(["@autoscaler"])},
    {"routing", "Which replica gets a request. Default: least_loaded.", KEY_CHOICE, AT(routing),
     .what = "kind of routing", .names = NAMES("least_loaded", "round_robin")},
    {"prefill", "Separate replicas for prompts, whose keys and values cross the DCN.", KEY_OBJECT,
     .table = &prefill_keys},
    {"requests", "The traffic. Required.", KEY_OBJECT, AT(requests), .table = &request_keys,
     .is_required = true},
    {"targets", "What a request should meet.", KEY_OBJECT, .table = &target_keys}),
    KEY_RULES({RULE_EXACTLY_ONE, NAMES("model", "iteration"),
               .message = "needs exactly one of model and iteration"},
              NEEDS_MODEL("dtype"), NEEDS_MODEL("kv_dtype"), NEEDS_MODEL("parallel"),
              NEEDS_MODEL("hbm_share"))};
// clang-format on

static bool read_replicas(struct field field, struct podsim_autoscaler *out)
{
    if (json_is_object(field.json))
        return keys_read(field, &autoscaler_keys, ANY_PLACE, out) &&
               (out->least <= out->most ||
                field_fail(field_key(&field, "min"), "is more than max"));
    out->least = 1;
    bool read = keys_read_one(field, &serve_keys, &out->least);
    out->most = out->least;
    return read;
}

static bool check_length(struct field field, const struct random_time *tokens)
{
    return tokens->distribution != FIXED || field_int(field, 1, MAX_REQUEST_TOKENS, &(int){0});
}

static bool check_end(const struct field *requests, const struct serving *serving, double until_s)
{
    const struct request_spec *spec = &serving->requests;
    if (isfinite(spec->count))
        return spec->count <= MAX_IN_FLIGHT || spec->concurrency > 0 ||
               random_time_mean(&spec->gap) > 0 ||
               field_fail(field_key(requests, "every"),
                          "puts more requests in flight at once than the limit of %s",
                          show_count(MAX_IN_FLIGHT).text);
    if (isinf(until_s))
        return field_fail(*requests,
                          "would go on for ever; give them a count, or the scenario an until");
    if (spec->concurrency > 0)
        return serving->has_model ||
               serving->iteration.fixed_s + serving->iteration.input_token_s > 0 ||
               field_fail(*requests,
                          "need a count, since a closed loop of these would take no time");
    return rate_profile_stream_s(&spec->profile, until_s) <=
               MAX_REQUESTS * random_time_mean(&spec->gap) ||
           field_fail(field_key(requests, "every"), "makes more requests than the limit of %s",
                      show_count(MAX_REQUESTS).text);
}

static bool read_traffic(const struct workload_input *input, struct field requests,
                         struct serving *serving)
{
    struct request_spec *spec = &serving->requests;
    if (field_key(&requests, "trace").json) {
        bool read = input->read_requests(input->context, &requests, &spec->log);
        spec->count = fmin(spec->count, (double)spec->log.count);
        return read;
    }
    for (const struct key_spec *key = request_log_keys.keys; key->name; key++)
        if (field_key(&requests, key->name).json)
            return field_fail(field_key(&requests, key->name), "applies only to a trace");
    return check_length(field_key(&requests, "input"), &spec->input) &&
           check_length(field_key(&requests, "output"), &spec->output) &&
           rate_profile_read(&requests, &spec->profile) &&
           check_end(&requests, serving, input->until_s);
}

static bool read_prefill(const struct field *prefill, enum replica_role role, struct serving *out)
{
    if (!prefill->json)
        return true;
    struct field parallel = field_key(prefill, "parallel");
    bool is_own =
        parallel.json || field_key(prefill, "slice").json || field_key(prefill, "chips").json;
    for (int axis = 0; role == REPLICA_PREFILL && is_own && axis < SERVING_AXES; axis++)
        out->degrees[axis] = 0;
    return keys_read(*prefill, &prefill_keys, ANY_PLACE, out) &&
           (!parallel.json || out->has_model || field_fail(parallel, "applies only to a model")) &&
           (role != REPLICA_PREFILL ||
            keys_read(parallel, &parallel_keys, ANY_PLACE, out->degrees));
}

static bool read_model(const struct workload_input *input, const struct field *serve,
                       struct serving *out, struct workload_traits *traits)
{
    if (!input->read_model(input->context, field_key(serve, "model"), &out->model))
        return false;
    if (input->request->need == PODSIM_NEED_MEMORY)
        return field_fail(field_key(input->job, "memory"),
                          "a model works out its own memory; ask for a slice or for chips");
    struct device_mesh mesh = device_mesh_of(input->request, input->request->chips);
    traits->uses = USES_FLOPS | USES_HBM | USES_SERVING_PARAMETERS |
                   (device_mesh_chips(&mesh) > 1 ? USES_LINKS : 0);
    struct field parallel = field_key(serve, "parallel");
    int degrees[SERVING_AXES];
    return keep_to_dtype(input, field_key(serve, "dtype"), out->dtype, &traits->barred_kinds) &&
           (settle_serving_degrees(out, device_mesh_chips(&mesh), degrees, serve->err) ||
            field_blame(parallel.json && input->role == REPLICA_MAIN ? parallel : *input->job));
}

/* The degrees of a train job that a replica lacks. */
static bool refuse_other_degrees(const struct field *object)
{
    struct field parallel = field_key(object, "parallel");
    struct field pipeline = field_key(&parallel, "pipeline");
    struct field fsdp = field_key(&parallel, "fsdp");
    if (pipeline.json)
        return field_fail(pipeline, "is not modelled for a service: its stages would each run a "
                                    "batch of their own, and a replica runs one; use tensor");
    return !fsdp.json ||
           field_fail(fsdp, "does not suit a service: it would gather all the weights for every "
                            "token; use tensor to split them, or data to copy them");
}

bool serving_read(const struct workload_input *input, struct serving *out,
                  struct workload_traits *traits)
{
    struct field serve = field_key(input->job, "serve");
    struct field prefill = field_key(&serve, "prefill");
    out->ttft_target_s = out->tpot_target_s = INFINITY;
    if (!refuse_other_degrees(&serve) || !refuse_other_degrees(&prefill) ||
        !keys_read(serve, &serve_keys, ANY_PLACE, out))
        return false;
    out->has_model = field_key(&serve, "model").json;
    if (out->stack == STACK_SGLANG && !field_key(&serve, "batching").json)
        out->batching = PODSIM_BATCH_PREFILL_FIRST;
    if (input->request->slices > 1)
        return field_fail(field_key(input->job, "slices"),
                          "a replica is one slice; ask for more replicas");
    if (!read_replicas(field_key(&serve, "replicas"), &out->replicas) ||
        !keys_read(field_key(&serve, "targets"), &target_keys, ANY_PLACE, out) ||
        !read_prefill(&prefill, input->role, out) ||
        (out->has_model && !read_model(input, &serve, out, traits)))
        return false;

    if (input->request->need == PODSIM_NEED_THESE && out->replicas.most + out->prefill_replicas > 1)
        return field_fail(field_key(input->job, "on"),
                          "names the chips of one replica, and there are several");
    const struct request_spec *requests = &out->requests;
    traits->uses |= prefill.json ? USES_DCN : 0;
    traits->is_random = requests->gap.distribution != FIXED ||
                        requests->input.distribution != FIXED ||
                        requests->output.distribution != FIXED;
    return input->role != REPLICA_MAIN || read_traffic(input, field_key(&serve, "requests"), out);
}
