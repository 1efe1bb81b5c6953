/* The slices that a device offers: their shapes, wraparound and hosts. */
#ifndef MODELS_SLICES_H
#define MODELS_SLICES_H

#include "models/device_model.h"

/* In any rotation; axes of length 1 may be left out. */
bool slice_is_offered(const struct device_model *model, const struct podsim_shape *shape);

/* The usual shape of the nearest legal slice in size, up or down. It has no axes if none is.
 */
struct podsim_shape slice_at_least(const struct device_model *model, int chips);
struct podsim_shape slice_at_most(const struct device_model *model, int chips);

/* The smallest legal slice of at least `chips` that fits inside `within` in some rotation, and of
 * those the device's usual shape or else the most compact. With `any_cubes`, a slice of whole cubes
 * fits if `within` has enough of them. False if there is none. */
bool slice_round_up(const struct device_model *model, int chips, const struct podsim_shape *within,
                    bool any_cubes, struct podsim_shape *out);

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
