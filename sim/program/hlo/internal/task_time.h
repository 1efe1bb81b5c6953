/* How long work on one chip takes. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_TASK_TIME_H
#define SIM_PROGRAM_HLO_INTERNAL_TASK_TIME_H

#include "sim/program/hlo/internal/tasks.h"

/* Of computing, a copy or offloading. */
double task_time_s(const struct tasks *tasks, const struct task *task,
                   const struct device_model *device);

/* Whether its bytes take most of that time. */
bool task_is_memory_bound(const struct task *task, double time_s,
                          const struct device_model *device);

#endif
