/* Small steps through the text of one value. Each moves `*at` past spaces and what it takes. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_CURSOR_H
#define SIM_PROGRAM_HLO_INTERNAL_CURSOR_H

#include "sim/program/hlo/internal/limits.h"

#include <stdbool.h>

/* Sizes or indices of dimensions. Doubles, so that no product of them overflows. */
struct dimensions {
    int count;
    double items[HLO_MAX_RANK];
};

bool take_text(const char **at, const char *text);
bool take_integer(const char **at, double *out);

/* Integers of 0 or more with commas between, inside a pair of `brackets` such as "[]". */
bool take_dimensions(const char **at, const char *brackets, struct dimensions *out);

double dimensions_product(const struct dimensions *dimensions);

/* Where the value of the first such key starts in JSON that may itself be quoted, or NULL. */
const char *find_json_value(const char *text, const char *key);

#endif
