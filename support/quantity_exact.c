/* Numbers for files. Results hold millions of them, so the usual ones avoid printf. std::to_chars
 * rounds ties differently, which would change result files. */
#include "support/quantity.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A fraction with POINT bits after the point, and room to be multiplied by ten. */
__extension__ typedef unsigned __int128 fixed;
enum { POINT = 120 };

static char *write_whole(char *out, uint64_t whole)
{
    char reversed[20];
    int count = 0;
    do {
        reversed[count++] = (char)('0' + whole % 10);
        whole /= 10;
    } while (whole > 0);
    while (count > 0)
        *out++ = reversed[--count];
    return out;
}

/* Writes digits after the point until no other double is as near to them as `value` is: the
 * free-format method of Steele and White, "How to Print Floating-Point Numbers Accurately". */
static void write_fraction(char *out, double value)
{
    const fixed one = (fixed)1 << POINT;
    int exponent;
    double mantissa = frexp(value, &exponent);
    fixed gap = (fixed)1 << (POINT + exponent - DBL_MANT_DIG);
    fixed rest = (uint64_t)ldexp(mantissa, DBL_MANT_DIG) * gap % one;
    fixed above = gap / 2;
    fixed below = mantissa == 0.5 ? gap / 4 : above; /* doubles are denser under a power of two */

    for (;; out++) {
        rest *= 10;
        above *= 10;
        below *= 10;
        *out = (char)('0' + rest / one);
        rest %= one;
        bool can_round_down = rest < below;
        bool can_round_up = rest + above > one;
        if (can_round_up && (!can_round_down || 2 * rest > one))
            ++*out;
        if (can_round_down || can_round_up)
            return;
    }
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
    uint64_t whole = (uint64_t)size;
    out = write_whole(out, whole);
    if ((double)whole != size) {
        *out = '.';
        write_fraction(out + 1, size);
    }
    return shown;
}
