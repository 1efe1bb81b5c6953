#include "sim/network/internal/plan_symmetry.h"

#include "collective/algorithms.h"
#include "collective/team.h"

#include <glib.h>

/* Along a closed axis, a rooted `torus` has a plan in line with the root, one on each side, where
 * the root is also a neighbour, and one for the rest. */
enum { PLACES_ROUND_ROOT = 4, PLACE_OF_THE_REST = 2 };

static bool is_alike_along_ring(const struct collective_instance *instance)
{
    const struct podsim_group *group = &instance->layout->group;
    /* Between hosts, each channel has a ring of its own. */
    bool has_one_ring = instance->call->channels <= 1 || !group->switched || group->island_starts;
    return podsim_call_symmetry(instance->algorithm, instance->call) == PODSIM_SAME_ALONG_RING &&
           podsim_call_is_whole(instance->call) && has_one_ring;
}

static bool is_alike_off_root(const struct collective_instance *instance)
{
    return instance->algorithm == &podsim_torus && podsim_call_is_whole(instance->call) &&
           podsim_operation_has_root(instance->call->operation);
}

static bool repeats_off_root(const struct podsim_group *group, int axis)
{
    return group->wrap[axis] && group->shape.size[axis] > PLACES_ROUND_ROOT &&
           (!group->twisted || is_long_axis(&group->shape, axis));
}

/* How far a rank is ahead of the root, round each axis. */
static struct shift past_root(const struct plan_symmetry *symmetry, int rank)
{
    const struct podsim_shape *shape = &symmetry->group->shape;
    struct shift past = {0};
    podsim_shape_locate(shape, rank, past.along);
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        past.along[axis] -= symmetry->root_at[axis];
        past.along[axis] += past.along[axis] < 0 ? shape->size[axis] : 0;
    }
    return past;
}

static int rank_past_root(const struct plan_symmetry *symmetry, struct shift past)
{
    const struct podsim_shape *shape = &symmetry->group->shape;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        past.along[axis] =
            (past.along[axis] + symmetry->root_at[axis] + shape->size[axis]) % shape->size[axis];
    return podsim_shape_index(shape, past.along);
}

static int model_off_root(const struct plan_symmetry *symmetry, int rank)
{
    struct shift past = past_root(symmetry, rank);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (repeats_off_root(symmetry->group, axis) &&
            past.along[axis] < symmetry->group->shape.size[axis] - 1)
            past.along[axis] = MIN(past.along[axis], PLACE_OF_THE_REST);
    return rank_past_root(symmetry, past);
}

/* A peer in line with the root stays so. */
static int move_off_root(const struct plan_symmetry *symmetry, int peer, int from, int to)
{
    struct shift past = past_root(symmetry, peer);
    struct shift start = past_root(symmetry, from);
    struct shift end = past_root(symmetry, to);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (past.along[axis] != 0)
            past.along[axis] += end.along[axis] - start.along[axis];
    return rank_past_root(symmetry, past);
}

bool plan_symmetry_find(const struct collective_instance *instance, struct plan_symmetry *out,
                        struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(instance->layout->topology);
    *out = (struct plan_symmetry){spec, &instance->layout->group, is_alike_along_ring(instance),
                                  .fold = fold_none(spec), .models = 1};
    if (out->is_ring)
        return true;
    if (is_alike_off_root(instance)) {
        out->has_root = true;
        podsim_shape_locate(&out->group->shape, instance_root(instance), out->root_at);
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            out->models *= repeats_off_root(out->group, axis) ? PLACES_ROUND_ROOT
                                                              : out->group->shape.size[axis];
        return true;
    }
    struct network_view healthy = *instance->view;
    healthy.impairments.count = 0;
    healthy.island_pods.count = 0;
    bool found =
        fold_find(&healthy, instance->layout, instance->algorithm, instance->call, &out->fold, err);
    out->models = instance_ranks(instance) / fold_multiplicity(&out->fold, spec);
    return found;
}

int plan_symmetry_model(const struct plan_symmetry *symmetry, int rank)
{
    if (symmetry->is_ring)
        return 0;
    if (symmetry->models == podsim_group_ranks(symmetry->group))
        return rank;
    if (symmetry->has_root)
        return model_off_root(symmetry, rank);
    return shifted_chip(symmetry->spec, rank, fold_shift(&symmetry->fold, symmetry->spec, rank));
}

bool plan_symmetry_shares_peer(const struct plan_symmetry *symmetry, int model, int peer)
{
    if (!symmetry->has_root)
        return false;
    struct shift model_at = past_root(symmetry, model);
    struct shift peer_at = past_root(symmetry, peer);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (peer_at.along[axis] == 0 && model_at.along[axis] == PLACE_OF_THE_REST)
            return true;
    return false;
}

int plan_symmetry_move(const struct plan_symmetry *symmetry, int peer, int from, int to)
{
    if (from == to)
        return peer;
    if (symmetry->has_root)
        return move_off_root(symmetry, peer, from, to);
    if (!symmetry->is_ring)
        return shifted_chip(symmetry->spec, peer, shift_between(symmetry->spec, from, to));
    const struct podsim_group *group = symmetry->group;
    int ranks = podsim_group_ranks(group);
    int ahead = podsim_ring_position(group, peer) - podsim_ring_position(group, from);
    return podsim_ring_rank(group, (podsim_ring_position(group, to) + ahead + ranks) % ranks);
}
