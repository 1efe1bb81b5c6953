/* `duration`: work that takes a given time at full speed, on any chips. */
#ifndef SIM_WORKLOAD_FIXED_FIXED_H
#define SIM_WORKLOAD_FIXED_FIXED_H

#include "sim/workload/base/workload.h"

extern const struct workload_type fixed_workload;

#endif
