/* Why a job would not fit even the healthy, empty fleet. */
#ifndef SIM_FLEET_REJECTION_H
#define SIM_FLEET_REJECTION_H

#include "sim/fleet/hardware.h"

bool is_admitted(const struct hardware *pristine, const struct variant *variant,
                 struct podsim_error *why);

#endif
