/* The kinds of job. */
#ifndef SIM_WORKLOAD_WORKLOAD_TYPES_H
#define SIM_WORKLOAD_WORKLOAD_TYPES_H

#include "sim/workload/base/workload.h"

/* NULL-terminated. */
extern const struct workload_type *const workload_types[];

/* The one that the job's keys ask for, or NULL. */
const struct workload_type *workload_type_of(const struct field *job);

/* The keys that they declare, each once. NULL past the last. */
const struct key_spec *workload_key_at(size_t index);
/* Whether one kind of job has both keys. */
bool workload_keys_agree(const char *a, const char *b);

/* The metrics that they declare, each once. NULL past the last. */
const struct metric *workload_metric_at(size_t index);
/* Among the type's own metrics; -1 if it has no such one. */
int workload_metric_index(const struct workload_type *type, const struct metric *metric);

#endif
