/* Both 16-bit floats, every value of them, against the definition of the format. */
#include "collective/element.h"
#include "collective/half.h"
#include "suite.h"
#include "support/table.h"

#include <math.h>

enum { VALUES = 1 << 16, SIGN = 0x8000 };

struct format {
    enum podsim_type type;
    int fraction_bits;
    int bias;
    uint16_t infinity;
};

static const struct format f16 = {PODSIM_F16, 10, 15, 0x7c00};
static const struct format bf16 = {PODSIM_BF16, 7, 127, 0x7f80};

/* For positive bits. Infinity comes out as the power of two that it stands in for. */
static double defined_value(const struct format *format, int bits)
{
    int exponent = bits >> format->fraction_bits;
    double fraction = ldexp(bits % (1 << format->fraction_bits), -format->fraction_bits);
    return exponent == 0 ? ldexp(fraction, 1 - format->bias)
                         : ldexp(1 + fraction, exponent - format->bias);
}

static double widen(const struct format *format, uint16_t bits)
{
    return format->type == PODSIM_F16 ? f16_widen(bits) : bf16_widen(bits);
}

static uint16_t narrow(const struct format *format, double value)
{
    uint16_t bits = 0;
    podsim_array_set(&(struct podsim_array){&bits, 1, format->type}, 0, value);
    return bits;
}

static void check_values(const struct format *format)
{
    for (uint16_t bits = 0; bits < format->infinity; bits++) {
        double value = defined_value(format, bits);
        if (widen(format, bits) != value || widen(format, bits | SIGN) != -value ||
            narrow(format, value) != bits || narrow(format, -value) != (bits | SIGN))
            ck_abort_msg("%#x is not %a", bits, value);
    }
}

static void check_rounding(const struct format *format)
{
    for (int bits = 0; bits < format->infinity; bits++) {
        double middle = (defined_value(format, bits) + defined_value(format, bits + 1)) / 2;
        if (narrow(format, nextafter(middle, 0)) != bits ||
            narrow(format, middle) != bits + bits % 2 ||
            narrow(format, nextafter(middle, INFINITY)) != bits + 1)
            ck_abort_msg("rounding goes wrong between %#x and the next", bits);
    }
}

static void check_extremes(const struct format *format)
{
    ck_assert_uint_eq(narrow(format, 1e300), format->infinity);
    ck_assert_uint_eq(narrow(format, -INFINITY), format->infinity | SIGN);
    ck_assert_uint_eq(narrow(format, -1e-300), SIGN);
    ck_assert(widen(format, format->infinity) == INFINITY);
    for (int bits = format->infinity + 1; bits < SIGN; bits++)
        ck_assert_double_nan(widen(format, narrow(format, widen(format, (uint16_t)bits))));
}

static double exact(enum podsim_reduction reduction, double a, double b)
{
    if (reduction == PODSIM_SUM || reduction == PODSIM_PRODUCT)
        return reduction == PODSIM_SUM ? a + b : a * b;
    return (reduction == PODSIM_MIN ? b < a : b > a) ? b : a;
}

static void check_folds(const struct format *format, enum podsim_reduction reduction)
{
    static uint16_t values[VALUES];
    static uint16_t incoming[VALUES];
    for (int i = 0; i < VALUES; i++) {
        values[i] = (uint16_t)i;
        /* Half the partners are near in size, where sums round and cancel. */
        incoming[i] = (uint16_t)(i % 4 < 2 ? hash_mix(i) : i ^ (hash_mix(i) & 0x8fff));
    }
    ck_assert(podsim_reduce_bytes_into(&(struct podsim_array){values, VALUES, format->type}, 0,
                                       VALUES, incoming, sizeof incoming, reduction, NULL, NULL));
    for (int i = 0; i < VALUES; i++) {
        double result = exact(reduction, widen(format, (uint16_t)i), widen(format, incoming[i]));
        if (isnan(result) ? !isnan(widen(format, values[i])) : values[i] != narrow(format, result))
            ck_abort_msg("%s of %#x and %#x is not %#x", podsim_reduction_name(reduction), i,
                         incoming[i], values[i]);
    }
}

START_TEST(every_finite_value_converts_exactly)
{
    check_values(&f16);
    check_values(&bf16);
}
END_TEST

START_TEST(storing_rounds_once_to_nearest_even)
{
    check_rounding(&f16);
    check_rounding(&bf16);
}
END_TEST

START_TEST(overflow_gives_infinity_and_nan_stays_nan)
{
    check_extremes(&f16);
    check_extremes(&bf16);
}
END_TEST

START_TEST(folds_give_the_rounded_exact_result)
{
    for (enum podsim_reduction reduction = PODSIM_SUM; reduction <= PODSIM_MAX; reduction++) {
        check_folds(&f16, reduction);
        check_folds(&bf16, reduction);
    }
}
END_TEST

SUITE(every_finite_value_converts_exactly, storing_rounds_once_to_nearest_even,
      overflow_gives_infinity_and_nan_stays_nan, folds_give_the_rounded_exact_result)
