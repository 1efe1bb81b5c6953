/* An entry of `jobs` that has a `trace`. Each class of the log's jobs becomes a template: the
 * entry, with the class's size written in. */
#ifndef SIM_SCENARIO_JOB_TRACE_H
#define SIM_SCENARIO_JOB_TRACE_H

#include "sim/scenario/scenario.h"

/* `job` is `entry` with the defaults merged in. */
bool read_job_trace(const struct field *entry, const struct field *job, struct scenario *scenario,
                    struct job_source *source);

#endif
