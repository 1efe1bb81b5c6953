/* The slices that a device offers: their shapes, names, wraparound and hosts. */
#ifndef MODELS_SLICES_H
#define MODELS_SLICES_H

#include "models/device_model.h"

/* The built-in device that a name such as v5p-256, v5litepod-64 or v5p-4x4x8 implies, going by its
 * prefix alone; NULL for a plain shape or an unknown prefix. */
const char *slice_device(const char *text);

/* Reads a shape, or one of the model's names for one. A shape need not be legal. Where the device
 * offers only certain 3-D shapes, 4x4 is read as 4x4x1. */
bool slice_parse(const struct device_model *model, const char *text, struct podsim_shape *out,
                 struct podsim_error *err);

/* Whether the device offers the shape, in any rotation; axes of length 1 may be left out. The error
 * names the nearest shapes that it does offer. */
bool slice_check(const struct device_model *model, const struct podsim_shape *shape, bool twisted,
                 struct podsim_error *err);

/* The smallest legal slice of at least `chips` that fits inside `within` in some rotation, and of
 * those the device's usual shape or else the most compact. With `any_cubes`, a slice of whole cubes
 * fits if `within` has enough of them. False if there is none. */
bool slice_round_up(const struct device_model *model, int chips, const struct podsim_shape *within,
                    bool any_cubes, struct podsim_shape *out);

/* Google's name for the shape, such as v5p-256; empty if it has none. */
struct short_text slice_name(const struct device_model *model, const struct podsim_shape *shape);

bool is_whole_cubes(const struct podsim_shape *shape);

/* Whether two shapes have the same sizes, in any order. */
bool is_rotation(const struct podsim_shape *a, const struct podsim_shape *b);

/* What the real device has at this shape. */
enum fabric slice_fabric(const struct device_model *model, const struct podsim_shape *shape);

/* The links of a pod or lone slice of this shape. `fabric` is NULL for the device's own, with its
 * wraparound rule; a named torus wraps every axis, and ocs does if the shape is whole cubes. On a
 * switch, each host is an island of consecutive chips, and the last may be short. */
struct podsim_topology_spec slice_wiring(const struct device_model *model,
                                         const struct podsim_shape *shape,
                                         const enum fabric *fabric);

/* The model's host block as it lies in a grid of this shape: turned so that it tiles the grid if
 * any rotation does, and cut down to the grid where it is larger. */
struct podsim_shape slice_host_block(const struct device_model *model,
                                     const struct podsim_shape *shape);

#endif
