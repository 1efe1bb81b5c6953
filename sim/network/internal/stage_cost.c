#include "sim/network/internal/stage_cost.h"

#include "collective/team.h"
#include "sim/graph/stage_graph.h"
#include "sim/network/internal/cost_cache.h"

#include <glib.h>
#include <stdlib.h>

/* Stages that meet are quick to time chip by chip up to here. Those that cross are always timed so,
 * since folding would hide the links that they have in common. */
enum { MOST_UNFOLDED_CHIPS = 256 };

static unsigned axes_of(unsigned named)
{
    return named ? named : ~0U;
}

/* As `data` does where it shares an axis of a grid with `pipeline`. */
static bool passes_other_stages(const struct step_timing *timing,
                                const struct collective *collective)
{
    const struct graph *graph = &timing->scheduled->schedule.graph;
    unsigned common = axes_of(collective->axes) & axes_of(graph->stages.axes);
    int on_grid = 1;
    for (int axis = 0; axis < PODSIM_AXES && !timing->view.spec.switched; axis++)
        on_grid *= common & 1U << axis ? timing->view.spec.shape.size[axis] : 1;
    return collective->part.stride > graph->stages.part.stride && collective->part.stride < on_grid;
}

/* Stages that end within a row of a grid have routes through each other, and those that end within
 * a host are unlike each other. */
static bool has_ragged_stages(const struct step_timing *timing)
{
    const struct podsim_topology_spec *spec = &timing->view.spec;
    const struct podsim_group whole = {spec->shape, .islands = MAX(spec->islands, 1)};
    const struct podsim_call stages = call_across_stages(&timing->scheduled->schedule.graph);
    struct podsim_part spacing[TEAM_AXES];
    return !podsim_team_spacing(&whole, &stages, spacing);
}

/* Routes leave a stage to go round a failed link, and those of a twisted torus do anyway. */
static bool faults_reach_other_stages(const struct network_view *view)
{
    bool reach = false;
    for (size_t i = 0; i < view->impairments.count; i++)
        reach |= view->spec.twisted || view->impairments.items[i].share == 0;
    return reach;
}

void choose_stage_folding(struct step_timing *timing)
{
    const struct network_view *view = &timing->view;
    bool stages_cross = has_ragged_stages(timing);
    for (int i = 0; i < timing->count; i++)
        stages_cross |= passes_other_stages(timing, timing->phases[i].phase->streams->collective);
    bool stages_meet = view->island_pods.count > 0 || faults_reach_other_stages(view);
    timing->folds_stages = !timing->timer->exact && view->chips.count == 0 && !stages_cross &&
                           (!stages_meet || view->spec.chips > MOST_UNFOLDED_CHIPS);
    timing->has_lone_stages = timing->folds_stages && !stages_meet && view->impairments.count == 0;
}

static void keep_own_faults(const struct rank_groups *groups, struct network_view *view)
{
    g_autofree bool *is_own = allocate(view->spec.chips, sizeof *is_own);
    for (size_t i = 0; i < rank_groups_ranks(groups); i++)
        is_own[groups->ranks[i]] = true;
    size_t kept = 0;
    for (size_t i = 0; i < view->impairments.count; i++)
        if (is_own[podsim_link_chip((int)view->impairments.items[i].link)])
            view->impairments.items[kept++] = view->impairments.items[i];
    view->impairments.count = kept;
}

/* By pod, of the job's chips there. Returns the largest. */
static double find_own_shares(const struct rank_groups *groups, const struct network_view *view,
                              double shares[MAX_PODS])
{
    int island_chips = podsim_shape_volume(&view->spec.shape);
    int chips[MAX_PODS] = {0};
    for (size_t i = 0; i < view->island_pods.count; i++)
        chips[view->island_pods.items[i]] += island_chips;
    for (size_t i = 0; i < rank_groups_ranks(groups); i++)
        shares[view->island_pods.items[groups->ranks[i] / island_chips]]++;
    double most = 0;
    for (int pod = 0; pod < MAX_PODS; pod++) {
        shares[pod] /= MAX(chips[pod], 1);
        most = fmax(most, shares[pod]);
    }
    return most;
}

static bool is_faulty(const struct network_view *view, int resource)
{
    int channel = resource_channel(resource);
    return channel >= 0 && network_view_impairment(view, podsim_channel_link(channel));
}

/* Each stage in a pod is given an uplink's worth. */
static const struct collective_cost *
cost_on_shared_links(struct comm_timer *timer, struct network_view *view,
                     const struct phase *of_all, const struct rank_groups *groups,
                     struct resource_loads *loads, struct podsim_error *err)
{
    double shares[MAX_PODS] = {0};
    double most = view->island_pods.count > 0 ? find_own_shares(groups, view, shares) : 1;
    view->uplink_bytes_per_s /= most;
    struct resource_loads all = {0};
    const struct collective_cost *cost = cached_cost_with_loads(timer, view, of_all, &all, err);
    for (size_t i = 0; i < all.count; i++) {
        struct resource_load load = all.items[i];
        if (load.resource < UPLINK_RESOURCES) {
            load.share *= (float)(shares[load.resource / 2] / most);
            load.flows *= (float)shares[load.resource / 2];
        }
        if (load.resource < UPLINK_RESOURCES ? load.share > 0 : is_faulty(view, load.resource))
            APPEND(*loads, load);
    }
    free(all.items);
    return cost;
}

const struct collective_cost *scheduled_cost_with_loads(const struct step_timing *timing, int phase,
                                                        struct resource_loads *loads,
                                                        struct podsim_error *err)
{
    const struct phase *own = timing->phases[phase].phase;
    struct collective plain = *own->streams->collective;
    if (!timing->folds_stages || plain.operation == PODSIM_PERMUTE)
        return cached_cost_with_loads(timing->timer, &timing->view, own, loads, err);
    const struct rank_groups *groups = g_steal_pointer(&plain.groups);
    const struct phase of_all = {.streams = &(struct comm_stream){&plain, .repeat = 1},
                                 .stream_count = 1};
    struct network_view view = network_view_copy(&timing->view);
    if (view.impairments.count > 0)
        keep_own_faults(groups, &view);
    const struct collective_cost *cost =
        view.impairments.count > 0 ||
                (view.island_pods.count > 0 && axes_of(plain.axes) & PODSIM_AXIS_ISLANDS)
            ? cost_on_shared_links(timing->timer, &view, &of_all, groups, loads, err)
            : cached_cost(timing->timer, &view, &of_all, err);
    network_view_release(&view);
    return cost;
}
