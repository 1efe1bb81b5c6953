/* Reads a collective's keys. */
#include "sim/graph/collective.h"

#include "sim/plugin/catalog.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static struct key_choice operation_at(size_t index)
{
    return (struct key_choice){.name = index < PODSIM_OPERATIONS ? podsim_operation_name((int)index)
                                                                 : NULL};
}

static struct key_choice type_at(size_t index)
{
    return (struct key_choice){.name = index < PODSIM_TYPES ? podsim_type_name((int)index) : NULL};
}

static struct key_choice reduction_at(size_t index)
{
    return (struct key_choice){.name = index < PODSIM_REDUCTIONS ? podsim_reduction_name((int)index)
                                                                 : NULL};
}

struct key_choice collective_algorithm_at(size_t index)
{
    return catalog_choice_at(KIND_COLLECTIVE, index);
}

static bool moves_data(int operation)
{
    return operation != PODSIM_BARRIER;
}

static bool reduces(int operation)
{
    return podsim_operation_reduces(operation);
}

static bool has_root(int operation)
{
    return podsim_operation_has_root(operation);
}

static bool is_uneven(int operation)
{
    return operation == PODSIM_ALL_TO_ALL_V;
}

// clang-format off
#define AT(member) KEY_AT(struct collective, member)
#define ONLY_IF(key, test, text) {RULE_ONLY_IF, NAMES(key, "collective"), text, .holds = (test)}

static const struct key_spec weight_key = {.type = KEY_NUMBER, .max = 1e15};

const struct key_table collective_keys = {KEY_ROWS(
    {"collective", "An operation among the job's chips.", KEY_CHOICE, AT(operation),
     .what = "operation", .choice_at = operation_at, .is_required = true},
    {"bytes", "The larger of one rank's input and output. Required; a barrier has none.",
     KEY_BYTES, AT(bytes)},
    {"algorithm", "How the collective is done. Default: auto.", KEY_CHOICE,
     .choice_at = collective_algorithm_at, .also = SCHEMA(["@own_algorithm"])},
    {"axes", "Runs the collective along these axes of the slice as written. Default: all.",
     KEY_TEXT, .names = NAMES("x", "xy", "z+dcn"),
     .schema = SCHEMA({"pattern": "^[,+ ]*(([xyzXYZ]|dcn|DCN)[,+ ]*)+$"})},
    {"dtype", "The type of the elements. Default: f32.", KEY_CHOICE, AT(type),
     .initial = PODSIM_F32, .what = "type", .choice_at = type_at},
    {"reduce", "How elements combine; and, or and xor need an integer dtype. Default: sum.",
     KEY_CHOICE, AT(reduction), .what = "reduction", .choice_at = reduction_at},
    {"channels", "For ring: how many rings share the data. Default: 1, or what auto finds best.", KEY_INT, AT(channels), .min = 1, .max = PODSIM_MAX_CHANNELS},
    {"root", "The root's rank, in an operation that has one. Default: 0.", KEY_INT, AT(root),
     .max = PODSIM_MAX_CHIPS},
    {"skew", "For all_to_all_v: rank j's share goes as 1 / (j + 1)^skew. Default: 0.", KEY_NUMBER,
     AT(skew), .max = 16},
    {"counts", "For all_to_all_v: a weight for each destination; a short list repeats.", KEY_LIST,
     .like = &weight_key, .min = 1, .max = PODSIM_MAX_CHIPS}),
    KEY_RULES({RULE_REQUIRED, NAMES("bytes", "collective"), .holds = moves_data},
              ONLY_IF("reduce", reduces, "%s reduces nothing"),
              ONLY_IF("root", has_root, "applies only to operations with a root"),
              ONLY_IF("skew", is_uneven, "applies only to all_to_all_v"),
              ONLY_IF("counts", is_uneven, "applies only to all_to_all_v"))};
// clang-format on

static bool read_algorithm(struct field field, struct collective *out)
{
    const void *chosen;
    if (!catalog_choose(field, KIND_COLLECTIVE, &chosen))
        return false;
    out->algorithm = chosen;
    if (!out->algorithm || out->algorithm->operations & (1U << out->operation))
        return true;

    char able[256] = "";
    const struct podsim_algorithm *other;
    for (size_t i = 0, used = 0; used < sizeof able && (other = catalog_at(KIND_COLLECTIVE, i));
         i++)
        if (other->operations & (1U << out->operation))
            used += snprintf(able + used, sizeof able - used, "%s, ", other->name);
    return field_fail(field, "%s cannot do %s; use %sor auto", out->algorithm->name,
                      podsim_operation_name(out->operation), able);
}

static bool read_axes(struct field field, const struct podsim_shape *shape, unsigned *axes)
{
    const char *text = "";
    if (!field_text(field, &text))
        return false;
    if (*text && !shape)
        return field_fail(field, "names axes of a slice, and the job asks for none");
    for (const char *next = text; *next; next++) {
        int axis = tolower((unsigned char)*next) - 'x';
        if (strncasecmp(next, "dcn", 3) == 0) {
            *axes |= PODSIM_AXIS_ISLANDS;
            next += 2;
        } else if (axis >= 0 && axis < shape->axes) {
            *axes |= 1U << axis;
        } else if (*next != ',' && *next != '+' && *next != ' ') {
            return field_fail(field, "\"%s\" is not among the axes of %s, which are %.*s and dcn",
                              sanitize(text).text, show_shape(shape).text, 3 * shape->axes - 2,
                              "x, y, z");
        }
    }
    return !*text || *axes || field_fail(field, "names no axis");
}

struct short_text show_axes(unsigned axes)
{
    const char *dcn = axes == PODSIM_AXIS_ISLANDS ? "dcn" : "+dcn";
    return show_format("%s%s%s%s%s", axes ? "" : "all", axes & PODSIM_AXIS_X ? "x" : "",
                       axes & PODSIM_AXIS_Y ? "y" : "", axes & PODSIM_AXIS_Z ? "z" : "",
                       axes & PODSIM_AXIS_ISLANDS ? dcn : "");
}

static bool read_weights(struct field field, struct collective *out)
{
    if (!field_array(field, PODSIM_MAX_CHIPS))
        return false;
    if (!field.json)
        return true;
    out->weight_count = json_array_size(field.json);
    double *weights = allocate(out->weight_count, sizeof *weights);
    out->weights = weights;
    double total = 0;
    for (size_t i = 0; i < out->weight_count; i++) {
        if (!key_read(field_item(&field, i), &weight_key, &weights[i]))
            return false;
        total += weights[i];
    }
    return total > 0 || field_fail(field, "needs at least one count above zero");
}

bool collective_read(const struct field *object, const struct podsim_shape *shape,
                     struct collective *out)
{
    *out = (struct collective){0};
    if (!keys_check_rules(object, &collective_keys, ANY_PLACE) ||
        !keys_store(object, &collective_keys, ANY_PLACE, out) ||
        !read_algorithm(field_key(object, "algorithm"), out))
        return false;
    if (!podsim_reduction_check(out->type, out->reduction, object->err))
        return field_fail(field_key(object, "reduce"), "%s needs an integer dtype, such as i32",
                          podsim_reduction_name(out->reduction));
    if (!moves_data(out->operation))
        out->bytes = 0;
    if (out->bytes > MAX_COLLECTIVE_BYTES)
        return field_fail(field_key(object, "bytes"), "is past the limit of %s a rank",
                          show_quantity((double)MAX_COLLECTIVE_BYTES, QUANTITY_SIZE).text);
    struct field channels = field_key(object, "channels");
    if (channels.json && out->algorithm && !same_name(out->algorithm->name, "ring"))
        return field_fail(channels, "applies only to the ring algorithm");
    return read_axes(field_key(object, "axes"), shape, &out->axes) &&
           read_weights(field_key(object, "counts"), out);
}
