/* `train`: a language model's training, sharded over whatever chips the job has. */
#ifndef SIM_WORKLOAD_TRAINING_TRAIN_JOB_H
#define SIM_WORKLOAD_TRAINING_TRAIN_JOB_H

#include "sim/workload/training/training.h"

extern const struct workload_type training_workload;

/* Its spec. */
struct train_job {
    struct training training;
    bool gives_remat;
    double steps;

    struct table known_steps; /* by device and mesh, as jobs come to need them */
};

/* NULL for any other kind of work. */
static inline const struct train_job *train_job_of(const struct workload *workload)
{
    return workload->type == &training_workload ? workload->spec : NULL;
}

#endif
