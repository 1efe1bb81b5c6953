/* A placement: small slices fill a pod from its last chip, and large ones from its first, so that
 * the small ones do not break up the room that the large ones need. */
#include "podsim/plugin.h"

enum { SMALL_SHARE = 8 };

static bool place(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                  bool twisted, int *chips)
{
    int total = podsim_roster_chips(vacancies->pod->roster);
    if (podsim_shape_volume(shape) > total / SMALL_SHARE)
        return podsim_placement_at(0)->place(vacancies, shape, twisted, chips);
    for (int corner = total - 1; corner >= 0; corner--) {
        if (!podsim_is_vacant(vacancies, corner))
            continue;
        for (int rotation = 0; rotation < PODSIM_ROTATIONS; rotation++)
            if (podsim_slice_at(vacancies, shape, twisted, corner, rotation, chips))
                return true;
    }
    return false;
}

static const struct podsim_placement two_ends = {
    .name = "two_ends",
    .summary = "small slices from the last chip, and large ones from the first",
    .place = place,
};

const struct podsim_plugin podsim_plugin = {
    .version = PODSIM_PLUGIN_VERSION, .placements = &two_ends, .placement_count = 1};
