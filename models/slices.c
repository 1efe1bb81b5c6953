/* Which shapes a device offers. */
#include "models/slices.h"

#include "models/slice_rules.h"
#include "support/memory.h"

#include <stdlib.h>

/* No shape at all, with a volume of 0. */
static const struct podsim_shape none = {0};

static struct podsim_shape ascending(const struct podsim_shape *shape)
{
    struct podsim_shape sorted = {PODSIM_AXES, {shape->size[0], shape->size[1], shape->size[2]}};
    qsort(sorted.size, PODSIM_AXES, sizeof *sorted.size, compare_ints);
    return sorted;
}

/* In some rotation. */
static bool fits(const struct podsim_shape *shape, const struct podsim_shape *within)
{
    struct podsim_shape inner = ascending(shape);
    struct podsim_shape outer = ascending(within);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (inner.size[axis] > outer.size[axis])
            return false;
    return true;
}

bool is_rotation(const struct podsim_shape *a, const struct podsim_shape *b)
{
    return fits(a, b) && fits(b, a);
}

bool is_whole_cubes(const struct podsim_shape *shape)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (shape->size[axis] % CUBE_EDGE != 0)
            return false;
    return true;
}

/* The whole cubes inside a shape, along each axis. */
static struct podsim_shape cubes_in(const struct podsim_shape *shape)
{
    struct podsim_shape cubes = {PODSIM_AXES, {0}};
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        cubes.size[axis] = shape->size[axis] / CUBE_EDGE;
    return cubes;
}

static int count_cubes(const struct podsim_shape *shape)
{
    struct podsim_shape cubes = cubes_in(shape);
    return podsim_shape_volume(&cubes);
}

/* The most cubes that a slice may have. */
static int cube_limit(const struct device_model *model)
{
    const struct slice_shapes *shapes = &model->slices->shapes;
    if (shapes->any)
        return PODSIM_MAX_CHIPS / CUBE_CHIPS;
    return shapes->whole_cubes ? count_cubes(&model->pod) : 0;
}

bool slice_is_offered(const struct device_model *model, const struct podsim_shape *shape)
{
    const struct slice_shapes *shapes = &model->slices->shapes;
    for (int i = 0; i < shapes->count; i++)
        if (is_rotation(shape, &shapes->listed[i]))
            return true;
    return shapes->any || is_rotation(shape, &model->pod) ||
           (is_whole_cubes(shape) && count_cubes(shape) <= cube_limit(model));
}

static int edge_sum(const struct podsim_shape *shape)
{
    return shape->size[0] + shape->size[1] + shape->size[2];
}

/* Smaller, or as large and more compact. */
static bool is_better_box(const struct podsim_shape *box, const struct podsim_shape *best)
{
    int excess = podsim_shape_volume(box) - podsim_shape_volume(best);
    return best->axes == 0 || excess < 0 || (excess == 0 && edge_sum(box) < edge_sum(best));
}

/* The best ascending box of at least `volume` that fits inside `within`, or none. */
static struct podsim_shape smallest_box(int volume, const struct podsim_shape *within)
{
    struct podsim_shape most = ascending(within);
    struct podsim_shape best = none;
    for (int a = 1; a <= most.size[0] && (a - 1) * (a - 1) * (a - 1) < volume; a++) {
        for (int b = a; b <= most.size[1] && a * (b - 1) * (b - 1) < volume; b++) {
            int c = (volume + a * b - 1) / (a * b);
            struct podsim_shape box = {PODSIM_AXES, {a, b, c > b ? c : b}};
            if (box.size[2] <= most.size[2] && is_better_box(&box, &best))
                best = box;
        }
    }
    return best;
}

/* With no more axes than `within` has. */
static struct podsim_shape smallest_of_any_shape(int chips, const struct podsim_shape *within)
{
    struct podsim_shape box = smallest_box(chips, within);
    while (box.axes > within->axes)
        box = (struct podsim_shape){box.axes - 1, {box.size[1], box.size[2], 1}};
    return box;
}

static struct podsim_shape smallest_of_cubes(const struct device_model *model, int chips,
                                             const struct podsim_shape *within, bool any_cubes)
{
    int needed = (chips + CUBE_CHIPS - 1) / CUBE_CHIPS;
    struct podsim_shape room = cubes_in(within);
    if (any_cubes && needed <= count_cubes(within))
        room = (struct podsim_shape){PODSIM_AXES, {needed, needed, needed}};

    struct podsim_shape box = smallest_box(needed, &room);
    if (podsim_shape_volume(&box) > cube_limit(model))
        return none;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        box.size[axis] *= CUBE_EDGE;
    return box;
}

/* A search for the smallest slice of at least `chips`. Of equal ones, the first offered wins. */
struct search {
    int chips;
    struct podsim_shape best;
};

static void consider(struct search *search, struct podsim_shape shape)
{
    int volume = podsim_shape_volume(&shape);
    if (volume >= search->chips &&
        (search->best.axes == 0 || volume < podsim_shape_volume(&search->best)))
        search->best = shape;
}

static bool has_room(const struct podsim_shape *shape, const struct podsim_shape *within,
                     bool any_cubes)
{
    return fits(shape, within) ||
           (any_cubes && is_whole_cubes(shape) && count_cubes(shape) <= count_cubes(within));
}

bool slice_round_up(const struct device_model *model, int chips, const struct podsim_shape *within,
                    bool any_cubes, struct podsim_shape *out)
{
    if (chips > PODSIM_MAX_CHIPS)
        return false;
    const struct slice_shapes *shapes = &model->slices->shapes;
    struct search search = {chips > 1 ? chips : 1, none};

    for (int i = 0; i < shapes->count; i++)
        if (has_room(&shapes->listed[i], within, any_cubes))
            consider(&search, shapes->listed[i]);
    if (shapes->any)
        consider(&search, smallest_of_any_shape(search.chips, within));
    consider(&search, smallest_of_cubes(model, search.chips, within, any_cubes));
    if (has_room(&model->pod, within, any_cubes))
        consider(&search, model->pod);

    if (search.best.axes > 0)
        *out = search.best;
    return search.best.axes > 0;
}

struct podsim_shape slice_at_least(const struct device_model *model, int chips)
{
    const struct podsim_shape unbounded = {PODSIM_AXES,
                                           {PODSIM_MAX_CHIPS, PODSIM_MAX_CHIPS, PODSIM_MAX_CHIPS}};
    struct podsim_shape shape = none;
    slice_round_up(model, chips, &unbounded, false, &shape);
    return shape;
}

/* Halves the range of sizes, since rounding up never falls as the size rises. */
struct podsim_shape slice_at_most(const struct device_model *model, int chips)
{
    struct podsim_shape largest = none;
    for (int low = 1, high = chips; low <= high;) {
        int middle = low + (high - low) / 2;
        struct podsim_shape shape = slice_at_least(model, middle);
        if (shape.axes > 0 && podsim_shape_volume(&shape) <= chips) {
            largest = shape;
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return largest;
}
