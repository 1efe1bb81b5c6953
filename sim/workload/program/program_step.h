/* Lays the graph of a program on a job's ranks. */
#ifndef SIM_WORKLOAD_PROGRAM_PROGRAM_STEP_H
#define SIM_WORKLOAD_PROGRAM_PROGRAM_STEP_H

#include "sim/workload/base/workload.h"

struct program_settings {
    struct int_list ranks;                    /* by partition */
    const struct podsim_algorithm *algorithm; /* or NULL */
};

/* It lasts as long as the program. NULL on failure. */
const struct step *program_step(struct imported_program *program,
                                const struct program_settings *settings,
                                const struct job_chips *chips, struct podsim_error *err);

#endif
