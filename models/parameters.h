/* The parameters of a model. Each is stored twice: as a value in `struct device_model`, and with
 * its source in the model's document. */
#ifndef MODELS_PARAMETERS_H
#define MODELS_PARAMETERS_H

#include "models/device_model.h"

/* NULL past the last. */
const struct key_spec *parameter_key_at(size_t index);

/* Replaces the parameters that `object` has. `source` is recorded for those that give none. */
bool parameters_read(struct device_model *model, struct field object, const char *source);

/* Gives a default to each parameter that is still missing. Fails at `object` if one has none. */
bool parameters_complete(struct device_model *model, struct field object);

/* For a parameter, which must exist, that is a plain number, a share, a time or a rate. */
const char *parameter_json_key(const char *name);
json_t *parameter_as_written(const char *name, double value);
struct short_text parameter_show(const char *name, double value);

#endif
