/* Integers wrap, so any values do for their sums and products. Floats round, and some reductions
 * hide most of their operands. There, only a few ranks contribute to each element, and the rest
 * give the identity. The contributors rotate with each element, so every rank is checked. */
#include "sim/verify/pattern.h"

#include "support/memory.h"
#include "support/table.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    LARGEST_TERM = 8, /* of a float sum; the smallest is 1 */
    BAND = 63,        /* min and max draw from two bands of values, which fit any type */
};

/* How many ranks can contribute before a float rounds. Sums keep one bit in reserve, so that a mean
 * still shows an error of 1. Factors lie between 1/4 and 4, and their product must stay normal. */
static const struct {
    int terms;
    int factors;
} float_limits[PODSIM_TYPES] = {
    [PODSIM_F16] = {(1 << 10) / LARGEST_TERM, 7},
    [PODSIM_BF16] = {(1 << 7) / LARGEST_TERM, 63},
    [PODSIM_F32] = {(1 << 23) / LARGEST_TERM, 63},
    [PODSIM_F64] = {INT_MAX, 511},
};

static int max_contributors(const struct podsim_call *call)
{
    bool is_float = podsim_type_is_float(call->type);
    switch (call->reduction) {
    case PODSIM_SUM:
    case PODSIM_MEAN:
        return is_float ? float_limits[call->type].terms : INT_MAX;
    case PODSIM_PRODUCT:
        return is_float ? float_limits[call->type].factors : INT_MAX;
    case PODSIM_BIT_XOR:
        return INT_MAX;
    default:
        return 1;
    }
}

static uint64_t noise(const struct pattern *pattern, int position, uint64_t index)
{
    return hash_mix(hash_mix(pattern->seed + (uint64_t)position) + index);
}

static bool contributes(const struct pattern *pattern, int position, uint64_t index)
{
    uint64_t contributors = (uint64_t)max_contributors(pattern->call);
    uint64_t ranks = (uint64_t)pattern->ranks;
    return contributors >= ranks ||
           ((uint64_t)position + index * contributors) % ranks < contributors;
}

static uint64_t integer_at(const struct pattern *pattern, int position, uint64_t index)
{
    uint64_t random = noise(pattern, position, index);
    bool contributor = contributes(pattern, position, index);
    switch (pattern->call->reduction) {
    case PODSIM_PRODUCT:
        return random | 1; /* even factors would soon wrap to zero */
    case PODSIM_MIN:
        return 1 + random % BAND + (contributor ? 0 : BAND);
    case PODSIM_MAX:
        return 1 + random % BAND + (contributor ? BAND : 0);
    case PODSIM_BIT_AND:
        return contributor ? random : UINT64_MAX;
    default:
        return contributor ? random : 0;
    }
}

static double float_at(const struct pattern *pattern, int position, uint64_t index)
{
    static const double factors[] = {0.25, 0.5, 2, 4, -0.25, -0.5, -2, -4};
    enum podsim_reduction reduction = pattern->call->reduction;
    if (reduction == PODSIM_MIN || reduction == PODSIM_MAX)
        return (double)integer_at(pattern, position, index);
    if (!contributes(pattern, position, index))
        return reduction == PODSIM_PRODUCT ? 1 : 0;
    uint64_t random = noise(pattern, position, index);
    return reduction == PODSIM_PRODUCT ? factors[random % LENGTH(factors)]
                                       : (double)(1 + random % LARGEST_TERM);
}

/* Keeps the low bytes, which come first. */
static void store_bits(const struct podsim_array *array, uint64_t index, uint64_t bits)
{
    size_t size = podsim_type_size(array->type);
    memcpy((char *)array->data + index * size, &bits, size);
}

void pattern_fill(const struct pattern *pattern, int position, const struct podsim_array *input)
{
    bool reduces = podsim_operation_reduces(pattern->call->operation);
    bool is_float = podsim_type_is_float(input->type);
    for (uint64_t index = 0; index < input->length; index++) {
        if (!reduces)
            store_bits(input, index, noise(pattern, position, index));
        else if (is_float)
            podsim_array_set(input, index, float_at(pattern, position, index));
        else
            store_bits(input, index, integer_at(pattern, position, index));
    }
}

static double fold_floats(enum podsim_reduction reduction, double a, double b)
{
    switch (reduction) {
    case PODSIM_PRODUCT:
        return a * b;
    case PODSIM_MIN:
        return fmin(a, b);
    case PODSIM_MAX:
        return fmax(a, b);
    default:
        return a + b;
    }
}

static uint64_t fold_integers(enum podsim_reduction reduction, uint64_t a, uint64_t b)
{
    switch (reduction) {
    case PODSIM_PRODUCT:
        return a * b;
    case PODSIM_MIN:
        return a < b ? a : b;
    case PODSIM_MAX:
        return a > b ? a : b;
    case PODSIM_BIT_AND:
        return a & b;
    case PODSIM_BIT_OR:
        return a | b;
    case PODSIM_BIT_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

/* What is left of a sum once it has wrapped. */
static int64_t wrap(enum podsim_type type, uint64_t sum)
{
    switch (type) {
    case PODSIM_U8:
        return (uint8_t)sum;
    case PODSIM_I32:
        return (int32_t)sum;
    case PODSIM_U32:
        return (uint32_t)sum;
    default:
        return (int64_t)sum;
    }
}

static double reduced_float(const struct pattern *pattern, uint64_t index)
{
    enum podsim_reduction reduction = pattern->call->reduction;
    double result = float_at(pattern, 0, index);
    for (int position = 1; position < pattern->ranks; position++)
        result = fold_floats(reduction, result, float_at(pattern, position, index));
    return reduction == PODSIM_MEAN ? result / pattern->ranks : result;
}

static uint64_t reduced_integer(const struct pattern *pattern, uint64_t index)
{
    enum podsim_reduction reduction = pattern->call->reduction;
    uint64_t result = integer_at(pattern, 0, index);
    for (int position = 1; position < pattern->ranks; position++)
        result = fold_integers(reduction, result, integer_at(pattern, position, index));
    if (reduction == PODSIM_MEAN)
        return (uint64_t)(wrap(pattern->call->type, result) / pattern->ranks);
    return result;
}

void pattern_reduce(const struct pattern *pattern, const struct podsim_array *result)
{
    bool is_float = podsim_type_is_float(result->type);
    for (uint64_t index = 0; index < result->length; index++) {
        if (is_float)
            podsim_array_set(result, index, reduced_float(pattern, index));
        else
            store_bits(result, index, reduced_integer(pattern, index));
    }
}
