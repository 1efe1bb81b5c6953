/* Models and shapes for tests. A model lasts until the next is loaded. */
#ifndef TESTS_MODELS_FIXTURES_H
#define TESTS_MODELS_FIXTURES_H

#include "models/device_model.h"

const struct device_model *built_in(const char *name);

/* Loads the `device` and `override` of a pod, given as JSON with ' for ". Paths are relative to
 * this folder. */
const struct device_model *try_pod(const char *pod, struct podsim_error *err);

/* The same, for a pod that must load. */
const struct device_model *pod_model(const char *pod);

struct podsim_shape shape_of(const char *text);
void is_shape(struct podsim_shape shape, const char *expected);

#endif
