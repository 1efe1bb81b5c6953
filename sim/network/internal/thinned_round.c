#include "sim/network/internal/thinned_round.h"

#include "collective/algorithms.h"
#include "sim/network/internal/all_pairs.h"
#include "sim/network/internal/load_fold.h"
#include "sim/network/internal/summed_load.h"
#include "sim/network/internal/work_limits.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Of the messages that are kept: in all, and on each link that is used. Only on more chips than a
 * real pod has are they fewer than are wanted. */
static const double usual_hops = 3e5 * LINK_LOAD_DETAIL;
static const double most_hops = 1.4e6 * LINK_LOAD_DETAIL;
static const double wanted_hops_a_link = 24;
static const double fewest_hops_a_link = 12;

double thinned_share(const struct collective_instance *instance, const struct survey *survey)
{
    /* Scattered chips use the links of others too. */
    int chips = podsim_topology_spec(instance->layout->topology)->chips;
    double links = 2 * PODSIM_AXES * fmin(chips, 8.0 * instance_ranks(instance));
    double hops = CLAMP(wanted_hops_a_link * links, usual_hops, most_hops);
    double share = fmax(hops, fewest_hops_a_link * links) / survey_hops(survey);
    return share < 0.5 && all_pairs_applies(instance) ? share : 1;
}

static double bytes_to(const struct collective_instance *instance, int position)
{
    return (double)count_between(instance->call, 0, position) *
           (double)podsim_type_size(instance->call->type);
}

/* Each receiver keeps evenly spaced senders, and more of them if its messages are large. Empty
 * messages are kept too, since a barrier has no others. */
static void keep_messages(struct thinned_round *round, const struct collective_instance *instance,
                          double share)
{
    const struct podsim_layout *layout = instance->layout;
    struct podsim_group team = podsim_team(&layout->group, instance->call);
    int members = podsim_group_ranks(&team);
    double mean_bytes = 0;
    for (int position = 0; position < members; position++)
        mean_bytes += bytes_to(instance, position) / members;
    for (int rank = 0; rank < instance_ranks(instance); rank++) {
        int own = podsim_team_position(&layout->group, instance->call, rank);
        double bytes = bytes_to(instance, own);
        double spacing = fmax(1, 1 / (share * (bytes > mean_bytes ? bytes / mean_bytes : 1)));
        double offset = (double)(hash_mix(rank) >> 11) * 0x1p-53;
        for (int i = 0; (i + offset) * spacing < members - 1; i++) {
            int other = (own + 1 + (int)((i + offset) * spacing)) % members;
            int sender = podsim_team_member(&layout->group, instance->call, rank, other);
            APPEND(round->messages, (struct thinned_message){podsim_layout_chip(layout, sender),
                                                             podsim_layout_chip(layout, rank),
                                                             bytes, (float)spacing});
        }
    }
}

bool thinned_round_open(struct thinned_round *out, const struct collective_instance *instance,
                        const struct survey *survey, struct podsim_error *err)
{
    *out = (struct thinned_round){.sums = unfolded_resources(instance)};
    struct summed_load summed;
    if (!summed_load_find(instance, survey, &out->sums, &summed, err))
        return false;
    out->rest_s = summed.time_s;
    for (size_t i = 0; i < out->sums.list.count; i++)
        out->rest_s = fmin(out->rest_s, summed.time_s - resource_busy_s(&out->sums.list.items[i]));
    keep_messages(out, instance, thinned_share(instance, survey));
    return true;
}

void thinned_round_release(struct thinned_round *round)
{
    free(round->messages.items);
    resources_release(&round->sums);
}

struct link_bytes {
    double weighted; /* of the messages that are kept */
    double real;
};

/* The sums take only a sample of the detours round failed links, so on a quiet link they may come
 * to less than the messages kept, or to nothing. */
static void weigh_uses(const struct thinned_round *round, struct resources *resources,
                       const struct resource_route *routes)
{
    g_autofree struct link_bytes *links = allocate(resources->list.count, sizeof *links);
    for (size_t i = 0; i < round->messages.count; i++) {
        const struct thinned_message *message = &round->messages.items[i];
        struct resource_use *uses = resources->uses.items + routes[i].first_use;
        for (int j = 0; j < routes[i].uses; j++) {
            links[uses[j].resource].real += message->bytes / routes[i].paths * uses[j].weight;
            uses[j].weight *= message->weight;
            links[uses[j].resource].weighted += message->bytes / routes[i].paths * uses[j].weight;
        }
    }
    for (size_t i = 0; i < round->sums.list.count; i++) {
        const struct resource *sum = &round->sums.list.items[i];
        int index = resources->index_of[sum->number] - 1;
        if (index >= 0)
            links[index].real = fmax(links[index].real, sum->bytes);
    }
    for (size_t i = routes->first_use; i < resources->uses.count; i++) {
        const struct link_bytes *link = &links[resources->uses.items[i].resource];
        if (link->weighted > 0)
            resources->uses.items[i].weight *= (float)(link->real / link->weighted);
    }
}

bool thinned_round_route(const struct thinned_round *round,
                         const struct collective_instance *instance, struct resources *resources,
                         struct resource_route *routes, struct podsim_error *err)
{
    struct podsim_router *router = checked(podsim_router_create(instance->layout->topology, NULL));
    bool routed = true;
    for (size_t i = 0; routed && i < round->messages.count; i++) {
        const struct thinned_message *message = &round->messages.items[i];
        struct podsim_route route;
        routed = podsim_route(router, message->from, message->to, &route, err);
        if (routed)
            routes[i] =
                resources_add_route(resources, instance, message->from, message->to, &route);
    }
    podsim_router_destroy(router);
    if (routed)
        weigh_uses(round, resources, routes);
    return routed;
}
