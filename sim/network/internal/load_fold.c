#include "sim/network/internal/load_fold.h"

#include "collective/algorithms.h"
#include "collective/team.h"
#include "sim/network/internal/fault_period.h"

#include <glib.h>
#include <stdlib.h>

static bool leaves_islands(const struct collective_instance *instance)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    return team.islands > 1 || instance->view->spec.switched || instance->view->chips.count > 0 ||
           !podsim_team_spacing(&instance->layout->group, instance->call,
                                (struct podsim_part[TEAM_AXES]){0});
}

/* Faults within islands do not touch teams that have one rank in each. */
static bool feels_faults(const struct collective_instance *instance)
{
    const struct network_view *view = instance->view;
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    bool feels = team.island_starts || podsim_shape_volume(&team.shape) > 1;
    for (size_t i = 0; i < view->impairments.count; i++)
        feels |= podsim_link_port((int)view->impairments.items[i].link) == PODSIM_PORT_NETWORK;
    return feels;
}

/* Lets the first healthy island stand for the others, among which no message passes. */
static void fold_healthy_islands(const struct network_view *view,
                                 const struct podsim_topology_spec *spec, int *stand_ins)
{
    int volume = podsim_shape_volume(&spec->shape);
    int first_healthy = -1;
    size_t next = 0;
    for (int first = 0; first < spec->chips; first += volume) {
        size_t before = next;
        while (next < view->impairments.count &&
               podsim_link_chip((int)view->impairments.items[next].link) < first + volume)
            next++;
        if (next == before && first_healthy < 0)
            first_healthy = first;
        for (int i = 0; next == before && i < volume; i++)
            stand_ins[first + i] = stand_ins[first_healthy + i];
    }
}

static const struct podsim_topology_spec *spec_of(const struct load_fold *fold)
{
    return podsim_topology_spec(fold->real->layout->topology);
}

struct resources unfolded_resources(const struct collective_instance *instance)
{
    int chips = podsim_topology_spec(instance->layout->topology)->chips;
    int *stand_ins = allocate(chips, sizeof *stand_ins);
    for (int chip = 0; chip < chips; chip++)
        stand_ins[chip] = chip;
    return resources_open(chips, stand_ins, 1);
}

static int *stand_ins_of(const struct load_fold *fold)
{
    const struct podsim_topology_spec *spec = spec_of(fold);
    int *stand_ins = fold_stand_ins(&fold->fold, spec);
    if (spec->islands > 1 && !fold->leaves_islands)
        fold_healthy_islands(fold->streams->instance.view, spec, stand_ins);
    return stand_ins;
}

struct resources load_fold_resources(const struct load_fold *fold)
{
    const struct podsim_topology_spec *spec = spec_of(fold);
    return resources_open(spec->chips, stand_ins_of(fold), fold_multiplicity(&fold->fold, spec));
}

static void count_ranks(struct load_fold *fold)
{
    g_autofree int *stand_ins = stand_ins_of(fold);
    fold->ranks = 0;
    for (int rank = 0; rank < instance_ranks(fold->real); rank++)
        fold->ranks += fold->real->layout->chips || stand_ins[rank] == rank;
    for (int i = 0; fold->has_several_layouts && i < fold->count; i++)
        fold->ranks = MAX(fold->ranks, instance_ranks(&fold->streams[i].instance));
}

static bool find_common(const struct load_fold *fold, bool with_faults, struct fold *out,
                        struct podsim_error *err)
{
    struct network_view view = *fold->real->view;
    view.impairments.count = with_faults ? view.impairments.count : 0;
    *out = fold->has_several_layouts ? fold_none(spec_of(fold)) : (struct fold){{1, {1, 1, 1}}};
    for (int i = 0; !fold->has_several_layouts && i < fold->count; i++) {
        const struct collective_instance *instance = &fold->streams[i].instance;
        struct fold own;
        if (!fold_find(&view, fold->real->layout, instance->algorithm, instance->call, &own, err))
            return false;
        *out = fold_common(*out, own);
    }
    return true;
}

bool load_fold_open(struct load_fold *out, const struct load_stream *streams, int count,
                    struct podsim_error *err)
{
    *out = (struct load_fold){.count = count, .real = &streams->instance};
    for (int i = 0; i < count; i++) {
        out->streams[i] = streams[i];
        out->feels_faults |= feels_faults(&streams[i].instance);
        out->leaves_islands |= leaves_islands(&streams[i].instance);
        out->has_several_layouts |= streams[i].instance.layout != out->real->layout;
    }
    if (!find_common(out, out->feels_faults, &out->exact, err))
        return false;
    out->fold = out->exact;
    count_ranks(out);
    return true;
}

void load_fold_release(struct load_fold *fold)
{
    network_layout_release(&fold->layout);
    network_view_release(&fold->view);
}

static bool has_one_axis(const struct podsim_shape *shape)
{
    return podsim_shape_volume(shape) == MAX(shape->size[0], MAX(shape->size[1], shape->size[2]));
}

/* Copies of a failed link would cut a lone ring to pieces. A message that turns, or whose peer
 * changes in every round, would meet the copies of a fault. */
static bool may_repeat_faults(const struct load_fold *fold)
{
    const struct network_view *view = fold->real->view;
    bool may = fold->feels_faults && view->impairments.count > 0 && view->chips.count == 0 &&
               !fold->has_several_layouts &&
               (view->spec.switched || !has_one_axis(&view->spec.shape) ||
                !network_view_has_failed_link(view));
    for (const struct load_stream *it = fold->streams; it < fold->streams + fold->count; it++)
        may &= it->survey->turning_share < 0.1 && it->survey->stages > 1 &&
               it->instance.algorithm != &podsim_pairwise;
    return may;
}

bool load_fold_repeat_faults(struct load_fold *fold, double scale, struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = spec_of(fold);
    if (!may_repeat_faults(fold))
        return true;
    if (fold->healthy.period.islands == 0 && !find_common(fold, false, &fold->healthy, err))
        return false;
    if (!fold->leaves_islands)
        fold->healthy.period.islands = spec->islands; /* the healthy ones are folded anyway */
    struct fold found =
        fault_period_find(fold->real->view, spec, fold->exact, fold->healthy, scale);
    if (fold_multiplicity(&found, spec) <= fold_multiplicity(&fold->fold, spec))
        return true;
    load_fold_release(fold);
    fold->fold = found;
    fold->view = fault_period_view(fold->real->view, spec, found);
    for (int i = 0; i < fold->count; i++) {
        fold->streams[i].instance.view = &fold->view;
        fold->streams[i].instance.layout = &fold->layout;
    }
    count_ranks(fold);
    return network_view_layout(&fold->view, &fold->layout, err);
}

void load_fold_name(const struct load_fold *fold, struct resource *resource)
{
    if (!fold->layout.topology)
        return;
    int chip = resource_chip(resource->number);
    int real = fault_period_real_chip(fold->real->view, spec_of(fold), fold->fold, chip);
    resource->number += CHIP_RESOURCES * (real - chip);
}
