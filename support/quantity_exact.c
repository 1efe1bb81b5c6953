/* Numbers for files. Results hold millions of them, so the usual ones avoid printf. std::to_chars
 * rounds ties differently, which would change result files. */
#include "support/quantity.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A fraction with POINT bits after the point, and room to be multiplied by 10,000. */
__extension__ typedef unsigned __int128 fixed;
enum { POINT = 96 };
static const fixed one = (fixed)1 << POINT;

/* Of a number below 10,000, with leading zeros. */
static char *write_four_digits(char *out, unsigned number)
{
    unsigned high = number / 100;
    unsigned low = number % 100;
    *out++ = (char)('0' + high / 10);
    *out++ = (char)('0' + high % 10);
    *out++ = (char)('0' + low / 10);
    *out++ = (char)('0' + low % 10);
    return out;
}

char *put_whole(char *out, uint64_t whole)
{
    if (whole >= 10000)
        return write_four_digits(put_whole(out, whole / 10000), (unsigned)(whole % 10000));
    char *end = out + 1 + (whole >= 10) + (whole >= 100) + (whole >= 1000);
    for (unsigned rest = (unsigned)whole, left = (unsigned)(end - out); left > 0; rest /= 10)
        out[--left] = (char)('0' + rest % 10);
    return end;
}

static bool can_round(fixed rest, fixed margin)
{
    return rest < margin || rest + margin > one;
}

/* Writes digits after the point until no other double is as near to them as `value` is: the
 * free-format method of Steele and White, "How to Print Floating-Point Numbers Accurately". The
 * margin is narrower below a power of two, but the digits of those end sooner. */
static void write_fraction(char *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t leading_bit = (uint64_t)1 << (DBL_MANT_DIG - 1);
    int shift = POINT + (int)(bits / leading_bit) - (DBL_MAX_EXP - 1) - (DBL_MANT_DIG - 1);
    fixed rest = ((fixed)(leading_bit + bits % leading_bit) << shift) % one;
    fixed margin = (fixed)1 << (shift - 1);

    /* Digits that could end at one place could at every later one, so most go four at a time. */
    for (; !can_round(rest * 10000 % one, margin * 10000); margin *= 10000) {
        out = write_four_digits(out, (unsigned)(rest * 10000 / one));
        rest = rest * 10000 % one;
    }
    do {
        *out++ = (char)('0' + rest * 10 / one);
        rest = rest * 10 % one;
        margin *= 10;
    } while (!can_round(rest, margin));
    if (rest >= margin || (rest + margin > one && 2 * rest > one))
        ++out[-1];
}

static struct short_text show_with_exponent(double value)
{
    for (int digits = isnormal(value) ? DBL_DIG : 1;; digits++) {
        struct short_text shown = show_format("%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(shown.text, NULL) == value)
            return shown;
    }
}

struct short_text show_exact(double value)
{
    /* From 2^63 on, JSON readers would refuse plain digits as too large an integer. */
    double size = fabs(value);
    bool plain = size == 0 || (size >= 1e-6 && size < 0x1p63);
    if (!plain)
        return show_with_exponent(value);

    struct short_text shown = {0};
    char *out = shown.text;
    if (value < 0)
        *out++ = '-';
    int64_t whole = (int64_t)size;
    out = put_whole(out, whole);
    if ((double)whole != size) {
        *out = '.';
        write_fraction(out + 1, size);
    }
    return shown;
}

double round_to_digits(double value, int digits)
{
    return strtod(show_format("%.*g", digits, value).text, NULL);
}
