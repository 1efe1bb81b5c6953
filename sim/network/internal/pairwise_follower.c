#include "sim/network/internal/pairwise_follower.h"

#include "collective/algorithms.h"
#include "collective/team.h"
#include "sim/network/internal/batch_share.h"
#include "topology/internal.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct rank_state {
    double clock_s;   /* when it began its round or, once it has sent, when that ended */
    double latency_s; /* of its message */
    int round;        /* among those followed */
    int position;     /* in its team */
    int column;       /* in `landed_s` */
    int receiver;
    bool has_sent;
    LIST(struct resource_use) uses; /* of its message */
};

struct follower {
    const struct collective_instance *instance;
    struct podsim_group team;
    const struct int_list *rounds;
    const struct rough_round *rough;
    double fewest_routed;
    double element_bytes;
    bool is_whole;

    struct resources *resources;
    int *resource_of; /* by channel */
    struct podsim_router *router;

    struct batch_share *share;
    struct time_queue queue; /* by rank, of when it starts a message that is routed */

    struct rank_state *ranks;
    float *landed_s; /* by round, and by rank that stands for itself; 0 until it is known */
    int columns;
    struct int_list ready;
    int unfinished;
    double now_s;
    double end_s;
};

/* Channels are numbered line by line, so that a route touches little memory. */
static int *number_channels(struct resources *resources, const struct collective_instance *instance)
{
    const struct podsim_topology *topology = instance->layout->topology;
    int *resource_of = allocate((size_t)resources->chips * CHIP_CHANNELS, sizeof *resource_of);
    for (int part = 0; part < CHIP_CHANNELS; part++) {
        int port = (int)podsim_link_port(podsim_channel_link(part));
        bool is_axis = port < PODSIM_AXES && !topology->spec.switched;
        int stride = is_axis ? topology->stride[port] : 1;
        int length = is_axis ? topology->spec.shape.size[port] : 1;
        for (int i = 0; i < topology->spec.islands * topology->island_chips; i++) {
            int line = i / length;
            int chip = (line / stride * length + i % length) * stride + line % stride;
            int channel = chip * CHIP_CHANNELS + part;
            if (chip < resources->chips &&
                podsim_topology_link(topology, podsim_channel_link(channel)).speed.bytes_per_s > 0)
                resource_of[channel] = resources_find_channel(resources, instance, channel);
        }
    }
    return resource_of;
}

static float *landing_of(const struct follower *follower, int rank, int round)
{
    return &follower->landed_s[(size_t)round * follower->columns + follower->ranks[rank].column];
}

static void end_round_if_done(struct follower *follower, int rank)
{
    struct rank_state *state = &follower->ranks[rank];
    if (!state->has_sent || *landing_of(follower, rank, state->round) == 0)
        return;
    state->has_sent = false;
    state->clock_s = MAX(state->clock_s, *landing_of(follower, rank, state->round));
    if (++state->round < (int)follower->rounds->count) {
        APPEND(follower->ready, rank);
    } else {
        follower->unfinished--;
        follower->end_s = MAX(follower->end_s, state->clock_s);
    }
}

static void end_send(struct follower *follower, int rank, double time_s)
{
    struct rank_state *state = &follower->ranks[rank];
    int receiver = resources_stand_in(follower->resources, follower->instance, state->receiver);
    *landing_of(follower, receiver, state->round) =
        MAX((float)(time_s + state->latency_s), FLT_MIN);
    if (receiver != rank && follower->ranks[receiver].round == state->round)
        end_round_if_done(follower, receiver);
    state->clock_s = time_s;
    state->has_sent = true;
    end_round_if_done(follower, rank);
}

/* Returns its elements. */
static double plan_message(struct follower *follower, int rank)
{
    const struct collective_instance *instance = follower->instance;
    struct rank_state *state = &follower->ranks[rank];
    int peer = podsim_pairwise_peer(&follower->team, state->position,
                                    follower->rounds->items[state->round], 1);
    state->receiver = follower->is_whole ? peer
                                         : podsim_team_member(&instance->layout->group,
                                                              instance->call, rank, peer);
    return (double)count_between(instance->call, state->position, peer);
}

/* A message that loads no link can be done with at once, however far ahead its time is. */
static void begin_round(struct follower *follower, int rank)
{
    struct rank_state *state = &follower->ranks[rank];
    double elements = follower->fewest_routed > 0 ? plan_message(follower, rank) : 0;
    if (elements >= follower->fewest_routed) {
        time_queue_add(&follower->queue, state->clock_s, rank, 0);
        return;
    }
    const struct rough_round *rough = &follower->rough[follower->rounds->items[state->round]];
    state->latency_s = rough->latency_s;
    end_send(follower, rank,
             state->clock_s +
                 elements * follower->element_bytes * rough->sharers / rough->bytes_per_s);
}

static bool start_send(struct follower *follower, int rank, struct podsim_error *err)
{
    const struct collective_instance *instance = follower->instance;
    struct rank_state *state = &follower->ranks[rank];
    double bytes = plan_message(follower, rank) * follower->element_bytes;
    int from = podsim_layout_chip(instance->layout, rank);
    int to = podsim_layout_chip(instance->layout, state->receiver);
    struct podsim_route route;
    if (!podsim_route(follower->router, from, to, &route, err))
        return false;
    state->latency_s = route.latency_s;
    if (bytes == 0 || route.paths == 0) {
        end_send(follower, rank, follower->now_s);
        return true;
    }
    state->uses.count = 0;
    for (int i = 0; i < route.paths * route.hops; i++)
        APPEND(state->uses, (struct resource_use){follower->resource_of[route.channels[i]], 1});
    int uplinks[2];
    bool has_uplinks =
        resources_find_uplinks(follower->resources, instance->view, from, to, uplinks);
    for (int i = 0; has_uplinks && i < 2; i++)
        APPEND(state->uses,
               (struct resource_use){uplinks[i], (float)follower->resources->multiplicity});
    batch_share_start(follower->share, (struct owned_task){.owner = rank}, state->uses.items,
                      (int)state->uses.count, bytes / route.paths);
    return true;
}

static bool handle_instant(struct follower *follower, struct podsim_error *err)
{
    for (struct timed_event event;;) {
        for (size_t i = 0; i < follower->ready.count; i++)
            begin_round(follower, follower->ready.items[i]);
        follower->ready.count = 0;
        if (!time_queue_take(&follower->queue, &event))
            break;
        struct owned_task ended;
        if (event.subject < 0 && batch_share_handle(follower->share, event, &ended))
            end_send(follower, ended.owner, follower->now_s);
        if (event.subject >= 0 && !start_send(follower, event.subject, err))
            return false;
    }
    batch_share_settle(follower->share, follower->now_s);
    return true;
}

static void open_ranks(struct follower *follower)
{
    const struct collective_instance *instance = follower->instance;
    follower->ranks = allocate(instance_ranks(instance), sizeof *follower->ranks);
    for (int rank = 0; rank < instance_ranks(instance); rank++) {
        if (resources_stand_in(follower->resources, instance, rank) != rank)
            continue;
        follower->ranks[rank].position =
            podsim_team_position(&instance->layout->group, instance->call, rank);
        follower->ranks[rank].column = follower->columns++;
        APPEND(follower->ready, rank);
    }
    follower->unfinished = follower->columns;
    follower->landed_s =
        allocate(follower->rounds->count * follower->columns, sizeof *follower->landed_s);
}

static bool run(struct follower *follower, double give_up_s, struct podsim_error *err)
{
    while (follower->unfinished > 0 && follower->now_s < give_up_s) {
        if (!handle_instant(follower, err))
            return false;
        follower->now_s = time_queue_advance(&follower->queue);
    }
    return true;
}

bool follow_pairwise_rounds(const struct load_fold *fold, const struct int_list *rounds,
                            const struct rough_round *rough, double fewest_routed, double give_up_s,
                            struct link_load *load, struct podsim_error *err)
{
    const struct collective_instance *instance = &fold->streams->instance;
    *load = (struct link_load){.ranks = fold->ranks,
                               .messages = (double)rounds->count * fold->ranks,
                               .resources = load_fold_resources(fold)};
    struct follower follower = {
        .instance = instance,
        .team = podsim_team(&instance->layout->group, instance->call),
        .rounds = rounds,
        .rough = rough,
        .fewest_routed = fewest_routed,
        .element_bytes = (double)podsim_type_size(instance->call->type),
        .is_whole = podsim_call_is_whole(instance->call),
        .resources = &load->resources,
        .resource_of = number_channels(&load->resources, instance),
        .router = checked(podsim_router_create(instance->layout->topology, NULL)),
    };
    open_ranks(&follower);
    follower.share = batch_share_create(&load->resources, &follower.queue, 1);
    bool followed = run(&follower, give_up_s, err);
    load->time_s = follower.unfinished > 0 ? INFINITY : follower.end_s;

    batch_share_destroy(follower.share);
    podsim_router_destroy(follower.router);
    time_queue_release(&follower.queue);

    free(follower.resource_of);
    for (int rank = 0; rank < instance_ranks(instance); rank++)
        free(follower.ranks[rank].uses.items);
    free(follower.ranks);
    free(follower.landed_s);
    free(follower.ready.items);
    return followed;
}
