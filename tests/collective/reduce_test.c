#include "collective/element.h"
#include "collective/half.h"
#include "suite.h"

#include <math.h>

/* Fills a whole vector of any type and leaves some over. */
enum { LENGTH = 67 };

static double first_of(const struct podsim_array *array)
{
    switch (array->type) {
    case PODSIM_F16:
        return f16_widen(((const uint16_t *)array->data)[0]);
    case PODSIM_BF16:
        return bf16_widen(((const uint16_t *)array->data)[0]);
    case PODSIM_F32:
        return ((const float *)array->data)[0];
    case PODSIM_F64:
        return ((const double *)array->data)[0];
    case PODSIM_U8:
        return ((const uint8_t *)array->data)[0];
    case PODSIM_I32:
        return ((const int32_t *)array->data)[0];
    case PODSIM_U32:
        return ((const uint32_t *)array->data)[0];
    case PODSIM_I64:
        return (double)((const int64_t *)array->data)[0];
    default:
        return NAN;
    }
}

/* Folds `b` into `a` at every element, from bytes that are not aligned. */
static double fold(enum podsim_type type, enum podsim_reduction reduction, double a, double b)
{
    uint64_t storage[2][LENGTH];
    struct podsim_array destination = {storage[0], LENGTH, type};
    struct podsim_array incoming = {storage[1], LENGTH, type};
    for (int i = 0; i < LENGTH; i++) {
        podsim_array_set(&destination, i, a);
        podsim_array_set(&incoming, i, b);
    }
    size_t size = podsim_type_size(type);
    _Alignas(uint64_t) char bytes[1 + sizeof storage[1]];
    memcpy(bytes + 1, incoming.data, LENGTH * size);

    ck_assert(podsim_reduce_bytes_into(&destination, 0, LENGTH, bytes + 1, LENGTH * size, reduction,
                                       NULL, NULL));
    ck_assert_mem_eq(storage[0], (char *)storage[0] + size, (LENGTH - 1) * size);
    return first_of(&destination);
}

static double mean(enum podsim_type type, double sum, int ranks)
{
    uint64_t storage = 0;
    struct podsim_array array = {&storage, 1, type};
    podsim_array_set(&array, 0, sum);
    podsim_reduce_finish(&array, PODSIM_MEAN, ranks);
    return first_of(&array);
}

static enum podsim_status bytes_status(uint64_t offset, uint64_t count, uint64_t byte_count)
{
    int32_t values[4] = {0};
    const int32_t incoming[4] = {0};
    struct podsim_error err = {0};
    podsim_reduce_bytes_into(&(struct podsim_array){values, 4, PODSIM_I32}, offset, count, incoming,
                             byte_count, PODSIM_SUM, NULL, &err);
    return err.status;
}

static enum podsim_status concatenated_status(uint64_t bytes, uint64_t blocks, uint64_t length)
{
    const int32_t payload[4] = {0};
    struct podsim_error err = {0};
    podsim_reduce_concatenated(payload, bytes, blocks,
                               &(struct podsim_array){NULL, length, PODSIM_I32}, PODSIM_SUM, NULL,
                               &err);
    return err.status;
}

START_TEST(every_type_does_arithmetic)
{
    for (enum podsim_type type = 0; type < PODSIM_TYPES; type++) {
        ck_assert_double_eq(fold(type, PODSIM_SUM, 12, 10), 22);
        ck_assert_double_eq(fold(type, PODSIM_MEAN, 12, 10), 22);
        ck_assert_double_eq(fold(type, PODSIM_PRODUCT, 12, 10), 120);
        ck_assert_double_eq(fold(type, PODSIM_MIN, 12, 10), 10);
        ck_assert_double_eq(fold(type, PODSIM_MAX, 10, 12), 12);
    }
}
END_TEST

START_TEST(only_integers_do_bit_operations)
{
    for (enum podsim_type type = 0; type < PODSIM_TYPES; type++) {
        struct podsim_error err;
        if (podsim_type_is_float(type)) {
            ck_assert(!podsim_reduction_check(type, PODSIM_BIT_AND, &err));
            ck_assert_int_eq(err.status, PODSIM_UNSUPPORTED_TYPE);
            continue;
        }
        ck_assert_double_eq(fold(type, PODSIM_BIT_AND, 12, 10), 8);
        ck_assert_double_eq(fold(type, PODSIM_BIT_OR, 12, 10), 14);
        ck_assert_double_eq(fold(type, PODSIM_BIT_XOR, 12, 10), 6);
    }
    ck_assert(!podsim_reduction_check(PODSIM_TYPES, PODSIM_SUM, NULL));
    ck_assert(!podsim_reduction_check(PODSIM_U8, PODSIM_REDUCTIONS, NULL));
}
END_TEST

START_TEST(integers_wrap_and_compare_by_their_sign)
{
    ck_assert_double_eq(fold(PODSIM_U8, PODSIM_SUM, 200, 100), 44);
    ck_assert_double_eq(fold(PODSIM_I32, PODSIM_SUM, INT32_MAX, 1), INT32_MIN);
    ck_assert_double_eq(fold(PODSIM_I64, PODSIM_PRODUCT, 0x1p62, 2), -0x1p63);
    ck_assert_double_eq(fold(PODSIM_I32, PODSIM_MIN, 1, -1), -1);
    ck_assert_double_eq(fold(PODSIM_I64, PODSIM_MAX, -1, 1), 1);
    ck_assert_double_eq(fold(PODSIM_U32, PODSIM_MAX, 1, UINT32_MAX), UINT32_MAX);
}
END_TEST

START_TEST(storing_an_integer_truncates_and_wraps)
{
    ck_assert_double_eq(fold(PODSIM_U8, PODSIM_SUM, -1.9, 0), 255);
    ck_assert_double_eq(fold(PODSIM_I64, PODSIM_SUM, 0x1p64 + 0x1p20, 0), 0x1p20);
    ck_assert_double_eq(fold(PODSIM_I32, PODSIM_SUM, NAN, INFINITY), 0);
}
END_TEST

START_TEST(nan_and_ties_keep_the_destination)
{
    for (enum podsim_type type = 0; podsim_type_is_float(type); type++) {
        ck_assert_double_eq(fold(type, PODSIM_MIN, 3, NAN), 3);
        ck_assert_double_nan(fold(type, PODSIM_MAX, NAN, 3));
        ck_assert(!signbit(fold(type, PODSIM_MIN, 0.0, -0.0)));
        ck_assert(signbit(fold(type, PODSIM_MAX, -0.0, 0.0)));
    }
}
END_TEST

START_TEST(a_mean_divides_integers_toward_zero)
{
    for (enum podsim_type type = 0; type < PODSIM_TYPES; type++)
        ck_assert_double_eq(mean(type, 7, 2), podsim_type_is_float(type) ? 3.5 : 3);
    ck_assert_double_eq(mean(PODSIM_I32, -7, 2), -3);
    ck_assert_double_eq(mean(PODSIM_U32, UINT32_MAX, 3), 1431655765);

    int64_t beyond_doubles = INT64_MAX;
    podsim_reduce_finish(&(struct podsim_array){&beyond_doubles, 1, PODSIM_I64}, PODSIM_MEAN, 2);
    ck_assert_int_eq(beyond_doubles, INT64_MAX / 2);
}
END_TEST

START_TEST(blocks_fold_in_rank_order)
{
    /* The first column would give 1 in any order that adds its 1 last. */
    const float payload[] = {1, 1, 1e30F, 2, -1e30F, 4};
    float output[] = {9, 9};
    struct podsim_array array = {output, 2, PODSIM_F32};
    uint64_t folds = 9;

    ck_assert(podsim_reduce_concatenated(payload, 24, 3, &array, PODSIM_SUM, &folds, NULL));
    ck_assert(output[0] == 0 && output[1] == 7 && folds == 2);

    ck_assert(podsim_reduce_concatenated(payload, 8, 1, &array, PODSIM_SUM, &folds, NULL));
    ck_assert(output[0] == 1 && output[1] == 1 && folds == 0);
}
END_TEST

START_TEST(concatenated_checks_come_in_order)
{
    ck_assert_int_eq(concatenated_status(5, 1, UINT64_C(1) << 62), PODSIM_OVERFLOW);
    ck_assert_int_eq(concatenated_status(5, 4, UINT64_C(1) << 60), PODSIM_OVERFLOW);
    ck_assert_int_eq(concatenated_status(15, 2, 2), PODSIM_INVALID_CONFIGURATION);
    ck_assert_int_eq(concatenated_status(0, 0, 2), PODSIM_INVALID_CONFIGURATION);
    ck_assert_int_eq(concatenated_status(16, 2, 2), PODSIM_INVALID_BUFFER);
    ck_assert_int_eq(concatenated_status(0, 5, 0), PODSIM_OK);
}
END_TEST

START_TEST(byte_checks_come_in_order)
{
    ck_assert_int_eq(bytes_status(UINT64_MAX, UINT64_C(1) << 62, 0), PODSIM_OVERFLOW);
    ck_assert_int_eq(bytes_status(UINT64_MAX, 1, 5), PODSIM_INVALID_LENGTH);
    ck_assert_int_eq(bytes_status(UINT64_MAX, 0, 0), PODSIM_OK);
    ck_assert_int_eq(bytes_status(UINT64_MAX, 1, 4), PODSIM_OVERFLOW);
    ck_assert_int_eq(bytes_status(3, 2, 8), PODSIM_INVALID_LENGTH);
    ck_assert_int_eq(bytes_status(2, 2, 8), PODSIM_OK);
}
END_TEST

START_TEST(values_fold_into_their_span_alone)
{
    int32_t values[] = {1, 2, 3, 4};
    struct podsim_array destination = {values, 4, PODSIM_I32};
    struct podsim_array incoming = {(int32_t[]){10, 20}, 2, PODSIM_I32};
    uint64_t folds = 0;

    ck_assert(podsim_reduce_values_into(&destination, 1, &incoming, PODSIM_SUM, &folds, NULL));
    incoming.type = PODSIM_U32;
    ck_assert(!podsim_reduce_values_into(&destination, 1, &incoming, PODSIM_SUM, &folds, NULL));

    ck_assert(values[0] == 1 && values[1] == 12 && values[2] == 23 && values[3] == 4);
    ck_assert_uint_eq(folds, 1);
}
END_TEST

SUITE(every_type_does_arithmetic, only_integers_do_bit_operations,
      integers_wrap_and_compare_by_their_sign, storing_an_integer_truncates_and_wraps,
      nan_and_ties_keep_the_destination, a_mean_divides_integers_toward_zero,
      blocks_fold_in_rank_order, concatenated_checks_come_in_order, byte_checks_come_in_order,
      values_fold_into_their_span_alone)
