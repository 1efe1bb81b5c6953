/* Slices as users write them: shapes, and names such as v5p-256 and v5p-4x4x8. */
#ifndef MODELS_SLICE_NAMES_H
#define MODELS_SLICE_NAMES_H

#include "models/slices.h"

/* The built-in device that a name such as v5p-256, v5litepod-64 or v5p-4x4x8 implies, going by its
 * prefix alone; NULL for a plain shape or an unknown prefix. */
const char *slice_device(const char *text);

/* Reads a shape, or one of the model's names for one. A shape need not be legal. Where the device
 * offers only certain 3-D shapes, 4x4 is read as 4x4x1. */
bool slice_parse(const struct device_model *model, const char *text, struct podsim_shape *out,
                 struct podsim_error *err);

/* Fails unless the device offers the shape, naming the nearest shapes that it does offer. */
bool slice_check(const struct device_model *model, const struct podsim_shape *shape, bool twisted,
                 struct podsim_error *err);

/* Google's name for the shape, such as v5p-256; empty if it has none. */
struct short_text slice_name(const struct device_model *model, const struct podsim_shape *shape);

#endif
