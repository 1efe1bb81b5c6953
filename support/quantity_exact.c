/* Numbers for files. Results hold millions of them, so the usual ones avoid printf. std::to_chars
 * rounds ties differently, which would change result files. */
#include "support/quantity.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

/* 10^n is 5^n shifted left by n, and these fit in a word. */
static const uint64_t powers_of_five[] = {1,
                                          5,
                                          25,
                                          125,
                                          625,
                                          3125,
                                          15625,
                                          78125,
                                          390625,
                                          1953125,
                                          9765625,
                                          48828125,
                                          244140625,
                                          1220703125,
                                          6103515625,
                                          30517578125,
                                          152587890625,
                                          762939453125,
                                          3814697265625,
                                          19073486328125,
                                          95367431640625,
                                          476837158203125,
                                          2384185791015625};

/* The exponent of the greatest power of ten that is at most 2^bits. */
static int digits_within(int bits)
{
    return bits * 1233 >> 12; /* log10(2) */
}

/* From 1 to 8 digits, with leading zeros. It divides the parts of one word all at once, into fours,
 * pairs and digits, since a loop's end would be hard to foresee. It writes 8 bytes. */
static inline char *put_few_digits(char *out, uint32_t number, int count)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 5243 >> 19 & 0x0000007f0000007f; /* each over 100 */
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f; /* each over 10 */
    uint64_t digits = tens | (pairs - 10 * tens) << 8 | 0x3030303030303030;
    digits = htole64(digits >> 8 * (8 - count));
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

static inline char *put_digits(char *out, uint64_t number, int count)
{
    const uint64_t group = 100000000;
    if (count <= 8)
        return put_few_digits(out, (uint32_t)number, count);
    uint64_t high = number / group;
    if (count <= 16)
        out = put_few_digits(out, (uint32_t)high, count - 8);
    else
        out = put_few_digits(put_few_digits(out, (uint32_t)(high / group), count - 16),
                             (uint32_t)(high % group), 8);
    return put_few_digits(out, (uint32_t)(number % group), 8);
}

char *put_whole(char *out, uint64_t whole)
{
    if (whole < 10) {
        *out = (char)('0' + whole);
        return out + 1;
    }
    int count = digits_within(64 - __builtin_clzll(whole));
    return put_digits(out, whole, count + (whole >= powers_of_five[count] << count));
}

/* The fewest digits after the point to which no other double is as near as `value` is. Decimals of
 * `count` digits lie further apart than doubles do, so at most one is that near. If none is, one
 * more digit is enough. The gap is narrower below a power of two, but their digits end sooner. */
static char *put_fraction(char *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t leading_bit = (uint64_t)1 << (DBL_MANT_DIG - 1);
    int point = (DBL_MAX_EXP - 1) + (DBL_MANT_DIG - 1) - (int)(bits / leading_bit);
    uint64_t fraction = leading_bit + bits % leading_bit;
    if (point < DBL_MANT_DIG)
        fraction %= (uint64_t)1 << point;

    int count = digits_within(point);
    uint64_t unit = (uint64_t)1 << (point - count); /* of the last digit */
    uint64_t rest = fraction * powers_of_five[count] % unit;
    count += 2 * (rest < unit - rest ? rest : unit - rest) >= powers_of_five[count];

    unit = (uint64_t)1 << (point - count);
    wide scaled = (wide)fraction * powers_of_five[count];
    uint64_t rounded = (uint64_t)((scaled + (unit - 1) / 2) >> (point - count)); /* ties go down */
    out = put_digits(out, rounded, count);
    while (out[-1] == '0')
        out--;
    return out;
}

static struct short_text show_with_exponent(double value)
{
    for (int digits = isnormal(value) ? DBL_DIG : 1;; digits++) {
        struct short_text shown = show_format("%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(shown.text, NULL) == value)
            return shown;
    }
}

char *put_exact(char *out, double value)
{
    /* From 2^63 on, JSON readers would refuse plain digits as too large an integer. */
    double size = fabs(value);
    bool plain = (size >= 1e-6 && size < 0x1p63) || size == 0;
    if (!plain)
        return stpcpy(out, show_with_exponent(value).text);

    if (value < 0)
        *out++ = '-';
    int64_t whole = (int64_t)size;
    out = put_whole(out, whole);
    if ((double)whole == size)
        return out;
    *out = '.';
    return put_fraction(out + 1, size);
}

struct short_text show_exact(double value)
{
    struct short_text shown = {0};
    *put_exact(shown.text, value) = '\0';
    return shown;
}

double round_to_digits(double value, int digits)
{
    return strtod(show_format("%.*g", digits, value).text, NULL);
}
