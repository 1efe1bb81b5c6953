/* Numbers with units, as users write them and as we show them. */
#ifndef SUPPORT_QUANTITY_H
#define SUPPORT_QUANTITY_H

#include "podsim/topology.h"

#include <stddef.h>
#include <stdint.h>

enum quantity {
    QUANTITY_TIME,      /* seconds */
    QUANTITY_SIZE,      /* bytes */
    QUANTITY_RATE,      /* bytes a second */
    QUANTITY_WORK,      /* FLOP */
    QUANTITY_FLOP_RATE, /* FLOP a second */
    QUANTITY_POWER,     /* watts */
    QUANTITY_FRACTION,  /* 0 to 1, written as 0.25 or 25% */
};

/* A number this large with no unit is refused as bytes or FLOP, and not as GiB, TFLOP or a time. */
#define BASE_UNITS_FROM 1e6

/* Each parser stores a finite value that is not negative. Its errors give the cause and the fix,
 * and the caller adds the place. */
bool parse_quantity(const char *text, enum quantity kind, double *out, struct podsim_error *err);

/* Exact up to 2^64 - 1. Parts of a byte round up. */
bool parse_bytes(const char *text, uint64_t *out, struct podsim_error *err);

/* A plain number such as 3, -0.5 or 1e6. This one and the next may be negative. */
bool parse_number(const char *text, double *out, struct podsim_error *err);

/* Decimal digits with an optional sign. */
bool parse_integer(const char *text, long long min, long long max, long long *out,
                   struct podsim_error *err);

/* 8, 4x8 or 4x4x8, of at most PODSIM_MAX_CHIPS chips. */
bool parse_shape(const char *text, struct podsim_shape *out, struct podsim_error *err);

/* Short text returned by value, so that it can go straight into printf: show_time(t).text */
struct short_text {
    char text[48];
};

/* As printf, cut to fit. */
struct short_text show_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For people: three or four significant digits, a space and a unit, as in "41.8 ms", "1 GiB",
 * "45 GB/s", "2 h 30 min" and "97.5%". NaN and infinities are "-". */
struct short_text show_quantity(double value, enum quantity kind);
struct short_text show_time(double seconds);
struct short_text show_count(double count); /* whole, with separators: "8,960" */
struct short_text show_counted(size_t count, const char *noun); /* "1 chip", "8,960 chips" */
struct short_text show_shape(const struct podsim_shape *shape);

/* For files: the shortest decimal that reads back as the same double. Only numbers under 1e-6
 * or from 2^63 on have an exponent. */
struct short_text show_exact(double value);

/* Rounds to so many significant decimal digits. */
double round_to_digits(double value, int digits);

/* Writes up to 20 digits and no terminator, and returns their end. It needs room for 8 at least. */
char *put_whole(char *out, uint64_t whole);

/* The same for show_exact's text. It needs the room of a short_text. */
char *put_exact(char *out, double value);

#endif
