#include "models/parameters.h"

#include "models/built_in.h"
#include "models/chip.h"
#include "models/slice_rules.h"
#include "support/document.h"

#include <glib.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

const char *const fabric_names[] = {"mesh", "torus", "ocs", "switch", NULL};
static const char *const wrap_names[] = {"never", "always", "full_axes", "whole_cubes", NULL};
static const char *const reroutes_names[] = {"all", "optical", "none", NULL};

// clang-format off
const struct key_spec fabric_key = {"fabric", .type = KEY_CHOICE, .what = "fabric",
    .names = fabric_names, .meanings = NAMES("No axis wraps.", "The whole pod's axes wrap.",
        "Optical switches join any free 4x4x4 cubes into a torus.",
        "Switches within and between hosts; no geometry.")};
static const struct key_spec wrap_key = {"wrap", .type = KEY_CHOICE, .what = "wraparound rule",
    .names = wrap_names};
static const struct key_spec reroutes_key = {"reroutes", .type = KEY_CHOICE,
    .what = "rerouting rule", .names = reroutes_names, .meanings = NAMES("Any failed link.",
        "Failed optical switches and links between cubes, if the slice is whole cubes.",
        "No failed link.")};

static const struct key_table sourced_keys = {"sourced", KEY_ROWS(
    {"value", "The parameter.", .is_required = true},
    {"source", "Where it comes from; `podsim devices` shows this.", .type = KEY_TEXT})};

struct parameter {
    const char *json_key;
    const char *meaning;
    struct key_spec key; /* its `or_word` is stored as 0 */
};

#define ROW(name, json_key, meaning, help, member, ...) {json_key, meaning, \
    {name, help, __VA_ARGS__, KEY_AT(struct device_model, member), .wrapper = &sourced_keys}}

/* The ranges are far wider than real hardware needs, yet keep every time finite. */
#define NUMBER(least, most) KEY_NUMBER, .min = (least), .max = (most)
#define QUANTITY(kind, least, most) KEY_QUANTITY, QUANTITY_##kind, .min = (least), .max = (most)
#define MOST_MEMORY 0x1p43 /* the most chips sum to 2^63 */
#define BANDWIDTH QUANTITY(RATE, 1, 1e18)
#define SPEED QUANTITY(FLOP_RATE, 1, 1e24)
#define DELAY QUANTITY(TIME, 0, 3600)
#define POWER QUANTITY(POWER, 0, 1e6)
#define SHARE QUANTITY(FRACTION, 0.001, 1)
#define MEGATRON(member, work) ROW(#member, #member, "that stack's speed-up of " work, \
    "The speed of " work " under a train job's megatron stack, over that under pytorch.", \
    training.member, NUMBER(0.01, 100))
#define STACK(name, stack) ROW(name, name, "what this serving stack reaches", \
    "What this serving stack reaches. Figures that are left out stay as they were.", \
    stacks[stack], KEY_OBJECT, .table = &stack_figure_keys)

static const struct parameter parameters[] = {
    ROW("chip", "chip", "kind and cores", "The kind of chip, and its cores.", device,
     KEY_OBJECT, .table = &chip_keys, .read = chip_read),
    ROW("hbm", "hbm_bytes", "memory", "A chip's memory.", hbm,
     KEY_BYTES, .min = 1, .max = MOST_MEMORY),
    ROW("hbm_bandwidth", "hbm_bytes_per_s", "memory bandwidth, achieved",
     "Memory bandwidth that reductions and copies achieve, or free.", hbm_bandwidth,
     BANDWIDTH, .or_word = "free"),
    ROW("peak_flops", "peak_flop_per_s", "bf16, as advertised",
     "The advertised bf16 speed. It changes no time: see flops.", peak_flops, SPEED),
    ROW("flops", "flop_per_s", "large bf16 matmuls, achieved",
     "The speed achieved on large bf16 matmuls. It sets the time of compute work.", flops, SPEED),
    ROW("link_bandwidth", "link_bytes_per_s", "a link, one way, achieved",
     "Achieved on one link, one way.", link.bytes_per_s, BANDWIDTH),
    ROW("link_latency", "link_latency_s", "one hop", "Of one hop.", link.latency_s, DELAY),
    ROW("launch_overhead", "launch_overhead_s", "paid once by a collective",
     "Paid once by each collective.", launch_overhead_s, DELAY),
    ROW("fused_collectives", "fused_collectives", "they add and copy as they send",
     "Whether collectives add up and copy while they send, as NCCL's do, and so take no time in "
     "memory.", fused_collectives, KEY_FLAG),
    ROW("dcn_bandwidth", "dcn_bytes_per_s", "data-centre network, a chip, one way",
     "Of a chip's link to the data-centre network, one way.", dcn.bytes_per_s, BANDWIDTH),
    ROW("dcn_latency", "dcn_latency_s", "data-centre network, one hop",
     "Of one hop in the data-centre network.", dcn.latency_s, DELAY),
    ROW("dcn_oversubscription", "dcn_oversubscription", "divides a whole pod's DCN bandwidth",
     "Divides the data-centre bandwidth of a pod's chips together.", dcn_oversubscription,
     NUMBER(1, 1e6)),
    ROW("storage_bandwidth", "storage_bytes_per_s", "to save or restore a checkpoint",
     "A chip's rate for a checkpoint that has a size, and no save or restore of its own.",
     storage_bandwidth, BANDWIDTH),
    ROW("matmul_efficiency", "matmul_efficiency", "of flops, in training",
     "The share of flops that training reaches in its matmuls.", training.matmul_efficiency, SHARE),
    ROW("attention_efficiency", "attention_efficiency", "of flops, in attention",
     "The share of flops that training reaches in attention.", training.attention_efficiency,
     SHARE),
    ROW("expert_efficiency", "expert_efficiency", "of flops, in routed experts",
     "The share of flops that training reaches in routed experts.", training.expert_efficiency,
     SHARE),
    ROW("matmul_tile", "matmul_tile", "the side of the matrix unit",
     "The sides of weight matrices, and attention's keys, are padded to a multiple of this.",
     training.matmul_tile, NUMBER(0, 1e6)),
    ROW("attention_tile", "attention_tile", "tokens in a tile of attention",
     "Attention computes whole tiles of so many tokens.", training.attention_tile, NUMBER(0, 1e6)),
    ROW("memory_overlap", "memory_overlap", "of a matmul's memory traffic, hidden",
     "A matrix product takes the longer of its computing and its memory traffic, and what this "
     "share leaves of the shorter.", training.memory_overlap, QUANTITY(FRACTION, 0, 1)),
    ROW("kernel_overhead", "kernel_overhead_s", "paid once by a matmul",
     "Paid once by each matrix product in training.", training.kernel_overhead_s, DELAY),
    ROW("elementwise_passes", "elementwise_passes", "over activations, between matmuls",
     "How often norms, activation functions and residuals read or write each activation, going "
     "forward.", training.elementwise_passes, NUMBER(0, 1000)),
    ROW("routing_passes", "routing_passes", "over tokens, to sort them to experts",
     "What sorting tokens to their experts and back costs, in passes over them at hbm_bandwidth.",
     training.routing_passes, NUMBER(0, 1000)),
    ROW("quantizing_passes", "quantizing_passes", "over operands, to make them 8-bit",
     "What scaling a product's operands to 8 bits costs, in passes over them at hbm_bandwidth.",
     training.quantizing_passes, NUMBER(0, 1000)),
    ROW("overlap", "overlap", "of a collective, behind computing",
     "The share of a train job's collective that can hide behind computing.", training.overlap,
     QUANTITY(FRACTION, 0, 1)),
    ROW("tensor_overlap", "tensor_overlap", "of overlap, in tensor parallelism",
     "The share of overlap that tensor parallelism's collectives reach, since the next matmul needs "
     "them.", training.tensor_overlap, QUANTITY(FRACTION, 0, 1)),
    MEGATRON(megatron_matmuls, "matmuls"),
    MEGATRON(megatron_attention, "attention"),
    MEGATRON(megatron_elementwise, "elementwise work"),
    ROW("int8_speedup", "int8_speedup", "over bf16, achieved; 0 if lacking",
     "Of int8 matmuls over bf16; 0 if the chip lacks the type.", training.int8_speedup,
     NUMBER(0, 100)),
    ROW("fp8_speedup", "fp8_speedup", "over bf16, achieved; 0 if lacking",
     "Of fp8 matmuls over bf16; 0 if the chip lacks the type.", training.fp8_speedup,
     NUMBER(0, 100)),
    ROW("host_bandwidth", "host_bytes_per_s", "to its host's memory, one way",
     "To the host's memory, one way, for offload; or free.", training.host_bandwidth,
     BANDWIDTH, .or_word = "free"),
    ROW("host_reduce_bandwidth", "host_reduce_bytes_per_s", "gradients between slices, in the host",
     "The rate at which a chip's host copies and adds up the gradients that it exchanges with other "
     "slices; or free.", training.host_reduce_bandwidth, BANDWIDTH, .or_word = "free"),
    ROW("training_errors", "training_errors", "of predicted steps, against measured ones",
     "How far predicted steps were from measured ones, by kind of run. `podsim step` reports it, and "
     "`podsim calibrate` writes it.", training_errors, KEY_OBJECT, .table = &training_error_keys,
     .read = training_errors_read),
    STACK("vllm", STACK_VLLM),
    STACK("sglang", STACK_SGLANG),
    STACK("jax", STACK_JAX),
    ROW("host", "host", "the chips of one host", "The shape of one host's chips.", host, KEY_SHAPE),
    ROW("pod", "pod", "the full pod", "The shape of the full pod.", pod, KEY_SHAPE),
    ROW("fabric", "fabric", "how the full pod is joined", "How the full pod is joined.", fabric,
     KEY_LIKE, .like = &fabric_key),
    ROW("wrap", "wrap", "which axes of a slice wrap", "Which axes of a slice wrap.", wrap,
     KEY_LIKE, .like = &wrap_key),
    ROW("twistable", "twistable", "offers twisted tori", "Whether the device offers twisted tori.",
     twistable, KEY_FLAG),
    ROW("reroutes", "reroutes", "the failed links that a slice goes round",
     "The failed links that a slice's traffic goes round. Any other one breaks its job.", reroutes,
     KEY_LIKE, .like = &reroutes_key),
    ROW("largest_slice", "largest_slice_chips", "the chips of the largest slice on offer",
     "The chips of the largest slice on offer, or pod. A larger one draws a warning.",
     largest_slice, NUMBER(1, PODSIM_MAX_CHIPS), .or_word = "pod"),
    ROW("slices", "slices", "legal shapes",
     "The legal slices: any, or a list of shapes that may also hold whole_cubes.", slices,
     KEY_LIKE, .like = &slice_shapes_key),
    ROW("slice_names", "slice_names", "names for slices",
     "How slices are named, as in v5p-256; or none.", slices, KEY_LIKE, .like = &slice_names_key),
    ROW("idle_power", "idle_power_w", "a chip at rest", "What a chip draws at rest.", idle_power_w,
     POWER),
    ROW("busy_power", "busy_power_w", "a chip at work", "What a chip draws at work.", busy_power_w,
     POWER),
    ROW("price", "price_usd_per_chip_hour", "USD a chip-hour",
     "USD a chip-hour, as a plain number.", price, NUMBER(0, 1e6)),
};
// clang-format on

const struct key_spec *parameter_key_at(size_t index)
{
    return index < LENGTH(parameters) ? &parameters[index].key : NULL;
}

static const struct parameter *parameter_named(const char *name)
{
    const struct parameter *it = parameters;
    while (strcmp(it->key.name, name) != 0)
        it++;
    return it;
}

const char *parameter_json_key(const char *name)
{
    return parameter_named(name)->json_key;
}

json_t *parameter_as_written(const char *name, double value)
{
    const struct key_spec *key = &parameter_named(name)->key;
    if (key->type != KEY_QUANTITY || key->unit == QUANTITY_FRACTION)
        return json_real(value);
    bool is_time = key->unit == QUANTITY_TIME;
    return json_string(
        show_format("%.12g%s", value * (is_time ? 1e6 : 1e-9), is_time ? "us" : "GB/s").text);
}

struct short_text parameter_show(const char *name, double value)
{
    const struct key_spec *key = &parameter_named(name)->key;
    if (key->or_word && value == 0)
        return show_format("%s", key->or_word);
    return key->type == KEY_QUANTITY ? show_quantity(value, key->unit) : show_exact(value);
}

static json_t *recorded(const struct device_model *model, const char *key, const char *part)
{
    return json_object_get(json_object_get(model->document, key), part);
}

static void record(struct device_model *model, const char *key, json_t *value, const char *source)
{
    put(model->document, key, json_pack("{s:o, s:s}", "value", value, "source", source));
}

/* A stack's figures replace those that it had one by one, so its source may be of two parts. */
static void record_figures(struct device_model *model, const char *stack, const struct field *given,
                           const char *source)
{
    json_t *all = checked(json_object());
    bool keeps_some = false;
    for (const struct key_spec *key = stack_figure_keys.keys; key->name; key++) {
        json_t *value = field_key(given, key->name).json;
        keeps_some |= !value;
        value = value ? value : json_object_get(recorded(model, stack, "value"), key->name);
        put(all, key->name, json_deep_copy(value));
    }
    g_autofree char *both = keeps_some
                                ? format_text("%s; the rest: %s", source,
                                              json_string_value(recorded(model, stack, "source")))
                                : NULL;
    record(model, stack, all, both ? both : source);
}

static void start_from_default_figures(struct device_model *model, const struct key_spec *key)
{
    json_auto_t *defaults = checked(json_loads(built_in_defaults, 0, NULL));
    const struct field figures = field_root(json_object_get(defaults, key->name), NULL, NULL);
    key_read(figures, key, (char *)model + key->offset);
    record_figures(model, key->name, &figures, "default");
}

/* `field` is a plain value, or {"value": ..., "source": ...}. */
static bool read_parameter(struct device_model *model, const struct key_spec *key,
                           struct field field, const char *source)
{
    struct field value = field;
    if (field_spelling(field.json, "value") || field_spelling(field.json, "source")) {
        value = field_key(&field, "value");
        if (!keys_check(field, &sourced_keys, ANY_PLACE) ||
            !field_text(field_key(&field, "source"), &source))
            return false;
    }
    void *member = (char *)model + key->offset;
    if (key->or_word)
        *(double *)member = 0;
    bool is_stack = key->table == &stack_figure_keys;
    if (is_stack && !recorded(model, key->name, "value"))
        start_from_default_figures(model, key);
    if (!field_require(value) || !key_read(value, key, member))
        return false;

    if (is_stack)
        record_figures(model, key->name, &value, source);
    else
        record(model, key->name, json_deep_copy(value.json), source);
    return true;
}

bool parameters_read(struct device_model *model, struct field object, const char *source)
{
    for (size_t i = 0; i < LENGTH(parameters); i++) {
        struct field field = field_key(&object, parameters[i].key.name);
        if (field.json && !read_parameter(model, &parameters[i].key, field, source))
            return false;
    }
    return true;
}

static void copy_default(json_t *defaults, const char *key, const struct device_model *model,
                         const char *from)
{
    json_t *value = recorded(model, from, "value");
    if (value)
        json_object_set(defaults, key, value);
}

/* Those of defaults.json, and those that follow from other parameters. */
static json_t *defaults_for(const struct device_model *model)
{
    json_t *defaults = checked(json_loads(built_in_defaults, 0, NULL));
    copy_default(defaults, "peak_flops", model, "flops");
    copy_default(defaults, "dcn_bandwidth", model, "link_bandwidth");
    copy_default(defaults, "dcn_latency", model, "link_latency");
    if (model->fabric == FABRIC_OCS)
        json_object_set_new(defaults, "wrap", checked(json_string(wrap_names[WRAP_WHOLE_CUBES])));
    return defaults;
}

bool parameters_complete(struct device_model *model, struct field object)
{
    static const char *const required[] = {"hbm", "flops", "link_bandwidth"};
    for (size_t i = 0; i < LENGTH(required); i++)
        if (!recorded(model, required[i], "value"))
            return field_fail(object, "the model needs \"%s\", or a \"base\" model to take it from",
                              required[i]);

    json_auto_t *defaults = defaults_for(model);
    for (size_t i = 0; i < LENGTH(parameters); i++)
        if (recorded(model, parameters[i].key.name, "value"))
            json_object_del(defaults, parameters[i].key.name);
    return parameters_read(model, field_root(defaults, NULL, object.err), "default");
}

static double number_in(const struct device_model *model, const struct key_spec *key)
{
    const void *member = (const char *)model + key->offset;
    if (key->type == KEY_BYTES)
        return (double)*(const uint64_t *)member;
    if (key->type != KEY_QUANTITY && key->type != KEY_NUMBER)
        return NAN;
    double number = *(const double *)member;
    return key->or_word && number == 0 ? NAN : number;
}

static struct short_text show_value(const struct device_model *model, const struct key_spec *key)
{
    const void *member = (const char *)model + key->offset;
    double number = number_in(model, key);
    if (key->or_word && isnan(number))
        return show_format("%s", key->or_word);
    switch (key->type) {
    case KEY_QUANTITY:
        return show_quantity(number, key->unit);
    case KEY_BYTES:
        return show_quantity(number, QUANTITY_SIZE);
    case KEY_NUMBER:
        return show_exact(number);
    case KEY_SHAPE:
        return show_shape(member);
    case KEY_FLAG:
        return show_format("%s", *(const bool *)member ? "yes" : "no");
    case KEY_OBJECT:
        if (key->table == &training_error_keys)
            return training_errors_show(member);
        return key->table == &chip_keys ? chip_show(member) : (struct short_text){0};
    default:
        if (key->like->type == KEY_CHOICE)
            return show_format("%s", key->like->names[*(const int *)member]);
        return key->like == &slice_shapes_key ? slice_shapes_show(&model->slices->shapes)
                                              : slice_names_show(&model->slices->names);
    }
}

bool device_parameter_at(const struct device_model *model, size_t index,
                         struct device_parameter *out)
{
    if (index >= LENGTH(parameters))
        return false;
    const struct parameter *parameter = &parameters[index];
    *out = (struct device_parameter){
        .key = parameter->key.name,
        .meaning = parameter->meaning,
        .shown = show_value(model, &parameter->key),
        .source = json_string_value(recorded(model, parameter->key.name, "source")),
        .json_key = parameter->json_key,
        .value = number_in(model, &parameter->key),
        .figures = parameter->key.table == &stack_figure_keys
                       ? (const void *)((const char *)model + parameter->key.offset)
                       : NULL,
    };
    return true;
}
