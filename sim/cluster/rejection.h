/* Why a job would not fit even the healthy, empty fleet. */
#ifndef SIM_CLUSTER_REJECTION_H
#define SIM_CLUSTER_REJECTION_H

#include "sim/cluster/config.h"

bool is_admitted(const struct hardware *empty, const struct job_template *job_template,
                 struct podsim_error *why);

#endif
