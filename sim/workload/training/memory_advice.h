/* What to tell someone whose training run does not fit in memory. */
#ifndef SIM_WORKLOAD_TRAINING_MEMORY_ADVICE_H
#define SIM_WORKLOAD_TRAINING_MEMORY_ADVICE_H

#include "models/device_model.h"
#include "sim/workload/training/training.h"

/* Says how much it needs on this device, and on what slices, or with what remat, it would fit. */
void explain_lack_of_memory(const struct training *training, const struct device_mesh *mesh,
                            const struct device_model *device, struct podsim_error *why);

#endif
