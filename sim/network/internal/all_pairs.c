#include "sim/network/internal/all_pairs.h"

#include "collective/algorithms.h"
#include "sim/network/internal/line_sums.h"
#include "sim/network/internal/twisted_pairs.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { SMALLEST_TEAM = 64 };

struct pairs {
    const struct collective_instance *instance;
    struct rerouter *rerouter;
    const struct podsim_topology *healthy;
    struct resources *resources;
    struct line_sums lines;
};

bool all_pairs_applies(const struct collective_instance *instance)
{
    const struct podsim_call *call = instance->call;
    struct podsim_group team = podsim_team(&instance->layout->group, call);
    return instance->algorithm == &podsim_direct && !podsim_operation_has_root(call->operation) &&
           call->operation != PODSIM_PERMUTE &&
           (!instance->view->spec.twisted || twisted_pairs_applies(instance)) &&
           podsim_group_ranks(&team) >= SMALLEST_TEAM;
}

static double total_of(struct member_span members, enum measure measure)
{
    double total = 0;
    for (int i = 0; i < members.count; i++)
        total += member_weight(&members.items[i], measure);
    return total;
}

static double longest_latency_s(const struct pairs *pairs, struct member_span island)
{
    const struct member *busiest = island.items;
    for (int i = 0; i < island.count; i++)
        busiest = island.items[i].bytes > busiest->bytes ? &island.items[i] : busiest;
    int hops = 0;
    for (int i = 0; i < island.count; i++)
        hops = MAX(hops,
                   podsim_topology_distance(pairs->healthy, island.items[i].chip, busiest->chip));
    return hops * pairs->healthy->spec.link.latency_s;
}

static void add_hub_link(struct pairs *pairs, const struct member *member, enum podsim_port port,
                         enum measure measure, double sent, int senders)
{
    if (senders == 0)
        return;
    int link = podsim_link(member->chip, port);
    double latency_s = 2 * podsim_port_speed(pairs->healthy, port).latency_s;
    line_sums_add(&pairs->lines, podsim_channel(link, false), measure, sent, latency_s);
    line_sums_add(&pairs->lines, podsim_channel(link, true), measure,
                  senders * member_weight(member, measure), latency_s);
}

static void add_island(struct pairs *pairs, struct member_span island, int team_ranks,
                       double team_total, enum measure measure)
{
    const struct podsim_topology_spec *spec = &pairs->healthy->spec;
    double total = total_of(island, measure);
    for (const struct member *it = island.items; it < island.items + island.count; it++) {
        add_hub_link(pairs, it, PODSIM_PORT_NETWORK, measure, team_total - total,
                     team_ranks - island.count);
        add_hub_link(pairs, it, PODSIM_PORT_SWITCH, measure, total - member_weight(it, measure),
                     spec->switched ? island.count - 1 : 0);
    }
    if (spec->switched || island.count == 1)
        return;
    line_sums_add_grid(&pairs->lines, island, measure, longest_latency_s(pairs, island));
}

static void add_healthy_loads(struct pairs *pairs, struct member_span team)
{
    LIST(struct member_span) islands = {0};
    int volume = pairs->healthy->island_chips;
    for (int i = 0; i < team.count; i++) {
        if (i == 0 || team.items[i].chip / volume != team.items[i - 1].chip / volume)
            APPEND(islands, (struct member_span){team.items + i, 0});
        islands.items[islands.count - 1].count++;
    }
    const double totals[MEASURES] = {total_of(team, BYTES), team.count};
    const struct network_view *view = pairs->instance->view;
    for (const struct member_span *to = islands.items; to < islands.items + islands.count; to++) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            add_island(pairs, *to, team.count, totals[measure], measure);
        double mean_bytes = total_of(*to, BYTES) / to->count;
        for (size_t i = 0; view->island_pods.count > 0 && i < islands.count; i++)
            add_to_uplinks(pairs->resources, view, islands.items[i].items->chip, to->items->chip,
                           mean_bytes, (double)islands.items[i].count * to->count);
    }
    free(islands.items);
}

/* Whether a message from this chip, or to it, could cross the channel. */
static bool may_use(const struct podsim_topology *topology, int channel, int chip, bool receives)
{
    int link = podsim_channel_link(channel);
    int own = podsim_link_chip(link);
    int axis = (int)podsim_link_port(link);
    if (axis >= PODSIM_AXES)
        return chip == own || receives != podsim_channel_inward(channel);
    int stride = topology->stride[axis];
    int block = stride * topology->spec.shape.size[axis];
    return receives ? chip / block == own / block
                    : chip % stride == own % stride &&
                          chip / topology->island_chips == own / topology->island_chips;
}

/* Of the messages from each sender to each receiver, up to `most` stand for all. */
static bool reroute_sample(struct pairs *pairs, int channel, struct member_span senders,
                           struct member_span receivers, double most, struct podsim_error *err)
{
    double all = (double)senders.count * receivers.count;
    size_t samples = (size_t)fmin(all, most);
    for (size_t i = 0; senders.count > 0 && receivers.count > 0 && i < samples; i++) {
        double stretch = all / (double)samples;
        size_t pair = sampled_index(i, stretch);
        const struct member *to = &receivers.items[pair / senders.count];
        if (!reroute(pairs->rerouter, channel, senders.items[pair % senders.count].chip, to->chip,
                     to->bytes, stretch, err))
            return false;
    }
    return true;
}

/* The caller frees them. */
static struct member *possible_users(const struct pairs *pairs, struct member_span team,
                                     int channel, bool receives, int *count)
{
    LIST(struct member) users = {0};
    for (int i = 0; i < team.count; i++)
        if (may_use(pairs->healthy, channel, team.items[i].chip, receives))
            APPEND(users, team.items[i]);
    *count = (int)users.count;
    return users.items;
}

/* One sample of all the pairs would miss a busy receiver, or count it many times over. So each that
 * gets over twice the mean has a sample of its own, in proportion to its bytes. */
static bool reroute_blocked(struct pairs *pairs, struct member_span team, int channel,
                            struct podsim_error *err)
{
    int sender_count;
    int count;
    g_autofree struct member *sending = possible_users(pairs, team, channel, false, &sender_count);
    g_autofree struct member *receivers = possible_users(pairs, team, channel, true, &count);
    const struct member_span senders = {sending, sender_count};
    double samples = rerouter_samples(pairs->rerouter, channel);
    double total = total_of((struct member_span){receivers, count}, BYTES);
    int usual = 0;
    for (int i = 0; i < count; i++) {
        if (receivers[i].bytes * count <= 2 * total)
            receivers[usual++] = receivers[i];
        else if (!reroute_sample(pairs, channel, senders, (struct member_span){receivers + i, 1},
                                 ceil(samples * receivers[i].bytes / total), err))
            return false;
    }
    return reroute_sample(pairs, channel, senders, (struct member_span){receivers, usual}, samples,
                          err);
}

static int by_chip(const void *a, const void *b)
{
    return ((const struct member *)a)->chip - ((const struct member *)b)->chip;
}

static bool add_team(struct pairs *pairs, int leader, const double *bytes, int count,
                     struct podsim_error *err)
{
    const struct collective_instance *instance = pairs->instance;
    g_autofree struct member *members = allocate(count, sizeof *members);
    for (int i = 0; i < count; i++) {
        int rank = podsim_team_member(&instance->layout->group, instance->call, leader, i);
        members[i] = (struct member){podsim_layout_chip(instance->layout, rank), bytes[i]};
        pairs->lines.largest_bytes = MAX(pairs->lines.largest_bytes, bytes[i]);
    }
    qsort(members, count, sizeof *members, by_chip);
    const struct member_span team = {members, count};
    add_healthy_loads(pairs, team);
    for (size_t i = 0; i < instance->view->impairments.count; i++) {
        const struct impairment *fault = &instance->view->impairments.items[i];
        for (int inward = 0; fault->share == 0 && inward < 2; inward++)
            if (!reroute_blocked(pairs, team, podsim_channel((int)fault->link, inward), err))
                return false;
    }
    return true;
}

static bool add_teams(struct pairs *pairs, const struct podsim_plan *plan, struct podsim_error *err)
{
    const struct collective_instance *instance = pairs->instance;
    const struct podsim_group *group = &instance->layout->group;
    struct podsim_group team = podsim_team(group, instance->call);
    g_autofree double *bytes = allocate(podsim_group_ranks(&team), sizeof *bytes);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (podsim_step_has_peer(step))
            bytes[step->action == PODSIM_SEND
                      ? podsim_team_position(group, instance->call, step->peer)
                      : 0] = instance_message_bytes(instance, step);
    if (instance->view->spec.twisted)
        return twisted_pairs_sum(instance, bytes, pairs->rerouter, err);
    for (int rank = 0; rank < instance_ranks(instance); rank++)
        if (podsim_team_position(group, instance->call, rank) == 0 &&
            !add_team(pairs, rank, bytes, podsim_group_ranks(&team), err))
            return false;
    return true;
}

bool all_pairs_sum(const struct collective_instance *instance, const struct podsim_plan *plan,
                   struct channel_sum *sums, struct resources *resources, double *routes,
                   struct podsim_error *err)
{
    struct rerouter rerouter = rerouter_open(instance->layout->topology, sums);
    struct pairs pairs = {instance, &rerouter, rerouter.healthy, resources,
                          line_sums_open(rerouter.healthy, sums)};
    bool added = add_teams(&pairs, plan, err);
    *routes += rerouter.routes;
    line_sums_close(&pairs.lines);
    rerouter_close(&rerouter);
    return added;
}
