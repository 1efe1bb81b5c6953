/* How far from the truth a train job's step may be, going by measured runs of its kind. */
#ifndef ANALYSIS_STEP_EXPECTED_ERROR_H
#define ANALYSIS_STEP_EXPECTED_ERROR_H

#include "sim/workload/training/training.h"

#include <stdio.h>

/* Whether some measured run on the device was of its kind. */
bool is_checked(const struct training *training, const struct sharding *sharding,
                const struct device_model *device);

json_t *expected_error_json(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device);
void print_expected_error(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device, FILE *stream);

#endif
