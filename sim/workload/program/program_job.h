/* Work that repeats a user's own program: an XLA HLO module, or a Chakra trace. */
#ifndef SIM_WORKLOAD_PROGRAM_PROGRAM_JOB_H
#define SIM_WORKLOAD_PROGRAM_PROGRAM_JOB_H

#include "sim/workload/base/workload.h"

extern const struct workload_type program_workload;

/* NULL for another kind of work. */
const struct imported_program *program_of_workload(const struct workload *workload);

#endif
