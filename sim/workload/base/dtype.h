/* Keeps a job to the pods that have the type of its numbers. */
#ifndef SIM_WORKLOAD_BASE_DTYPE_H
#define SIM_WORKLOAD_BASE_DTYPE_H

#include "models/dtype.h"
#include "sim/workload/base/workload.h"

/* Bars the kinds of pod that lack it, and fails at `field` if that is all that the job could use.
 */
bool keep_to_dtype(const struct workload_input *input, struct field field, enum dtype dtype,
                   uint64_t *barred_kinds);

#endif
