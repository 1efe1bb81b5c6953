/* Checks a collective before its job has chips. */
#ifndef SIM_WORKLOAD_BASE_LIKELY_GROUP_H
#define SIM_WORKLOAD_BASE_LIKELY_GROUP_H

#include "sim/workload/base/workload.h"

/* Whether its algorithm applies in every kind of pod that the job may get, shrunk or not. */
bool collective_suits_job(const struct workload_input *input, const struct collective *collective,
                          struct podsim_error *err);

#endif
