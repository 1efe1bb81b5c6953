/* Folding symmetry. When ranks so far apart along an axis do the same thing over like links, the
 * ranks within one such period stand for all, and their links carry everyone's flows. */
#ifndef SIM_NETWORK_INTERNAL_FOLD_H
#define SIM_NETWORK_INTERNAL_FOLD_H

#include "sim/network/internal/instance.h"

/* The islands are one more axis. */
enum { ISLANDS = PODSIM_AXES };

static inline int *shift_component(struct shift *shift, int axis)
{
    return axis == ISLANDS ? &shift->islands : &shift->along[axis];
}

static inline struct shift shift_along(int axis, int distance)
{
    struct shift shift = {0};
    *shift_component(&shift, axis) = distance;
    return shift;
}

/* Whether the link so far away has the same fault. */
bool impairment_recurs(const struct network_view *view, const struct podsim_topology_spec *spec,
                       const struct impairment *fault, struct shift shift);

/* Chip c stands for itself and for c moved by any multiples of the periods. */
struct fold {
    struct shift period;
};

/* Periods as long as the axes: every chip stands for itself alone. */
struct fold fold_none(const struct podsim_topology_spec *spec);

/* The shortest periods that the view, the algorithm's promise and a check of a few plans allow. */
bool fold_find(const struct network_view *view, const struct podsim_layout *layout,
               const struct podsim_algorithm *algorithm, const struct podsim_call *call,
               struct fold *out, struct podsim_error *err);

/* A hash of all that affects a plan's time. The order of steps and joins does not count. */
uint64_t plan_signature(const struct podsim_plan *plan);

/* The fold that suits both. */
struct fold fold_common(struct fold a, struct fold b);

/* How many chips each one stands for. */
int fold_multiplicity(const struct fold *fold, const struct podsim_topology_spec *spec);

/* The translation that takes a chip to the one that stands for it. */
struct shift fold_shift(const struct fold *fold, const struct podsim_topology_spec *spec, int chip);

/* By chip: the one that stands for it. The caller frees them. */
int *fold_stand_ins(const struct fold *fold, const struct podsim_topology_spec *spec);

/* Whether all ranks do the same along a ring that is one healthy hop at each step. That is the same
 * as on a one-axis torus, which folds to a single rank. */
bool is_perfect_ring(const struct collective_instance *instance);
struct network_view unrolled_view(const struct network_view *view, int ranks);

#endif
