#include "sim/scenario/collective.h"

#include "sim/plugin/catalog.h"
#include "support/echo.h"
#include "support/memory.h"
#include "support/names.h"

#include <ctype.h>
#include <math.h>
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
                              echo(text).text, show_shape(shape).text, 3 * shape->axes - 2,
                              "x, y, z");
        }
    }
    return !*text || *axes || field_fail(field, "names no axis");
}

struct shown show_axes(unsigned axes)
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

bool collective_is_skewed(const struct collective *collective)
{
    return collective->skew > 0 || collective->weights;
}

static uint64_t count_for_destination(const void *counts, int from, int to)
{
    (void)from;
    return ((const uint64_t *)counts)[to];
}

static double weight_of(const struct collective *collective, int rank)
{
    double listed = collective->weights ? collective->weights[rank % collective->weight_count] : 1;
    return listed * pow(rank + 1, -collective->skew);
}

/* Rounding the running total keeps the sum exact. */
static uint64_t *share_out(const struct collective *collective, uint64_t elements, int ranks)
{
    double total = 0;
    for (int rank = 0; rank < ranks; rank++)
        total += weight_of(collective, rank);
    uint64_t *counts = allocate(ranks, sizeof *counts);
    double so_far = 0;
    uint64_t given = 0;
    for (int rank = 0; total > 0 && rank < ranks; rank++) {
        so_far += weight_of(collective, rank);
        counts[rank] = (uint64_t)round(so_far / total * (double)elements) - given;
        given += counts[rank];
    }
    return counts;
}

/* The bytes that each element of a call's `count` adds to the larger buffer. */
static uint64_t unit_bytes(const struct collective *collective, int ranks)
{
    bool has_blocks = collective->operation == PODSIM_ALL_TO_ALL_V;
    if (!has_blocks) {
        const struct podsim_call call = {.operation = collective->operation, .count = 1};
        const struct podsim_group group = podsim_group_flat(ranks);
        struct podsim_lengths lengths = podsim_call_lengths(&call, &group, 0);
        has_blocks = lengths.input > 1 || lengths.output > 1;
    }
    return podsim_type_size(collective->type) * (has_blocks ? ranks : 1);
}

uint64_t collective_rounded_bytes(const struct collective *collective, int ranks)
{
    uint64_t unit = unit_bytes(collective, ranks);
    return (collective->bytes + unit - 1) / unit * unit;
}

struct podsim_group collective_team(const struct collective *collective,
                                    const struct podsim_group *group)
{
    return podsim_team(group,
                       &(struct podsim_call){.axes = collective->axes, .part = collective->part});
}

struct podsim_call collective_call(const struct collective *collective,
                                   const struct podsim_group *group)
{
    struct podsim_group team = collective_team(collective, group);
    int ranks = podsim_group_ranks(&team);
    struct podsim_call call = {
        .operation = collective->operation,
        .type = collective->type,
        .reduction = collective->reduction,
        .count = collective_rounded_bytes(collective, ranks) / unit_bytes(collective, ranks),
        .root = collective->root,
        .axes = collective->axes,
        .channels = collective->channels,
        .part = collective->part,
    };
    if (call.operation == PODSIM_ALL_TO_ALL_V)
        call.counts = (struct podsim_counts){count_for_destination,
                                             share_out(collective, call.count * ranks, ranks)};
    return call;
}

void collective_call_release(struct podsim_call *call)
{
    free((void *)call->counts.context);
    call->counts = (struct podsim_counts){0};
}
