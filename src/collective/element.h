/* Names of types and reductions, and single elements. */
#ifndef PODSIM_COLLECTIVE_ELEMENT_H
#define PODSIM_COLLECTIVE_ELEMENT_H

#include "podsim/reduce.h"

#define PODSIM_TYPES (PODSIM_I64 + 1)
#define PODSIM_REDUCTIONS (PODSIM_BIT_XOR + 1)

const char *podsim_type_name(enum podsim_type type);
bool podsim_type_is_float(enum podsim_type type);
const char *podsim_reduction_name(enum podsim_reduction reduction);

/* Fails with PODSIM_UNSUPPORTED_TYPE for an unknown value, or a bit operation on floats. */
bool podsim_reduction_check(enum podsim_type type, enum podsim_reduction reduction,
                            struct podsim_error *err);

/* Rounds floats to nearest even, and truncates and wraps integers. */
void podsim_array_set(const struct podsim_array *array, uint64_t index, double value);

#endif
