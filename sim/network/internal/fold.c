#include "sim/network/internal/fold.h"

#include "collective/algorithms.h"
#include "collective/team.h"
#include "sim/network/internal/round_groups.h"
#include "support/table.h"

#include <glib.h>

struct finder {
    const struct network_view *view;
    const struct podsim_layout *layout;
    const struct podsim_topology_spec *spec;
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    struct podsim_plan plan;
    struct podsim_error *err;
    bool failed;
    uint64_t first_signature; /* of rank 0, once it is known */
};

struct fold fold_none(const struct podsim_topology_spec *spec)
{
    const int *size = spec->shape.size;
    return (struct fold){{spec->islands, {size[0], size[1], size[2]}}};
}

struct fold fold_common(struct fold a, struct fold b)
{
    for (int axis = 0; axis <= ISLANDS; axis++) {
        int *period = shift_component(&a.period, axis);
        int step = *period;
        while (*period % *shift_component(&b.period, axis) != 0)
            *period += step;
    }
    return a;
}

int fold_multiplicity(const struct fold *fold, const struct podsim_topology_spec *spec)
{
    const int *period = fold->period.along;
    return spec->islands / fold->period.islands *
           (podsim_shape_volume(&spec->shape) / (period[0] * period[1] * period[2]));
}

struct shift fold_shift(const struct fold *fold, const struct podsim_topology_spec *spec, int chip)
{
    struct shift shift = shift_to(spec, chip);
    shift.islands = shift.islands % fold->period.islands - shift.islands;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        shift.along[axis] = shift.along[axis] % fold->period.along[axis] - shift.along[axis];
    return shift;
}

int *fold_stand_ins(const struct fold *fold, const struct podsim_topology_spec *spec)
{
    bool folds = fold_multiplicity(fold, spec) > 1;
    int *stand_ins = allocate(spec->chips, sizeof *stand_ins);
    for (int chip = 0; chip < spec->chips; chip++)
        stand_ins[chip] = folds ? shifted_chip(spec, chip, fold_shift(fold, spec, chip)) : chip;
    return stand_ins;
}

uint64_t plan_signature(const struct podsim_plan *plan)
{
    g_autofree uint64_t *hashes = allocate(plan->count, sizeof *hashes);
    uint64_t signature = 0;
    for (int i = 0; i < plan->count; i++) {
        const struct podsim_step *step = &plan->steps[i];
        for (int j = 0; j < 2; j++)
            hashes[i] += step->after[j] == PODSIM_AT_ONCE ? 0 : hashes[step->after[j]];
        if (step->action == PODSIM_JOIN)
            continue;
        uint64_t peer = podsim_step_has_peer(step) ? step->peer : 0;
        hashes[i] = hash_mix(hashes[i] + (peer << 32 | step->action));
        hashes[i] = hash_mix(hashes[i] + ((uint64_t)step->tag.lane << 32) + step->tag.round);
        hashes[i] = hash_mix(hashes[i] + podsim_range_elements(&step->from));
        hashes[i] = hash_mix(hashes[i] + podsim_range_elements(&step->to));
        signature += hashes[i];
    }
    return signature;
}

/* Of what a rank does, as seen from itself. */
static uint64_t signature_of(struct finder *finder, int rank)
{
    struct podsim_plan *plan = &finder->plan;
    const struct collective_instance instance = {finder->view, finder->layout, finder->algorithm,
                                                 .call = finder->call};
    struct round_groups groups = round_groups_for_a_look(&instance);
    finder->failed =
        finder->failed || !round_groups_plan(&groups, &instance, rank, plan, finder->err);
    round_groups_release(&groups);
    if (finder->failed)
        return 0;
    struct shift to_origin = shift_reversed(shift_to(finder->spec, rank));
    g_autofree int *seen_as = allocate(finder->spec->chips, sizeof *seen_as); /* plus 1 */
    for (struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (!podsim_step_has_peer(step))
            continue;
        if (seen_as[step->peer] == 0)
            seen_as[step->peer] = 1 + shifted_chip(finder->spec, step->peer, to_origin);
        step->peer = seen_as[step->peer] - 1;
    }
    return plan_signature(plan);
}

/* Compares a rank with its images one period ahead and one behind. Sending to every other rank, as
 * `direct` does, looks the same from each, and makes for long plans. */
static bool plans_repeat(struct finder *finder, struct shift period)
{
    if (finder->algorithm == &podsim_direct && finder->call->operation != PODSIM_PERMUTE)
        return true;
    if (!finder->first_signature)
        finder->first_signature = signature_of(finder, 0);
    uint64_t own = finder->first_signature;
    return own == signature_of(finder, shifted_chip(finder->spec, 0, period)) &&
           own == signature_of(finder, shifted_chip(finder->spec, 0, shift_reversed(period)));
}

bool impairment_recurs(const struct network_view *view, const struct podsim_topology_spec *spec,
                       const struct impairment *fault, struct shift shift)
{
    const struct impairment *image =
        network_view_impairment(view, shifted_link(spec, (int)fault->link, shift));
    return image && image->share == fault->share &&
           image->traffic_bytes_per_s == fault->traffic_bytes_per_s;
}

static bool impairments_repeat(const struct finder *finder, struct shift period)
{
    const struct network_view *view = finder->view;
    for (size_t i = 0; i < view->impairments.count; i++)
        if (!impairment_recurs(view, finder->spec, &view->impairments.items[i], period))
            return false;
    return true;
}

static bool may_fold(const struct finder *finder, int axis, bool teams_span_it)
{
    const struct podsim_topology_spec *spec = finder->spec;
    if (axis == ISLANDS && finder->view->island_pods.count > 0)
        return false;
    bool is_closed = axis == ISLANDS || spec->switched || spec->wrap[axis];
    /* Detours are found in an order that only a single torus repeats. */
    if (network_view_has_failed_link(finder->view) &&
        (spec->islands > 1 || spec->switched || !is_closed))
        return false;
    if (!teams_span_it)
        return true; /* teams side by side do the same, whatever that is */
    enum podsim_symmetry symmetry = podsim_call_symmetry(finder->algorithm, finder->call);
    bool ring_follows_axis =
        axis == ISLANDS || podsim_shape_volume(&spec->shape) == spec->shape.size[axis];
    return is_closed && (symmetry == PODSIM_SAME_ALONG_AXES ||
                         (symmetry == PODSIM_SAME_ALONG_RING && ring_follows_axis));
}

static int shortest_period(struct finder *finder, int axis, int length)
{
    struct podsim_part spacing[TEAM_AXES];
    if (!podsim_team_spacing(&finder->layout->group, finder->call, spacing))
        return length;
    int reach = spacing[axis].stride * spacing[axis].size;
    bool teams_span_it = reach == length;
    int step = teams_span_it ? 1 : reach;
    for (int period = step; period <= length / 2 && may_fold(finder, axis, teams_span_it);
         period += step) {
        if (length % period != 0 || !impairments_repeat(finder, shift_along(axis, period)))
            continue;
        struct shift within_team = shift_along(axis, period * spacing[axis].stride % length);
        return !teams_span_it || plans_repeat(finder, within_team) ? period : length;
    }
    return length;
}

/* Whether moving along the axis moves along no other. */
static bool is_plain(const struct network_view *view, int axis)
{
    return !view->spec.twisted || (view->impairments.count == 0 &&
                                   (axis == ISLANDS || is_long_axis(&view->spec.shape, axis)));
}

/* Twists tie the axes together, so the short ones fold only if one rank stands for all. */
static bool twisted_folds(struct finder *finder)
{
    if (finder->view->impairments.count > 0 || !podsim_call_is_whole(finder->call) ||
        finder->spec->islands > 1)
        return false;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (shortest_period(finder, axis, finder->spec->shape.size[axis]) > 1)
            return false;
    return true;
}

static bool fills_its_topology(const struct network_view *view,
                               const struct podsim_topology_spec *spec)
{
    return view->chips.count == 0 &&
           spec->chips == spec->islands * podsim_shape_volume(&spec->shape);
}

bool fold_find(const struct network_view *view, const struct podsim_layout *layout,
               const struct podsim_algorithm *algorithm, const struct podsim_call *call,
               struct fold *out, struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(layout->topology);
    *out = fold_none(spec);
    if (!fills_its_topology(view, spec))
        return true;
    struct finder finder = {view, layout, spec, algorithm, call, .err = err};
    if (spec->twisted && twisted_folds(&finder))
        *out = (struct fold){{1, {1, 1, 1}}};
    else
        for (int axis = 0; axis <= ISLANDS; axis++) {
            int *period = shift_component(&out->period, axis);
            *period = is_plain(view, axis) ? shortest_period(&finder, axis, *period) : *period;
        }
    podsim_plan_release(&finder.plan);
    return !finder.failed;
}

struct network_view unrolled_view(const struct network_view *view, int ranks)
{
    return (struct network_view){
        .spec = {.shape = podsim_group_flat(ranks).shape, .wrap = {true}, .link = view->spec.link},
        .memory_bytes_per_s = view->memory_bytes_per_s,
        .launch_overhead_s = view->launch_overhead_s,
    };
}

bool is_perfect_ring(const struct collective_instance *instance)
{
    const struct podsim_layout *layout = instance->layout;
    const struct podsim_topology_spec *spec = podsim_topology_spec(layout->topology);
    int ranks = instance_ranks(instance);
    if (podsim_call_symmetry(instance->algorithm, instance->call) != PODSIM_SAME_ALONG_RING ||
        instance->view->impairments.count > 0 || !podsim_call_is_whole(instance->call) ||
        spec->islands > 1 || spec->switched || ranks < 3)
        return false;
    int previous = podsim_layout_chip(layout, podsim_ring_rank(&layout->group, ranks - 1));
    for (int position = 0; position < ranks; position++) {
        int chip = podsim_layout_chip(layout, podsim_ring_rank(&layout->group, position));
        if (podsim_topology_distance(layout->topology, previous, chip) != 1)
            return false;
        previous = chip;
    }
    return true;
}
