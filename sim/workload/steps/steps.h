/* `steps` and `step`: so many times a list of phases that the scenario spells out. */
#ifndef SIM_WORKLOAD_STEPS_STEPS_H
#define SIM_WORKLOAD_STEPS_STEPS_H

#include "sim/workload/base/workload.h"

extern const struct workload_type steps_workload;

#endif
