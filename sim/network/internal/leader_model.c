#include "sim/network/internal/leader_model.h"

#include "collective/algorithms.h"
#include "sim/network/internal/followed_load.h"
#include "topology/internal.h"

#include <math.h>

static const double hosts_in_a_model = 400;
static const double most_messages = 0.4 * USUAL_WORK; /* that are followed as they are */

/* The hosts that a sample must have. Large ones join the ring late, and hold up each other's blocks
 * most where they are nearest. With the smallest, the hosts stay unequal. */
enum { LARGEST, NEXT_LARGEST, SMALLEST, BUSIEST_ON_SWITCH, SLOWEST_ON_NETWORK, EXTREMES };

struct extremes {
    double score[EXTREMES];
    int host[EXTREMES]; /* in the fleet */
};

bool needs_leader_model(const struct load_stream *stream)
{
    return has_ring_of_leaders(&stream->instance) && stream->instance.view->team_size == 0 &&
           stream->survey->messages > most_messages;
}

static int host_of(const struct network_view *view, int chip)
{
    return chip / podsim_shape_volume(&view->spec.shape);
}

static void offer(struct extremes *extremes, int kind, int host, double score)
{
    if (score > extremes->score[kind]) {
        extremes->score[kind] = score;
        extremes->host[kind] = host;
    }
}

static void offer_by_size(struct extremes *extremes, const struct collective_instance *instance)
{
    const struct network_view *view = instance->view;
    const int *starts = instance->layout->group.island_starts;
    for (int i = 0, largest = 0, last = 0; i < instance->layout->group.islands; i++) {
        int size = starts[i + 1] - starts[i];
        int host = host_of(view, view->chips.items[starts[i]]);
        offer(extremes, SMALLEST, host, 1.0 / size);
        if (size < largest)
            continue;
        last = size > largest ? i : last;
        double nearness = i > last ? 0.5 / (i - last) : 0; /* under 1, so it only breaks ties */
        double score = size + nearness;
        offer(extremes, LARGEST, host_of(view, view->chips.items[starts[last]]), score);
        offer(extremes, NEXT_LARGEST, host, score);
        largest = size;
        last = i;
    }
}

static void offer_by_links(struct extremes *extremes, const struct network_view *view,
                           const struct resources *resources)
{
    for (size_t i = 0; i < resources->list.count; i++) {
        struct resource link = resources->list.items[i];
        int channel = resource_channel(link.number);
        if (channel < 0)
            continue;
        bool is_network = podsim_link_port(podsim_channel_link(channel)) == PODSIM_PORT_NETWORK;
        /* The leaders' links carry the same, and their sums differ only by sampling. */
        link.bytes = is_network ? 1 : link.bytes;
        offer(extremes, is_network ? SLOWEST_ON_NETWORK : BUSIEST_ON_SWITCH,
              host_of(view, resource_chip(link.number)), resource_busy_s(&link));
    }
}

static bool is_extreme(const struct extremes *extremes, int host)
{
    bool is = false;
    for (int kind = 0; kind < EXTREMES; kind++)
        is |= extremes->score[kind] > 0 && extremes->host[kind] == host;
    return is;
}

/* How many times as long as a healthy one its leader's link to the network takes. */
static double slowness_of(const struct podsim_layout *layout, int host)
{
    int leader = layout->chips[layout->group.island_starts[host]];
    double share = podsim_link_share(layout->topology, podsim_link(leader, PODSIM_PORT_NETWORK));
    return share > 0 ? 1 / share : 1;
}

/* Of each run of hosts, it takes the one that best keeps the mean size and slowness so far, since
 * the largest blocks cross every link. Returns how many. */
static int sample_hosts(const struct collective_instance *instance, const struct extremes *extremes,
                        struct int_list *chips)
{
    const int *starts = instance->layout->group.island_starts;
    const int *all = instance->view->chips.items;
    int hosts = instance->layout->group.islands;
    int run = (int)ceil(hosts / hosts_in_a_model);
    int taken = 0;
    double slowness = 0; /* summed over the hosts so far */
    double taken_slowness = 0;
    for (int first = 0; first < hosts; first += run) {
        int end = first + run < hosts ? first + run : hosts;
        double wanted = (taken + 1.0) * starts[end] / end - (double)chips->count;
        for (int i = first; i < end; i++)
            slowness += slowness_of(instance->layout, i);
        double wanted_slowness = (taken + 1.0) * slowness / end - taken_slowness;
        int best = first;
        double least_miss = INFINITY;
        for (int i = first; i < end; i++) {
            double miss =
                pow((starts[i + 1] - starts[i] - wanted) * end / starts[end], 2) +
                pow((slowness_of(instance->layout, i) - wanted_slowness) * end / slowness, 2);
            best = miss < least_miss ? i : best;
            least_miss = fmin(least_miss, miss);
        }
        for (int i = first; i < end; i++) {
            if (i != best && !is_extreme(extremes, host_of(instance->view, all[starts[i]])))
                continue;
            for (int rank = starts[i]; rank < starts[i + 1]; rank++)
                APPEND(*chips, all[rank]);
            taken_slowness += slowness_of(instance->layout, i);
            taken++;
        }
    }
    return taken;
}

/* Fewer ranks have larger blocks, so that the whole buffer keeps its size. */
static uint64_t count_for(const struct collective_instance *real, double ranks)
{
    double count = (double)real->call->count;
    if (!pads_to_blocks(real->call->operation))
        return (uint64_t)round(count * instance_ranks(real) / ranks);
    return (uint64_t)ceil(count / instance_ranks(real)) * instance_ranks(real);
}

/* Of one lap, with its detours. */
static bool find_lap_latency(const struct collective_instance *instance, double *latency_s,
                             struct podsim_error *err)
{
    const struct podsim_layout *layout = instance->layout;
    const int *starts = layout->group.island_starts;
    struct podsim_router *router = checked(podsim_router_create(layout->topology, NULL));
    bool routed = true;
    *latency_s = 0;
    for (int i = 0; routed && i < layout->group.islands; i++) {
        struct podsim_route route;
        routed = podsim_route(router, layout->chips[starts[i]],
                              layout->chips[starts[(i + 1) % layout->group.islands]], &route, err);
        *latency_s += route.latency_s;
    }
    podsim_router_destroy(router);
    return routed;
}

bool follow_leader_model(const struct load_stream *stream, struct link_load *load,
                         struct podsim_error *err)
{
    const struct collective_instance *real = &stream->instance;
    double lap_s;
    if (!find_lap_latency(real, &lap_s, err))
        return false;
    struct extremes extremes = {0};
    offer_by_size(&extremes, real);
    offer_by_links(&extremes, real->view, &load->resources);
    struct network_view view = network_view_copy(real->view);
    view.chips.count = 0;
    int hosts = sample_hosts(real, &extremes, &view.chips);
    view.spec.network.latency_s = lap_s / (2 * (hosts - 1)); /* a pass is a lap less one hop */
    struct podsim_call call = *real->call;
    call.count = count_for(real, (double)view.chips.count);

    struct podsim_layout layout;
    struct survey survey;
    const struct load_stream model = {
        {&view, &layout, real->algorithm, .call = &call}, &survey, .repeat = 1};
    struct load_fold fold = {0};
    struct link_load followed = {0};
    bool timed =
        network_view_layout(&view, &layout, err) && survey_take(&model.instance, &survey, err) &&
        load_fold_open(&fold, &model, 1, err) && follow_fold(&fold, 0, INFINITY, &followed, err);
    load->time_s = followed.time_s;
    link_load_release(&followed);
    load_fold_release(&fold);
    network_layout_release(&layout);
    network_view_release(&view);
    return timed;
}
