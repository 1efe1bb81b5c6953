/* Why a job would not fit even the healthy, empty fleet. */
#ifndef SIM_CLUSTER_REJECTION_H
#define SIM_CLUSTER_REJECTION_H

#include "sim/cluster/config.h"

/* What the job needs to start. An elastic one can do with its fewest slices. */
struct podsim_request least_request(const struct job_template *job_template);

/* `request` is the template's, perhaps for fewer slices. */
bool is_admitted(const struct hardware *empty, const struct job_template *job_template,
                 const struct podsim_request *request, struct podsim_error *why);

#endif
