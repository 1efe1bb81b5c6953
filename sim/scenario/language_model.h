/* A workload's `model`, which may name a file. */
#ifndef SIM_SCENARIO_LANGUAGE_MODEL_H
#define SIM_SCENARIO_LANGUAGE_MODEL_H

#include "models/transformer.h"
#include "sim/scenario/scenario.h"

/* The scenario keeps each model, so one that many jobs have is read, and warned of, once. */
bool read_language_model(void *context, struct field model, struct transformer *out);
void release_language_models(struct scenario *scenario);

#endif
