#include "sim/network/internal/model_size.h"

#include <glib.h>
#include <math.h>

enum { SHORTEST_AXIS = 8, SHORTEST_RING = 3, FEWEST_ISLANDS = 64 }; /* that are made no fewer */

/* The chips times the hops from corner to corner, as for 19x19x19. */
static const double largest_grid = 3.8e5;

typedef int shortening(int size, double divisor);

double hops_across(const struct podsim_shape *shape, unsigned axes)
{
    int hops = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        hops += axes == 0 || axes & (1U << axis) ? shape->size[axis] - 1 : 0;
    return hops;
}

static int nearest(int size, double divisor)
{
    return MAX((int)round(size / divisor), MIN(size, SHORTEST_AXIS));
}

static int with_like_low_bits(int size, double divisor)
{
    double wanted = fmax(size / divisor, MIN(size, SHORTEST_RING + 1));
    int step = 1 << (int)fmax(1, log2(wanted / 3));
    return size - step * (int)round((size - wanted) / step);
}

static int with_like_halves(int size, double divisor)
{
    int shorter = with_like_low_bits(size, divisor);
    int step = MIN(size & -size, 1 << (g_bit_storage(shorter) - 1));
    return shorter / step * step;
}

/* How the last halves fall among the hosts decides how far a delay in one grows. Halving the count
 * keeps that, if the first halves stay even too. */
static int halved_islands(int islands, double divisor)
{
    int power = 1 << (int)ceil(log2(divisor));
    return islands % (power * FEWEST_ISLANDS / 2) == 0 ? islands / power
                                                       : with_like_low_bits(islands, divisor);
}

static struct podsim_shape divided(const struct podsim_topology_spec *spec, double divisor,
                                   shortening *shorten)
{
    struct podsim_shape shape = spec->shape;
    int shortest = MIN(shape.size[0], MIN(shape.size[1], shape.size[2]));
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = spec->twisted ? shortest : shape.size[axis];
        shape.size[axis] = shape.size[axis] / size * shorten(size, divisor);
    }
    return shape;
}

struct model_size model_size_of_grid(const struct podsim_topology_spec *spec, unsigned axes)
{
    struct podsim_shape shape = spec->shape;
    for (int step = 1; podsim_shape_volume(&shape) * hops_across(&shape, axes) > largest_grid;
         step++)
        shape = divided(spec, pow(1.02, step), nearest);
    return (struct model_size){shape, spec->islands};
}

bool is_paced_by_hubs(const struct podsim_topology_spec *spec)
{
    return spec->switched || spec->islands >= FEWEST_ISLANDS;
}

struct model_size model_size_within(const struct podsim_topology_spec *spec,
                                    const struct survey *survey, model_work *work,
                                    const void *context, double most, bool is_halved)
{
    shortening *shorten = is_halved ? with_like_halves : with_like_low_bits;
    double most_islands = fmax(1, spec->islands / (double)FEWEST_ISLANDS);
    struct model_size size = {spec->shape, spec->islands};
    for (int step = 1; pow(1.05, step) < spec->chips; step++) {
        double of_islands = fmin(pow(1.05, step), most_islands);
        double of_axes = pow(pow(1.05, step) / of_islands, 1.0 / spec->shape.axes);
        size = (struct model_size){
            divided(spec, of_axes, shorten),
            (is_halved ? halved_islands : with_like_low_bits)(spec->islands, of_islands)};
        double hops = survey->mean_paths * survey->mean_hops;
        if (!spec->switched && hops > 2)
            hops = fmax(2, hops * hops_across(&size.shape, 0) / hops_across(&spec->shape, 0));
        if (work(context, size.islands * podsim_shape_volume(&size.shape), hops) <= most)
            break;
    }
    return size;
}
