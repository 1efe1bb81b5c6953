/* Reads `events`. */
#ifndef SIM_SCENARIO_EVENTS_H
#define SIM_SCENARIO_EVENTS_H

#include "sim/scenario/scenario.h"

extern const struct key_table event_keys;

bool read_events(const struct field *root, struct scenario *scenario);

#endif
