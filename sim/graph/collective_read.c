/* Reads a collective's keys. */
#include "sim/graph/collective.h"

#include "sim/plugin/catalog.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_NAMES = 32, MAX_SKEW = 16 };

static bool read_operation(struct field field, struct collective *out)
{
    const char *names[MAX_NAMES] = {0};
    for (int i = 0; i < PODSIM_OPERATIONS; i++)
        names[i] = podsim_operation_name((enum podsim_operation)i);
    int index = 0;
    bool read = field_require(field) && field_choice(field, names, "operation", &index);
    out->operation = (enum podsim_operation)index;
    return read;
}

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

static bool read_elements(const struct field *object, struct collective *out)
{
    const char *types[MAX_NAMES] = {0};
    const char *reductions[MAX_NAMES] = {0};
    for (int i = 0; i < PODSIM_TYPES; i++)
        types[i] = podsim_type_name((enum podsim_type)i);
    for (int i = 0; i < PODSIM_REDUCTIONS; i++)
        reductions[i] = podsim_reduction_name((enum podsim_reduction)i);
    int type = PODSIM_F32;
    int reduction = PODSIM_SUM;
    struct field reduce = field_key(object, "reduce");
    if (!field_choice(field_key(object, "dtype"), types, "type", &type) ||
        !field_choice(reduce, reductions, "reduction", &reduction))
        return false;
    out->type = (enum podsim_type)type;
    out->reduction = (enum podsim_reduction)reduction;
    if (reduce.json && !podsim_operation_reduces(out->operation))
        return field_fail(reduce, "%s reduces nothing", podsim_operation_name(out->operation));
    if (podsim_reduction_check(out->type, out->reduction, object->err))
        return true;
    return field_fail(reduce, "%s needs an integer dtype, such as i32", reductions[reduction]);
}

static bool read_bytes(struct field field, struct collective *out)
{
    if (out->operation != PODSIM_BARRIER && !field_require(field))
        return false;
    if (!field_bytes(field, &out->bytes))
        return false;
    if (out->operation == PODSIM_BARRIER)
        out->bytes = 0;
    return out->bytes <= MAX_COLLECTIVE_BYTES ||
           field_fail(field, "is past the limit of %s a rank",
                      show_quantity((double)MAX_COLLECTIVE_BYTES, QUANTITY_SIZE).text);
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
        if (!field_number(field_item(&field, i), 0, 1e15, &weights[i]))
            return false;
        total += weights[i];
    }
    return total > 0 || field_fail(field, "needs at least one count above zero");
}

/* Fails if `field` is set and would have no effect. */
static bool only_if(bool has_effect, struct field field, const char *what)
{
    return has_effect || !field.json || field_fail(field, "applies only to %s", what);
}

bool collective_read(const struct field *object, const struct podsim_shape *shape,
                     struct collective *out)
{
    *out = (struct collective){.channels = 1};
    struct field channels = field_key(object, "channels");
    struct field root = field_key(object, "root");
    struct field skew = field_key(object, "skew");
    struct field counts = field_key(object, "counts");
    if (!read_operation(field_key(object, "collective"), out) ||
        !read_algorithm(field_key(object, "algorithm"), out) || !read_elements(object, out) ||
        !read_bytes(field_key(object, "bytes"), out) ||
        !read_axes(field_key(object, "axes"), shape, &out->axes))
        return false;
    bool may_ring = !out->algorithm || same_name(out->algorithm->name, "ring");
    bool uneven = out->operation == PODSIM_ALL_TO_ALL_V;
    return only_if(may_ring, channels, "the ring algorithm") &&
           field_int(channels, 1, PODSIM_MAX_CHANNELS, &out->channels) &&
           only_if(podsim_operation_has_root(out->operation), root, "operations with a root") &&
           field_int(root, 0, PODSIM_MAX_CHIPS, &out->root) &&
           only_if(uneven, skew, "all_to_all_v") && field_number(skew, 0, MAX_SKEW, &out->skew) &&
           only_if(uneven, counts, "all_to_all_v") && read_weights(counts, out);
}
