/* Turns a training step into ordinary phases. */
#ifndef SIM_TRAIN_PHASES_H
#define SIM_TRAIN_PHASES_H

#include "sim/scenario/step.h"
#include "sim/train/portion.h"

/* The step must fit in the device's memory. `known` is as in step_read. */
struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct model *device, struct table *known);

/* All the computing in the phases that have no `purpose`. */
struct effort training_effort(const struct training *training, const struct sharding *sharding,
                              const struct model *device);

#endif
