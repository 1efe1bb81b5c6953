/* What to tell someone whose training run does not fit in memory. */
#ifndef SIM_TRAIN_REMEDY_H
#define SIM_TRAIN_REMEDY_H

#include "models/model.h"
#include "sim/train/training.h"

/* Says how much it needs on this device, and on what slices, or with what remat, it would fit. */
void explain_lack_of_memory(const struct training *training, const struct allotment *allotment,
                            const struct model *device, struct podsim_error *why);

#endif
