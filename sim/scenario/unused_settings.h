/* Settings that are sound but cannot affect this run. */
#ifndef SIM_SCENARIO_UNUSED_SETTINGS_H
#define SIM_SCENARIO_UNUSED_SETTINGS_H

#include "sim/scenario/scenario.h"

void warn_of_unused_settings(const struct field *root, struct scenario *scenario);

#endif
