/* A job's `train`: what it describes, and the phases that follow on each kind of pod. */
#ifndef SIM_WORKLOAD_TRAINING_TRAIN_JOB_H
#define SIM_WORKLOAD_TRAINING_TRAIN_JOB_H

#include "podsim/space.h"
#include "sim/graph/step.h"
#include "sim/workload/training/training.h"

struct train_job {
    struct training training;
    bool gives_remat;
    struct device_mesh mesh;
    struct sharding sharding;
    const struct podsim_request *request; /* the job's, with no pod barred for lack of memory */
    struct step *steps;                   /* by kind of pod; empty where it cannot run */
    int kind_count;
};

void train_job_destroy(struct train_job *job);

/* A number of tokens, as in 1.4e12, 300B or 15T. */
bool parse_tokens(const char *text, double *out, struct podsim_error *err);

/* The whole steps that get through at least so many. */
double steps_for_tokens(const struct training *training, double tokens);

#endif
