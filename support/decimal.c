#include "support/decimal.h"

#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Far past what a double holds, and far from overflowing an int. */
enum { MAX_EXPONENT = 9999 };

const char *decimal_read(const char *text, struct decimal *out)
{
    size_t before = strspn(text, DIGITS);
    const char *fraction = text + before + (text[before] == '.');
    size_t after = strspn(fraction, DIGITS);
    if (before + after == 0 || before + after > DECIMAL_MAX_TYPED)
        return NULL;
    *out = (struct decimal){.exponent = -(int)after};
    memset(out->digits, '0', DECIMAL_HEADROOM);
    memcpy(mempcpy(out->digits + DECIMAL_HEADROOM, text, before), fraction, after);

    /* An 'e' without digits is left alone: it starts a unit such as EB. */
    const char *end = fraction + after;
    if ((*end != 'e' && *end != 'E') ||
        !isdigit((unsigned char)end[1 + (end[1] == '-' || end[1] == '+')]))
        return end;
    char *rest;
    long exponent = strtol(end + 1, &rest, 10);
    out->exponent += (int)CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
    return rest;
}

void decimal_scale(struct decimal *number, uint64_t factor, int power)
{
    uint64_t carry = 0;
    for (size_t i = strlen(number->digits); i-- > 0; carry /= 10) {
        carry += (number->digits[i] - '0') * factor;
        number->digits[i] = (char)('0' + carry % 10);
    }
    number->exponent += power;
}

bool decimal_is_zero(const struct decimal *number)
{
    return !number->digits[strspn(number->digits, "0")];
}

double decimal_to_double(const struct decimal *number)
{
    char text[sizeof number->digits + sizeof "e-2147483648"];
    snprintf(text, sizeof text, "%se%d", number->digits, number->exponent);
    return strtod(text, NULL);
}

bool decimal_to_whole(const struct decimal *number, uint64_t *out)
{
    int length = (int)strlen(number->digits);
    int point = length + number->exponent;
    uint64_t whole = 0;
    for (int i = 0; i < point; i++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, i < length ? number->digits[i] - '0' : 0, &whole))
            return false;
    const char *fraction = number->digits + CLAMP(point, 0, length);
    return !__builtin_add_overflow(whole, fraction[strspn(fraction, "0")] ? 1 : 0, out);
}
