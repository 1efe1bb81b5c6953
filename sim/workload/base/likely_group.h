/* Checks a collective before its job has chips. */
#ifndef SIM_WORKLOAD_BASE_LIKELY_GROUP_H
#define SIM_WORKLOAD_BASE_LIKELY_GROUP_H

#include "sim/workload/base/workload.h"

/* Whether its algorithm applies in every kind of pod that the job may get. */
bool collective_suits_request(const struct pods *pods, const struct podsim_request *request,
                              struct collective collective, struct podsim_error *err);

#endif
