/* The `chip` parameter: a device's kind and cores, as in {"kind": "tpu", "cores": 2}. */
#ifndef MODELS_CHIP_H
#define MODELS_CHIP_H

#include "device/kinds.h"
#include "support/field.h"

/* Leaves the name and the memory empty. */
bool chip_read(struct field chip, struct podsim_device *out);

struct short_text chip_show(const struct podsim_device *device);

#endif
