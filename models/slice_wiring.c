/* How the chips of a slice are linked, and shared among hosts. */
#include "models/slices.h"

#include "support/memory.h"

#include <glib.h>

/* The ends of a shorter axis are neighbours already. */
enum { SHORTEST_RING = 3 };

static int divide_up(int amount, int each)
{
    return (amount + each - 1) / each;
}

static bool wraps(const struct device_model *model, enum wrap_rule rule,
                  const struct podsim_shape *shape, int axis)
{
    if (shape->size[axis] < SHORTEST_RING)
        return false;
    if (rule == WRAP_FULL_AXES)
        return shape->size[axis] >= model->pod.size[MIN(axis, model->pod.axes - 1)];
    return rule == WRAP_ALWAYS || (rule == WRAP_WHOLE_CUBES && is_whole_cubes(shape));
}

enum fabric slice_fabric(const struct device_model *model, const struct podsim_shape *shape)
{
    if (model->fabric == FABRIC_MESH || model->fabric == FABRIC_SWITCH)
        return model->fabric;
    if (model->fabric == FABRIC_OCS && is_whole_cubes(shape))
        return FABRIC_OCS;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (wraps(model, model->wrap, shape, axis))
            return FABRIC_TORUS;
    return model->wrap == WRAP_ALWAYS ? FABRIC_TORUS : FABRIC_MESH;
}

static enum wrap_rule wrap_rule_for(const struct device_model *model, const enum fabric *fabric)
{
    if (!fabric)
        return model->fabric == FABRIC_MESH ? WRAP_NEVER : model->wrap;
    if (*fabric == FABRIC_OCS)
        return WRAP_WHOLE_CUBES;
    return *fabric == FABRIC_TORUS ? WRAP_ALWAYS : WRAP_NEVER;
}

static struct podsim_topology_spec switched_wiring(const struct device_model *model, int chips)
{
    int on_host = MIN(podsim_shape_volume(&model->host), chips);
    return (struct podsim_topology_spec){
        .shape = {1, {on_host, 1, 1}},
        .islands = divide_up(chips, on_host),
        .chips = chips,
        .switched = true,
        .link = model->link,
        .network = model->dcn,
    };
}

struct podsim_topology_spec slice_wiring(const struct device_model *model,
                                         const struct podsim_shape *shape,
                                         const enum fabric *fabric)
{
    if ((fabric ? *fabric : model->fabric) == FABRIC_SWITCH)
        return switched_wiring(model, podsim_shape_volume(shape));

    struct podsim_topology_spec spec = {
        .shape = *shape, .link = model->link, .network = model->dcn};
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        spec.wrap[axis] = wraps(model, wrap_rule_for(model, fabric), shape, axis);
    return spec;
}

static bool tiles(const struct podsim_shape *block, const struct podsim_shape *grid)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (grid->size[axis] % block->size[axis] != 0)
            return false;
    return true;
}

/* Keeping more of a host's chips together comes first, and tiling the grid second. */
static int score(const struct podsim_shape *block, const struct podsim_shape *grid)
{
    return 2 * podsim_shape_volume(block) + tiles(block, grid);
}

struct podsim_shape slice_host_block(const struct device_model *model,
                                     const struct podsim_shape *shape)
{
    static const int rotations[][PODSIM_AXES] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                                 {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    struct podsim_shape best = {shape->axes, {1, 1, 1}};
    for (size_t i = 0; i < LENGTH(rotations); i++) {
        struct podsim_shape block = *shape;
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            block.size[axis] = MIN(model->host.size[rotations[i][axis]], shape->size[axis]);
        if (score(&block, shape) > score(&best, shape))
            best = block;
    }
    return best;
}
