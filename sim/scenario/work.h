/* Has a job's work read by its workload type, and keeps the job from pods on which that cannot run.
 */
#ifndef SIM_SCENARIO_WORK_H
#define SIM_SCENARIO_WORK_H

#include "sim/scenario/scenario.h"

/* Comes after the request, which it may narrow. */
bool read_work(const struct field *job, struct scenario *scenario,
               struct job_template *job_template);

#endif
