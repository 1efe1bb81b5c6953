/* A number as it was typed. Scaling it loses nothing, so that 1.1h is exactly 3960 s: the only
 * rounding is the last conversion. */
#ifndef SUPPORT_DECIMAL_H
#define SUPPORT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

enum { DECIMAL_MAX_TYPED = 80, DECIMAL_HEADROOM = 20 };

/* digits x 10^exponent */
struct decimal {
    char digits[DECIMAL_HEADROOM + DECIMAL_MAX_TYPED + 1]; /* with zeros in front, to scale once */
    int exponent;
};

/* Reads a number with no sign, such as 12, 0.5, .5 or 1e-3, and returns where it ends. NULL if
 * `text` starts with none. */
const char *decimal_read(const char *text, struct decimal *out);

/* Multiplies by factor x 10^power. The factor is at most 2^60. */
void decimal_scale(struct decimal *number, uint64_t factor, int power);

bool decimal_is_zero(const struct decimal *number);

/* The nearest double, or infinity. */
double decimal_to_double(const struct decimal *number);

/* Rounds up. False if the result does not fit. */
bool decimal_to_whole(const struct decimal *number, uint64_t *out);

#endif
