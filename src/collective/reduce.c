/* The reduction primitives: their checks, in an order that callers may rely on. */
#include "collective/element.h"

#include "collective/kernel.h"

#include <inttypes.h>
#include <string.h>

const char *podsim_reduction_name(enum podsim_reduction reduction)
{
    static const char *const names[PODSIM_REDUCTIONS] = {
        [PODSIM_SUM] = "sum",   [PODSIM_PRODUCT] = "product", [PODSIM_MIN] = "min",
        [PODSIM_MAX] = "max",   [PODSIM_MEAN] = "mean",       [PODSIM_BIT_AND] = "and",
        [PODSIM_BIT_OR] = "or", [PODSIM_BIT_XOR] = "xor",
    };
    return (unsigned)reduction < PODSIM_REDUCTIONS ? names[reduction] : "unknown";
}

bool podsim_reduction_check(enum podsim_type type, enum podsim_reduction reduction,
                            struct podsim_error *err)
{
    if ((unsigned)type >= PODSIM_TYPES)
        return podsim_fail(err, PODSIM_UNSUPPORTED_TYPE, "unknown element type %d", (int)type);
    if ((unsigned)reduction >= PODSIM_REDUCTIONS)
        return podsim_fail(err, PODSIM_UNSUPPORTED_TYPE, "unknown reduction %d", (int)reduction);
    if (reduction >= PODSIM_BIT_AND && podsim_type_is_float(type))
        return podsim_fail(err, PODSIM_UNSUPPORTED_TYPE,
                           "the reduction \"%s\" needs an integer type, not %s",
                           podsim_reduction_name(reduction), podsim_type_name(type));
    return true;
}

static bool multiply(uint64_t count, uint64_t size, uint64_t *bytes, struct podsim_error *err)
{
    if (__builtin_mul_overflow(count, size, bytes))
        return podsim_fail(err, PODSIM_OVERFLOW, "%" PRIu64 " times %" PRIu64 " bytes overflows",
                           count, size);
    return true;
}

static bool folded(uint64_t count, uint64_t *folds)
{
    if (folds)
        *folds = count;
    return true;
}

bool podsim_reduce_concatenated(const void *payload, uint64_t payload_bytes, uint64_t blocks,
                                const struct podsim_array *output, enum podsim_reduction reduction,
                                uint64_t *folds, struct podsim_error *err)
{
    uint64_t block_bytes = 0;
    uint64_t total_bytes = 0;
    if (!podsim_reduction_check(output->type, reduction, err) ||
        !multiply(output->length, podsim_type_size(output->type), &block_bytes, err) ||
        !multiply(blocks, block_bytes, &total_bytes, err))
        return false;
    if (blocks == 0)
        return podsim_fail(err, PODSIM_INVALID_CONFIGURATION, "there is no block to reduce");
    if (payload_bytes != total_bytes)
        return podsim_fail(err, PODSIM_INVALID_CONFIGURATION,
                           "a payload of %" PRIu64 " bytes is not %" PRIu64 " blocks of %" PRIu64,
                           payload_bytes, blocks, block_bytes);
    if (output->length == 0)
        return folded(0, folds);
    if (!payload || !output->data)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the payload or the output is NULL");

    memmove(output->data, payload, block_bytes);
    for (uint64_t block = 1; block < blocks; block++)
        podsim_kernel_fold(output->type, reduction, output->data,
                           (const char *)payload + block * block_bytes, output->length);
    return folded(blocks - 1, folds);
}

static bool check_span(const struct podsim_array *array, uint64_t offset, uint64_t count,
                       struct podsim_error *err)
{
    if (count > UINT64_MAX - offset)
        return podsim_fail(err, PODSIM_OVERFLOW, "offset %" PRIu64 " plus %" PRIu64 " overflows",
                           offset, count);
    if (offset + count > array->length)
        return podsim_fail(err, PODSIM_INVALID_LENGTH,
                           "%" PRIu64 " elements at offset %" PRIu64 " do not fit in %" PRIu64,
                           count, offset, array->length);
    return true;
}

bool podsim_reduce_bytes_into(const struct podsim_array *destination, uint64_t offset,
                              uint64_t count, const void *bytes, uint64_t byte_count,
                              enum podsim_reduction reduction, uint64_t *folds,
                              struct podsim_error *err)
{
    size_t size = podsim_type_size(destination->type);
    uint64_t expected_bytes = 0;
    if (!podsim_reduction_check(destination->type, reduction, err) ||
        !multiply(count, size, &expected_bytes, err))
        return false;
    if (byte_count != expected_bytes)
        return podsim_fail(err, PODSIM_INVALID_LENGTH,
                           "%" PRIu64 " elements of %s take %" PRIu64 " bytes, not %" PRIu64, count,
                           podsim_type_name(destination->type), expected_bytes, byte_count);
    if (count == 0)
        return folded(0, folds);
    if (!check_span(destination, offset, count, err))
        return false;
    if (!bytes || !destination->data)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the source or the destination is NULL");

    podsim_kernel_fold(destination->type, reduction, (char *)destination->data + offset * size,
                       bytes, count);
    return folded(1, folds);
}

bool podsim_reduce_values_into(const struct podsim_array *destination, uint64_t offset,
                               const struct podsim_array *values, enum podsim_reduction reduction,
                               uint64_t *folds, struct podsim_error *err)
{
    if (values->type != destination->type)
        return podsim_fail(err, PODSIM_UNSUPPORTED_TYPE, "cannot fold %s into %s",
                           podsim_type_name(values->type), podsim_type_name(destination->type));
    /* Should this product overflow, the callee says so before it looks at it. */
    uint64_t byte_count = values->length * podsim_type_size(values->type);
    return podsim_reduce_bytes_into(destination, offset, values->length, values->data, byte_count,
                                    reduction, folds, err);
}

void podsim_reduce_finish(const struct podsim_array *array, enum podsim_reduction reduction,
                          int ranks)
{
    if (reduction == PODSIM_MEAN && ranks > 1 && (unsigned)array->type < PODSIM_TYPES)
        podsim_kernel_divide(array->type, array->data, ranks, array->length);
}
