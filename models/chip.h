/* The `chip` parameter: a device's kind and cores, as in {"kind": "tpu", "cores": 2}. */
#ifndef MODELS_CHIP_H
#define MODELS_CHIP_H

#include "device/kinds.h"
#include "support/keys.h"

extern const struct key_table chip_keys;

/* Into a struct podsim_device, whose name and memory it leaves empty. */
bool chip_read(struct field chip, void *device);

struct short_text chip_show(const struct podsim_device *device);

#endif
