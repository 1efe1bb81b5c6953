/* Element types, and the loops that combine buffers of them. */
#ifndef PODSIM_REDUCE_H
#define PODSIM_REDUCE_H

#include "podsim/error.h"

#include <stddef.h>
#include <stdint.h>

PODSIM_BEGIN

enum podsim_type {
    PODSIM_F16,
    PODSIM_BF16,
    PODSIM_F32,
    PODSIM_F64,
    PODSIM_U8,
    PODSIM_I32,
    PODSIM_U32,
    PODSIM_I64,
};

/* Integers wrap on overflow. MIN and MAX replace a value only by one strictly beyond it, so NaN and
 * ties keep it. MEAN folds as SUM, and podsim_reduce_finish divides. BIT_ ones need integers. */
enum podsim_reduction {
    PODSIM_SUM,
    PODSIM_PRODUCT,
    PODSIM_MIN,
    PODSIM_MAX,
    PODSIM_MEAN,
    PODSIM_BIT_AND,
    PODSIM_BIT_OR,
    PODSIM_BIT_XOR,
};

size_t podsim_type_size(enum podsim_type type);

/* `length` elements in host byte order, aligned for their type. Borrows `data`. */
struct podsim_array {
    void *data;
    uint64_t length;
    enum podsim_type type;
};

/* Each of the next three stores how many folds it made in `folds`, which may be NULL. Bytes are
 * little-endian and need no alignment. */

/* `payload` is `blocks` blocks of output->length elements. The first overwrites `output`, and the
 * others fold into it in order. */
bool podsim_reduce_concatenated(const void *payload, uint64_t payload_bytes, uint64_t blocks,
                                const struct podsim_array *output, enum podsim_reduction reduction,
                                uint64_t *folds, struct podsim_error *err);

/* Folds `count` encoded elements into `destination`, from element `offset` on. */
bool podsim_reduce_bytes_into(const struct podsim_array *destination, uint64_t offset,
                              uint64_t count, const void *bytes, uint64_t byte_count,
                              enum podsim_reduction reduction, uint64_t *folds,
                              struct podsim_error *err);

/* The same for an array of values, which must have the destination's type. */
bool podsim_reduce_values_into(const struct podsim_array *destination, uint64_t offset,
                               const struct podsim_array *values, enum podsim_reduction reduction,
                               uint64_t *folds, struct podsim_error *err);

/* Completes a reduction over `ranks` ranks: MEAN divides, integers toward zero. */
void podsim_reduce_finish(const struct podsim_array *array, enum podsim_reduction reduction,
                          int ranks);

PODSIM_END

#endif
