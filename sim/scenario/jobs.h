/* Reads `defaults` and `jobs`. */
#ifndef SIM_SCENARIO_JOBS_H
#define SIM_SCENARIO_JOBS_H

#include "sim/scenario/scenario.h"

bool read_jobs(const struct field *root, struct scenario *scenario);

#endif
