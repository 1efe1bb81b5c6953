/* The figures of a model. Each is stored twice: as a value in `struct model`, and with its source
 * in the model's document. */
#ifndef MODELS_PARAMETERS_H
#define MODELS_PARAMETERS_H

#include "models/device_model.h"

enum { FIGURES = 30 };

/* Stores the key of every figure. */
void parameters_keys(const char *keys[FIGURES]);

/* Replaces the figures that `object` has. `source` is recorded for those that give none. */
bool parameters_read(struct device_model *model, struct field object, const char *source);

/* Gives a default to each figure that is still missing. Blames `object` for one that has none. */
bool parameters_complete(struct device_model *model, struct field object);

#endif
