/* Whenever a flow ends, SimGrid shares out again the links of all flows coupled to it, directly or
 * not, by links in common. So the cost can grow with the square of the flows, unless many end
 * together. The figures are fitted to runs on SimGrid 3.32, and lean to the slow side. */
#include "sim/network/internal/simulation_cost.h"

#include "collective/algorithms.h"
#include "collective/team.h"

#include <math.h>

static const double max_cpu_s = 60;
static const double max_memory_bytes = 1.5 * 0x1p30;

static const double flow_s = 6e-6;
static const double lone_flow_s = 1.7e-6; /* which needs only a timer */
static const double hop_s = 300e-9;
static const double other_flow_s = 30e-9; /* for each other flow on a flow's busiest link */
static const double most_by_long_routes = 10;

static const double flow_bytes = 140;
static const double hop_bytes = 30;
static const double moving_flow_bytes = 1700;
static const double moving_hop_bytes = 100;

static bool is_closed(const struct podsim_group *group)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (group->shape.size[axis] > 2 && !group->wrap[axis])
            return false;
    return true;
}

/* What each hop of each coupled flow adds when one ends. The more alike the flows, the more of
 * them end at one instant and share the work. */
static double sharing_s(const struct collective_instance *instance, bool one_round)
{
    const struct network_view *view = instance->view;
    const struct podsim_group *group = &instance->layout->group;
    bool uneven = instance->call->operation == PODSIM_ALL_TO_ALL_V;
    if (view->spec.switched)
        return uneven ? 1.5e-9 : 0.03e-9;
    if (uneven && one_round)
        return 50e-9;
    bool scattered = view->chips.count > 0 && group->shape.axes < view->spec.shape.axes;
    if (view->impairments.count > 0 || scattered)
        return 15e-9;
    struct podsim_part spacing[TEAM_AXES];
    if (is_closed(group) && podsim_team_spacing(group, instance->call, spacing) &&
        podsim_call_symmetry(instance->algorithm, instance->call) != PODSIM_ASYMMETRIC)
        return 0.03e-9;
    return one_round ? 0.6e-9 : 15e-9;
}

/* Flows that keep to one axis meet only those of their own line. At a switch, each of a port's
 * flows may lead to a port with as many. */
static double coupled_flows(const struct podsim_topology_spec *spec, const struct survey *survey,
                            double at_once)
{
    bool has_hubs = spec->switched || spec->islands > 1;
    double nearby = survey->max_flows * (has_hubs ? fmax(survey->max_flows, 4) : 4);
    return fmin(at_once, fmax(nearby, survey->turning_share * at_once));
}

/* Over many rounds, turning flows drift apart and meet many bottlenecks, each a pass of its own. */
static double drift_of(const struct survey *survey, double coupled_hops)
{
    bool drifts = survey->rounds > 1 && survey->turning_share > 0.1;
    return drifts ? fmax(2, coupled_hops / 4000) : 1;
}

/* A survey misses the few long routes that couple many flows of a `torus`. A detour joins its line
 * to those beside it, or runs back round a whole ring. A root's messages run down a whole line. */
static double long_route_factor(const struct collective_instance *instance)
{
    const struct network_view *view = instance->view;
    if (instance->algorithm != &podsim_torus || view->impairments.count == 0)
        return 1;
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    double longest_ring = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        longest_ring = fmax(longest_ring, team.wrap[axis] ? team.shape.size[axis] : 0);
    bool has_detour = network_view_has_failed_link(view);
    if (instance_is_all_to_all(instance))
        return has_detour ? 1 + 0.8 * pow(longest_ring / 8, 3) : 1;
    bool drifts = longest_ring > 0 ? has_detour && view->impairments.count > 1
                                   : instance->call->operation == PODSIM_BROADCAST;
    return drifts && view->spec.shape.axes == 1 ? 1 + team.shape.size[0] / 50.0 : 1;
}

static bool flows_are_alone(const struct collective_instance *instance, const struct survey *survey)
{
    return !survey->has_lanes && survey->max_flows < 2 && survey->turning_share < 0.1 &&
           !instance_is_all_to_all(instance) && instance->view->chips.count == 0;
}

struct simulation_cost simulation_cost_of(const struct collective_instance *instance,
                                          const struct survey *survey, int multiplicity)
{
    double ranks = podsim_group_ranks(&instance->layout->group) / (double)multiplicity;
    double flows = survey->messages * survey->mean_paths / multiplicity;
    double hops = survey->mean_hops;
    double at_once = flows / fmax(survey->rounds, 1);
    /* Rounds can be uneven, and the fullest may keep every port busy. */
    double most_at_once = fmax(at_once, fmin(flows, 2 * PODSIM_AXES * ranks));
    struct simulation_cost cost = {
        .cpu_s = (flows + 1) *
                 ((flows_are_alone(instance, survey) ? lone_flow_s : flow_s) + hops * hop_s),
        .memory_bytes = flows * (flow_bytes + hops * hop_bytes) + most_at_once * moving_flow_bytes,
    };
    if (ranks == 1)
        return cost; /* its few links are quickly shared */

    double coupled_hops = hops * coupled_flows(&instance->view->spec, survey, at_once);
    cost.cpu_s += flows * fmin(survey->max_flows, at_once) * other_flow_s;
    cost.cpu_s += flows * coupled_hops * sharing_s(instance, survey->rounds == 1) *
                  drift_of(survey, coupled_hops);
    cost.cpu_s *= fmin(long_route_factor(instance), most_by_long_routes);
    cost.memory_bytes += at_once * hops * moving_hop_bytes;
    return cost;
}

bool simulation_is_affordable(struct simulation_cost cost)
{
    return cost.cpu_s <= max_cpu_s && cost.memory_bytes <= max_memory_bytes;
}

struct short_text show_excess(struct simulation_cost cost)
{
    if (cost.cpu_s > 86400)
        return show_format("over a day, and the limit is %s", show_time(max_cpu_s).text);
    if (cost.cpu_s > max_cpu_s)
        return show_format("about %s, and the limit is %s", show_time(cost.cpu_s).text,
                           show_time(max_cpu_s).text);
    return show_format("about %s, and the limit is %s",
                       show_quantity(cost.memory_bytes, QUANTITY_SIZE).text,
                       show_quantity(max_memory_bytes, QUANTITY_SIZE).text);
}
