/* The built-in placements. A slice is one box of chips, or else is assembled from whole cubes. */
#include "select/bits.h"
#include "select/box.h"
#include "select/box_search.h"
#include "select/cube_search.h"

#include <stddef.h>

static bool place(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                  bool twisted, int *chips, bool is_best_fit)
{
    if (twisted && !podsim_may_twist(vacancies->pod, shape))
        return false;
    return podsim_is_assembled(vacancies->pod, shape)
               ? podsim_find_cubes(vacancies, shape, twisted, chips)
               : podsim_find_box(vacancies, shape, is_best_fit, chips);
}

bool podsim_slice_has_room(const struct podsim_vacancies *vacancies,
                           const struct podsim_shape *shape, bool twisted)
{
    return place(vacancies, shape, twisted, NULL, false);
}

bool podsim_slice_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int corner, int rotation, int *chips)
{
    const struct podsim_pod *pod = vacancies->pod;
    if (corner < 0 || corner >= pod->topology->spec.chips || !bits_has(vacancies->bits, corner) ||
        rotation < 0 || rotation >= PODSIM_ROTATIONS || (twisted && !podsim_may_twist(pod, shape)))
        return false;
    return podsim_is_assembled(pod, shape)
               ? podsim_cubes_at(vacancies, shape, twisted, corner, rotation, chips)
               : podsim_box_at(vacancies, shape, corner, rotation, chips);
}

static bool first_fit(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                      bool twisted, int *chips)
{
    return place(vacancies, shape, twisted, chips, false);
}

static bool best_fit(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int *chips)
{
    return place(vacancies, shape, twisted, chips, true);
}

static const struct podsim_placement placements[] = {
    {"first_fit", "the free box with the lowest chip id", first_fit, false, NULL},
    {"best_fit", "the free box that breaks up the least free space", best_fit, true, NULL},
};

const struct podsim_placement *podsim_placement_at(size_t index)
{
    return index < sizeof placements / sizeof *placements ? &placements[index] : NULL;
}
