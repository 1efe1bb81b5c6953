/* How many kinds there are in this release. */
#ifndef PODSIM_DEVICE_KINDS_H
#define PODSIM_DEVICE_KINDS_H

#include "podsim/device.h"

#define PODSIM_DEVICE_KINDS (PODSIM_DEVICE_APPLE_SILICON + 1)
#define PODSIM_SIMDS (PODSIM_SIMD_NEON + 1)

#endif
