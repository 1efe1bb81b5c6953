/* A workload's `model`, which may name a file. */
#ifndef SIM_SCENARIO_LANGUAGE_MODEL_H
#define SIM_SCENARIO_LANGUAGE_MODEL_H

#include "models/transformer.h"

bool read_language_model(void *scenario, struct field model, struct transformer *out);

/* For changing some keys of a model that is only named: a new object with it as `base`. NULL for
 * any other key or value. */
json_t *model_as_base(const char *key, json_t *value);

#endif
