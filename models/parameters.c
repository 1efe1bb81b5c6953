#include "models/parameters.h"

#include "models/built_in.h"
#include "models/chip.h"
#include "models/slice_rules.h"
#include "support/memory.h"

#include <math.h>
#include <stddef.h>

const char *const fabric_names[] = {"mesh", "torus", "ocs", "switch", NULL};
static const char *const wrap_names[] = {"never", "always", "full_axes", "whole_cubes", NULL};

_Static_assert(sizeof(enum fabric) == sizeof(int) && sizeof(enum wrap_rule) == sizeof(int),
               "field_choice stores an int");

enum form {
    FORM_QUANTITY,
    FORM_QUANTITY_OR_FREE, /* "free" is stored as 0 */
    FORM_NUMBER,
    FORM_BYTES,
    FORM_SHAPE,
    FORM_BOOL,
    FORM_CHIP,
    FORM_FABRIC,
    FORM_WRAP,
    FORM_SLICES,
    FORM_SLICE_NAMES,
};

/* The ranges are far wider than real hardware needs, yet keep every time finite. */
struct range {
    enum quantity kind;
    double min;
    double max;
};

static const struct range memory = {QUANTITY_SIZE, 1, 0x1p43}; /* the most chips sum to 2^63 */
static const struct range bandwidth = {QUANTITY_RATE, 1, 1e18};
static const struct range speed = {QUANTITY_FLOP_RATE, 1, 1e24};
static const struct range delay = {QUANTITY_TIME, 0, 3600};
static const struct range power = {QUANTITY_POWER, 0, 1e6};
static const struct range ratio = {.min = 1, .max = 1e6};
static const struct range share = {QUANTITY_FRACTION, 0.001, 1};
static const struct range fraction = {QUANTITY_FRACTION, 0, 1};
static const struct range tokens = {.min = 0, .max = 1e6};
static const struct range speedup = {.min = 0, .max = 100};
static const struct range dollars = {.min = 0, .max = 1e6};

struct parameter {
    const char *key;
    const char *json_key;
    const char *meaning;
    enum form form;
    size_t offset;
    const struct range *range;
};

#define AT(member) offsetof(struct device_model, member)

static const struct parameter parameters[] = {
    {"chip", "chip", "kind and cores", FORM_CHIP, AT(device), NULL},
    {"hbm", "hbm_bytes", "memory", FORM_BYTES, AT(hbm), &memory},
    {"hbm_bandwidth", "hbm_bytes_per_s", "memory bandwidth, achieved", FORM_QUANTITY_OR_FREE,
     AT(hbm_bandwidth), &bandwidth},
    {"peak_flops", "peak_flop_per_s", "bf16, as advertised", FORM_QUANTITY, AT(peak_flops), &speed},
    {"flops", "flop_per_s", "large bf16 matmuls, achieved", FORM_QUANTITY, AT(flops), &speed},
    {"link_bandwidth", "link_bytes_per_s", "a link, one way, achieved", FORM_QUANTITY,
     AT(link.bytes_per_s), &bandwidth},
    {"link_latency", "link_latency_s", "one hop", FORM_QUANTITY, AT(link.latency_s), &delay},
    {"launch_overhead", "launch_overhead_s", "paid once by a collective", FORM_QUANTITY,
     AT(launch_overhead_s), &delay},
    {"dcn_bandwidth", "dcn_bytes_per_s", "data-centre network, a chip, one way", FORM_QUANTITY,
     AT(dcn.bytes_per_s), &bandwidth},
    {"dcn_latency", "dcn_latency_s", "data-centre network, one hop", FORM_QUANTITY,
     AT(dcn.latency_s), &delay},
    {"dcn_oversubscription", "dcn_oversubscription", "divides a whole pod's DCN bandwidth",
     FORM_NUMBER, AT(dcn_oversubscription), &ratio},
    {"matmul_efficiency", "matmul_efficiency", "of flops, in training", FORM_QUANTITY,
     AT(training.matmul_efficiency), &share},
    {"attention_efficiency", "attention_efficiency", "of flops, in attention", FORM_QUANTITY,
     AT(training.attention_efficiency), &share},
    {"expert_efficiency", "expert_efficiency", "of flops, in routed experts", FORM_QUANTITY,
     AT(training.expert_efficiency), &share},
    {"attention_tile", "attention_tile", "tokens in a tile of attention", FORM_NUMBER,
     AT(training.attention_tile), &tokens},
    {"overlap", "overlap", "of a collective, behind computing", FORM_QUANTITY, AT(training.overlap),
     &fraction},
    {"int8_speedup", "int8_speedup", "over bf16, achieved; 0 if lacking", FORM_NUMBER,
     AT(training.int8_speedup), &speedup},
    {"fp8_speedup", "fp8_speedup", "over bf16, achieved; 0 if lacking", FORM_NUMBER,
     AT(training.fp8_speedup), &speedup},
    {"host_bandwidth", "host_bytes_per_s", "to its host's memory, one way", FORM_QUANTITY_OR_FREE,
     AT(training.host_bandwidth), &bandwidth},
    {"dcn_jitter", "dcn_jitter_s", "a layer's wait for another slice", FORM_QUANTITY,
     AT(training.dcn_jitter_s), &delay},
    {"host", "host", "the chips of one host", FORM_SHAPE, AT(host), NULL},
    {"pod", "pod", "the full pod", FORM_SHAPE, AT(pod), NULL},
    {"fabric", "fabric", "how the full pod is joined", FORM_FABRIC, AT(fabric), NULL},
    {"wrap", "wrap", "which axes of a slice wrap", FORM_WRAP, AT(wrap), NULL},
    {"twistable", "twistable", "offers twisted tori", FORM_BOOL, AT(twistable), NULL},
    {"slices", "slices", "legal shapes", FORM_SLICES, AT(slices), NULL},
    {"slice_names", "slice_names", "names for slices", FORM_SLICE_NAMES, AT(slices), NULL},
    {"idle_power", "idle_power_w", "a chip at rest", FORM_QUANTITY, AT(idle_power_w), &power},
    {"busy_power", "busy_power_w", "a chip at work", FORM_QUANTITY, AT(busy_power_w), &power},
    {"price", "price_usd_per_chip_hour", "USD a chip-hour", FORM_NUMBER, AT(price), &dollars},
};

_Static_assert(LENGTH(parameters) == PARAMETERS, "PARAMETERS counts the table");

void parameters_keys(const char *keys[PARAMETERS])
{
    for (size_t i = 0; i < PARAMETERS; i++)
        keys[i] = parameters[i].key;
}

static bool check_range(struct field field, double value, const struct range *range)
{
    if (value >= range->min && value <= range->max)
        return true;
    return field_fail(field, "is out of range; it must be from %s to %s",
                      show_quantity(range->min, range->kind).text,
                      show_quantity(range->max, range->kind).text);
}

static bool read_quantity(struct field field, const struct range *range, double *out)
{
    return field_quantity(field, range->kind, out) && check_range(field, *out, range);
}

static bool read_value(struct device_model *model, const struct parameter *parameter,
                       struct field value)
{
    void *place = (char *)model + parameter->offset;
    switch (parameter->form) {
    case FORM_QUANTITY:
        return read_quantity(value, parameter->range, place);
    case FORM_QUANTITY_OR_FREE:
        *(double *)place = 0;
        return field_is(value, "free") || read_quantity(value, parameter->range, place);
    case FORM_NUMBER:
        return field_number(value, parameter->range->min, parameter->range->max, place);
    case FORM_BYTES:
        return field_bytes(value, place) &&
               check_range(value, (double)*(uint64_t *)place, parameter->range);
    case FORM_SHAPE:
        return field_shape(value, place);
    case FORM_BOOL:
        return field_bool(value, place);
    case FORM_CHIP:
        return chip_read(value, place);
    case FORM_FABRIC:
        return field_choice(value, fabric_names, "fabric", place);
    case FORM_WRAP:
        return field_choice(value, wrap_names, "wraparound rule", place);
    case FORM_SLICES:
        return slice_shapes_read(value, &model->slices->shapes);
    case FORM_SLICE_NAMES:
        break;
    }
    return slice_names_read(value, &model->slices->names);
}

/* `field` is a plain value, or {"value": ..., "source": ...}. */
static bool read_parameter(struct device_model *model, const struct parameter *parameter,
                           struct field field, const char *source)
{
    static const char *const keys[] = {"value", "source", NULL};
    struct field value = field;
    if (field_spelling(field.json, "value") || field_spelling(field.json, "source")) {
        value = field_key(&field, "value");
        if (!field_object(field, keys) || !field_text(field_key(&field, "source"), &source))
            return false;
    }
    if (!field_require(value) || !read_value(model, parameter, value))
        return false;

    json_t *record = json_pack("{s:o, s:s}", "value", json_deep_copy(value.json), "source", source);
    json_object_set_new(model->document, parameter->key, checked(record));
    return true;
}

bool parameters_read(struct device_model *model, struct field object, const char *source)
{
    for (size_t i = 0; i < PARAMETERS; i++) {
        struct field field = field_key(&object, parameters[i].key);
        if (field.json && !read_parameter(model, &parameters[i], field, source))
            return false;
    }
    return true;
}

static json_t *recorded(const struct device_model *model, const char *key, const char *part)
{
    return json_object_get(json_object_get(model->document, key), part);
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

    json_t *defaults = defaults_for(model);
    for (size_t i = 0; i < PARAMETERS; i++)
        if (recorded(model, parameters[i].key, "value"))
            json_object_del(defaults, parameters[i].key);
    bool complete = parameters_read(model, field_root(defaults, NULL, object.err), "default");
    json_decref(defaults);
    return complete;
}

static double number_in(const struct device_model *model, const struct parameter *parameter)
{
    const void *place = (const char *)model + parameter->offset;
    if (parameter->form == FORM_BYTES)
        return (double)*(const uint64_t *)place;
    if (!parameter->range)
        return NAN;
    double number = *(const double *)place;
    return parameter->form == FORM_QUANTITY_OR_FREE && number == 0 ? NAN : number;
}

static struct short_text show_value(const struct device_model *model,
                                    const struct parameter *parameter)
{
    const void *place = (const char *)model + parameter->offset;
    double number = number_in(model, parameter);
    switch (parameter->form) {
    case FORM_QUANTITY:
    case FORM_QUANTITY_OR_FREE:
    case FORM_BYTES:
        return isnan(number) ? show_format("free") : show_quantity(number, parameter->range->kind);
    case FORM_NUMBER:
        return show_exact(number);
    case FORM_SHAPE:
        return show_shape(place);
    case FORM_BOOL:
        return show_format("%s", *(const bool *)place ? "yes" : "no");
    case FORM_CHIP:
        return chip_show(place);
    case FORM_FABRIC:
        return show_format("%s", fabric_names[model->fabric]);
    case FORM_WRAP:
        return show_format("%s", wrap_names[model->wrap]);
    case FORM_SLICES:
        return slice_shapes_show(&model->slices->shapes);
    case FORM_SLICE_NAMES:
        break;
    }
    return slice_names_show(&model->slices->names);
}

bool device_parameter_at(const struct device_model *model, size_t index,
                         struct device_parameter *out)
{
    if (index >= PARAMETERS)
        return false;
    const struct parameter *parameter = &parameters[index];
    *out = (struct device_parameter){
        .key = parameter->key,
        .meaning = parameter->meaning,
        .shown = show_value(model, parameter),
        .source = json_string_value(recorded(model, parameter->key, "source")),
        .json_key = parameter->json_key,
        .value = number_in(model, parameter),
    };
    return true;
}
