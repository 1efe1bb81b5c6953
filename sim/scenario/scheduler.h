/* The keys of `scheduler`. */
#ifndef SIM_SCENARIO_SCHEDULER_H
#define SIM_SCENARIO_SCHEDULER_H

#include "support/keys.h"

/* It stores a struct scheduling. */
extern const struct key_table scheduler_keys;

#endif
