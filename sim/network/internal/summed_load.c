/* Where ranks send alike on a grid, a few models are routed on healthy links for all. Only the
 * messages that would cross a failed link are then routed one by one. */
#include "sim/network/internal/summed_load.h"

#include "collective/team.h"
#include "sim/network/internal/all_pairs.h"
#include "sim/network/internal/sample_place.h"
#include "sim/network/internal/work_limits.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Past so many hops, sums along lines take the place of routes where they can. */
static const double most_hops_routed = 4e6 * LINK_LOAD_DETAIL;

/* Past so many to or from a root, as on a very long line, one message stands for its neighbours. */
static const double most_hops_of_a_root = 1e8 * LINK_LOAD_DETAIL;

struct summer {
    const struct collective_instance *instance;
    const struct plan_symmetry *symmetry;
    struct resources *resources;
    struct podsim_router *router;
    struct podsim_router *healthy_router; /* NULL unless models stand for other ranks */
    struct channel_sum *sums;             /* by channel, of messages routed one by one */
    struct channel_sum *model_sums;       /* by the channel of a model */
    int *model_of;                        /* by chip */
    struct int_list failed_links;
    struct int_list senders;
    double reduce_bytes; /* the most that a rank has left to do after its last message */
    double copy_bytes;
    double routes;
    int stride;   /* between the messages that are routed one by one */
    int messages; /* since the last of those */
};

static bool add_message(struct summer *summer, int from, int to, double bytes,
                        struct podsim_error *err)
{
    if (++summer->messages < summer->stride)
        return true;
    summer->messages = 0;
    struct podsim_route route;
    if (!podsim_route(summer->router, from, to, &route, err))
        return false;
    summer->routes++;
    channel_sums_add(summer->sums, NULL, &route, bytes, summer->stride);
    return true;
}

/* Lists the ranks like `model` from which this route would cross a failed link. */
static void find_blocked_senders(struct summer *summer, int model, const struct podsim_route *route)
{
    const struct podsim_topology_spec *spec = summer->symmetry->spec;
    summer->senders.count = 0;
    for (size_t i = 0; i < summer->failed_links.count; i++) {
        int failed = summer->failed_links.items[i];
        for (int hop = 0; hop < route->paths * route->hops; hop++) {
            int link = podsim_channel_link(route->channels[hop]);
            if (podsim_link_port(link) == podsim_link_port(failed) &&
                summer->model_of[podsim_link_chip(link)] ==
                    summer->model_of[podsim_link_chip(failed)])
                APPEND(summer->senders, shifted_chip(spec, model,
                                                     shift_between(spec, podsim_link_chip(link),
                                                                   podsim_link_chip(failed))));
        }
    }
    sort_unique(&summer->senders);
}

static bool add_model_message(struct summer *summer, int model, int peer, double bytes,
                              struct podsim_error *err)
{
    struct podsim_route route;
    if (!podsim_route(summer->healthy_router, model, peer, &route, err))
        return false;
    summer->routes++;
    channel_sums_add(summer->model_sums, summer->model_of, &route, bytes, 1);
    find_blocked_senders(summer, model, &route);
    for (size_t i = 0; i < summer->senders.count; i++) {
        int from = summer->senders.items[i];
        int to = plan_symmetry_move(summer->symmetry, peer, model, from);
        if (!podsim_route(summer->healthy_router, from, to, &route, err))
            return false;
        channel_sums_add(summer->sums, NULL, &route, bytes, -1);
        if (!add_message(summer, from, to, bytes, err))
            return false;
    }
    return true;
}

static void note_memory(struct summer *summer, const struct podsim_plan *plan)
{
    double reduce_bytes = 0;
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        double bytes = instance_memory_bytes(summer->instance, step);
        if (step->action == PODSIM_COPY)
            summer->copy_bytes = fmax(summer->copy_bytes, bytes);
        else
            reduce_bytes += bytes;
    }
    summer->reduce_bytes = fmax(summer->reduce_bytes, reduce_bytes);
}

static bool add_plan(struct summer *summer, int rank, const struct podsim_plan *plan,
                     struct podsim_error *err)
{
    const struct collective_instance *instance = summer->instance;
    int from = podsim_layout_chip(instance->layout, rank);
    note_memory(summer, plan);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (step->action != PODSIM_SEND)
            continue;
        int to = podsim_layout_chip(instance->layout, step->peer);
        double bytes = instance_message_bytes(instance, step);
        add_to_uplinks(summer->resources, instance->view, from, to, bytes,
                       summer->healthy_router ? instance_ranks(instance) / summer->symmetry->models
                                              : 1);
        if (!(summer->healthy_router ? add_model_message(summer, from, to, bytes, err)
                                     : add_message(summer, from, to, bytes, err)))
            return false;
    }
    return true;
}

/* Returns when the last message lands. */
static double record_loads(struct summer *summer)
{
    const struct network_view *view = summer->instance->view;
    struct resources *resources = summer->resources;
    double time_s = 0;
    for (size_t i = 0; i < resources->list.count; i++)
        time_s = fmax(time_s, resource_busy_s(&resources->list.items[i]) +
                                  2 * view->spec.network.latency_s);
    for (int channel = 0; channel < resources->chips * CHIP_CHANNELS; channel++) {
        struct channel_sum sum = summer->sums[channel];
        if (summer->model_of) {
            const struct channel_sum *shared =
                &summer->model_sums[summer->model_of[channel / CHIP_CHANNELS] * CHIP_CHANNELS +
                                    channel % CHIP_CHANNELS];
            sum.bytes += shared->bytes;
            sum.flows += shared->flows;
            sum.latency_s = fmax(sum.latency_s, shared->latency_s);
            if (shared->furthest_s >= sum.furthest_s) {
                sum.furthest_s = shared->furthest_s;
                sum.furthest_bytes = shared->furthest_bytes;
            }
        }
        if (sum.flows <= 0 || podsim_link_share(summer->instance->layout->topology,
                                                podsim_channel_link(channel)) == 0)
            continue;
        int index = resources_find_channel(resources, summer->instance, channel);
        struct resource *resource = &resources->list.items[index];
        resource->bytes = sum.bytes;
        resource->flows = sum.flows;
        time_s = fmax(time_s, channel_sum_time_s(&sum, resource));
    }
    return time_s;
}

static double routes_by_models(const struct collective_instance *instance,
                               const struct plan_symmetry *symmetry, double messages, double hops)
{
    int ranks = instance_ranks(instance);
    /* Islands in different pods differ in their uplinks. */
    bool are_alike = !symmetry->is_ring && !symmetry->has_root &&
                     (instance->view->island_pods.count == 0 ||
                      symmetry->fold.period.islands == symmetry->spec->islands);
    double blocked = hops / (PODSIM_AXES * ranks) * instance->layout->topology->failed_links;
    return are_alike ? messages * symmetry->models / ranks + 2 * blocked : INFINITY;
}

/* Each message past a failed link to a hub searches an island for its detour. */
static double hops_searched(const struct collective_instance *instance, double messages)
{
    double searches = 0;
    for (size_t i = 0; i < instance->view->impairments.count; i++) {
        const struct impairment *fault = &instance->view->impairments.items[i];
        if (fault->share == 0 && (int)podsim_link_port((int)fault->link) >= PODSIM_AXES)
            searches += 2 * messages / instance_ranks(instance);
    }
    return searches * instance->layout->topology->island_chips;
}

static int stride_of_messages(const struct collective_instance *instance,
                              const struct survey *survey)
{
    if (!podsim_operation_has_root(instance->call->operation))
        return 1;
    double hops = instance_ranks(instance) * survey->mean_paths * survey->mean_hops;
    return sample_stride(1 + (int)(hops / most_hops_of_a_root), instance_ranks(instance));
}

static void use_models(struct summer *summer, const struct podsim_topology *healthy)
{
    const struct network_view *view = summer->instance->view;
    int chips = summer->resources->chips;
    summer->healthy_router = checked(podsim_router_create(healthy, NULL));
    summer->model_sums = allocate((size_t)chips * CHIP_CHANNELS, sizeof *summer->model_sums);
    summer->model_of = allocate(chips, sizeof *summer->model_of);
    for (int chip = 0; chip < chips; chip++)
        summer->model_of[chip] = plan_symmetry_model(summer->symmetry, chip);
    for (size_t i = 0; i < view->impairments.count; i++)
        if (view->impairments.items[i].share == 0)
            APPEND(summer->failed_links, (int)view->impairments.items[i].link);
}

static bool add_all_pairs(struct summer *summer, struct podsim_plan *plan, struct podsim_error *err)
{
    if (!instance_plan(summer->instance, 0, plan, err))
        return false;
    note_memory(summer, plan);
    summer->routes = instance_ranks(summer->instance);
    return all_pairs_sum(summer->instance, plan, summer->sums, summer->resources, &summer->routes,
                         err);
}

static bool add_plans(struct summer *summer, struct podsim_plan *plan, struct podsim_error *err)
{
    for (int rank = 0; rank < instance_ranks(summer->instance); rank++)
        if ((!summer->model_of || summer->model_of[rank] == rank) &&
            !(instance_plan(summer->instance, rank, plan, err) &&
              add_plan(summer, rank, plan, err)))
            return false;
    return true;
}

bool summed_load_find(const struct collective_instance *instance, const struct survey *survey,
                      struct resources *resources, struct summed_load *out,
                      struct podsim_error *err)
{
    struct plan_symmetry symmetry;
    if (!plan_symmetry_find(instance, &symmetry, err))
        return false;
    double messages = survey->messages;
    double hops = survey_hops(survey);
    struct summer summer = {
        instance,
        &symmetry,
        resources,
        checked(podsim_router_create(instance->layout->topology, NULL)),
        .sums = allocate((size_t)resources->chips * CHIP_CHANNELS, sizeof *summer.sums),
        .stride = stride_of_messages(instance, survey)};
    struct podsim_topology *healthy = checked(podsim_topology_create(symmetry.spec, NULL));
    double routes = fmin(messages, routes_by_models(instance, &symmetry, messages, hops));
    bool by_lines =
        routes * hops / messages + hops_searched(instance, messages) > most_hops_routed &&
        all_pairs_applies(instance);
    if (!by_lines && routes < messages)
        use_models(&summer, healthy);
    struct podsim_plan plan = {0};
    bool found = by_lines ? add_all_pairs(&summer, &plan, err) : add_plans(&summer, &plan, err);

    double memory_bytes_per_s =
        instance->view->memory_bytes_per_s > 0 ? instance->view->memory_bytes_per_s : 1;
    *out =
        (struct summed_load){fmax(record_loads(&summer), summer.copy_bytes / memory_bytes_per_s) +
                                 summer.reduce_bytes / memory_bytes_per_s,
                             summer.routes};
    podsim_plan_release(&plan);
    podsim_router_destroy(summer.router);
    podsim_router_destroy(summer.healthy_router);
    podsim_topology_destroy(healthy);
    free(summer.sums);
    free(summer.model_sums);
    free(summer.model_of);
    free(summer.failed_links.items);
    free(summer.senders.items);
    return found;
}
