/* Costs an algorithm from its own plans, so that users' algorithms need no formula of their own.
 *
 * A message takes the latency of its route, plus the time for its busiest link to carry it among
 * the other messages of that round. It starts when its sender's lane is through the earlier rounds.
 * The longest such chain is the estimate, unless the busiest link needs longer still. */
#include "collective/estimate.h"

#include "collective/route_load.h"
#include "collective/symmetry.h"
#include "topology/internal.h"

#include <math.h>
#include <stdlib.h>

/* Past either, two ranks stand for all and links are lumped by direction. */
static const double max_messages_to_trace = 300000;
static const double max_hops_to_trace = 4e6;
static const double team_limit_divisor = 8; /* lowers both: such jobs have many collectives */

enum { LANES_TRACED = 8 };

struct message {
    struct podsim_tag tag;
    int from, to;
    double bytes;
    bool incoming; /* to a sampled rank, from one that is not traced */
    int source;    /* of what a sampled rank passes on round a ring; otherwise -1 */
    bool is_on_ring;
};

struct channel_load {
    int round; /* plus one; `bytes` and `flows` are of that round */
    double bytes, flows;
    double total_bytes;
};

struct chain {
    double latency_s, transfer_s, hops, bytes;
};

struct totals {
    struct chain longest;
    struct chain busiest;
    double memory_bytes;   /* of the busiest rank */
    double messages, hops; /* summed over the messages traced */
};

struct tracer {
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    const struct podsim_layout *layout;
    enum podsim_fidelity fidelity;
    const struct podsim_busiest *known; /* or NULL */
    struct podsim_router *router;
    struct podsim_plan plan;
    bool sampled;
    double worst_share[PODSIM_PORTS];
    struct chain lap;     /* of one byte past every rank of a ring */
    double slowest_hop_s; /* of that */

    struct message *messages;
    size_t count, capacity;

    struct channel_load *loads;
    struct chain *ready;    /* by rank and lane */
    struct chain *arrivals; /* by message */
    struct totals totals;
};

static bool make_room(struct tracer *tracer, size_t more, struct podsim_error *err)
{
    if (tracer->count + more <= tracer->capacity)
        return true;
    size_t capacity = 2 * (tracer->count + more);
    struct message *grown = realloc(tracer->messages, capacity * sizeof *grown);
    if (!grown)
        return podsim_out_of_memory(err);
    tracer->messages = grown;
    tracer->capacity = capacity;
    return true;
}

static bool add_rank(struct tracer *tracer, int rank, struct podsim_error *err)
{
    struct podsim_plan *plan = &tracer->plan;
    if (!podsim_plan_build(tracer->algorithm, tracer->call, &tracer->layout->group, rank, plan,
                           err) ||
        !make_room(tracer, (size_t)plan->count + 1, err))
        return false;
    double size = (double)podsim_type_size(tracer->call->type);
    double memory = 0;
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        bool sends = step->action == PODSIM_SEND;
        if (sends || (tracer->sampled && podsim_step_has_peer(step))) {
            double bytes = size * (double)podsim_range_elements(sends ? &step->from : &step->to);
            tracer->messages[tracer->count++] = (struct message){
                step->tag,   sends ? rank : step->peer, sends ? step->peer : rank, bytes, !sends,
                .source = -1};
        }
        if (step->action != PODSIM_COPY) /* copies hide behind transfers */
            memory += size * podsim_step_memory_elements(step);
    }
    tracer->totals.memory_bytes = fmax(tracer->totals.memory_bytes, memory);
    return true;
}

/* A ring's messages do not overlap, however far the one that closes it must go; nor do a root's
 * come with like ones from every other rank. */
static bool all_ranks_send_alike(const struct tracer *tracer)
{
    return !podsim_operation_has_root(tracer->call->operation) &&
           podsim_call_symmetry(tracer->algorithm, tracer->call) != PODSIM_SAME_ALONG_RING;
}

static bool route_of(struct tracer *tracer, const struct message *message,
                     struct podsim_route_load *route, struct podsim_error *err)
{
    int from = podsim_layout_chip(tracer->layout, message->from);
    int to = podsim_layout_chip(tracer->layout, message->to);
    if (!tracer->sampled)
        return podsim_route_load_exact(tracer->router, from, to, route, err);
    *route = podsim_route_load_lumped(tracer->layout->topology, from, to,
                                      all_ranks_send_alike(tracer) && !message->is_on_ring);
    return true;
}

static double bandwidth_of(const struct tracer *tracer, int channel)
{
    const struct podsim_topology *topology = tracer->layout->topology;
    int link = podsim_channel_link(channel);
    return podsim_port_speed(topology, podsim_link_port(link)).bytes_per_s *
           (tracer->sampled ? tracer->worst_share[podsim_link_port(link)]
                            : podsim_link_share(topology, link));
}

static void add_load(struct tracer *tracer, const struct message *message,
                     const struct podsim_route_load *route)
{
    struct totals *totals = &tracer->totals;
    totals->messages++;
    totals->hops += route->paths * route->hops;
    for (int i = 0; i < route->count; i++) {
        double flows = route_flows(route, i);
        if (flows == 0)
            continue;
        struct channel_load *load = &tracer->loads[route->channels[i]];
        if (load->round != message->tag.round + 1)
            *load = (struct channel_load){message->tag.round + 1, 0, 0, load->total_bytes};
        load->bytes += flows * message->bytes / route->paths;
        load->total_bytes += flows * message->bytes / route->paths;
        load->flows += flows;
        double seconds = load->total_bytes / bandwidth_of(tracer, route->channels[i]);
        if (seconds > totals->busiest.transfer_s)
            totals->busiest = (struct chain){.transfer_s = seconds, .bytes = load->total_bytes};
    }
}

static struct chain *ready_at(const struct tracer *tracer, int rank, int lane)
{
    return &tracer->ready[(tracer->sampled ? 0 : rank * LANES_TRACED) + lane % LANES_TRACED];
}

static bool is_stream(const struct tracer *tracer)
{
    return tracer->algorithm->symmetry == PODSIM_SAME_ALONG_RING &&
           podsim_operation_has_root(tracer->call->operation);
}

/* A broadcast starts at the root, and a reduce ends there. Other data start anywhere. */
static void measure_ring(struct tracer *tracer, const struct podsim_group *team)
{
    const struct podsim_call *call = tracer->call;
    const struct podsim_layout *layout = tracer->layout;
    int ranks = podsim_group_ranks(team);
    int start = podsim_operation_has_root(call->operation)
                    ? podsim_ring_position(team, call->root) + (call->operation == PODSIM_REDUCE)
                    : 1;
    for (int i = 0, from = -1, to; i < ranks; i++, from = to) {
        int member = podsim_ring_rank(team, (start + i) % ranks);
        to = podsim_layout_chip(layout, podsim_team_member(&layout->group, call, 0, member));
        if (from < 0)
            continue;
        struct podsim_route_load route =
            podsim_route_load_lumped(layout->topology, from, to, false);
        double hop_s = 0;
        for (int channel = 0; channel < route.count; channel++) {
            double flows = route_flows(&route, channel);
            if (flows > 0)
                hop_s = fmax(hop_s, flows / route.paths / bandwidth_of(tracer, channel));
        }
        tracer->lap.latency_s += route.latency_s;
        tracer->lap.hops += route.hops;
        tracer->lap.transfer_s += hop_s;
        tracer->slowest_hop_s = fmax(tracer->slowest_hop_s, hop_s);
    }
}

/* Segments follow one another down a ring. The first makes each hop, and the rest come at the pace
 * of the slowest. */
static struct chain arrival_in_stream(const struct tracer *tracer, const struct message *message)
{
    struct podsim_group team = podsim_team(&tracer->layout->group, tracer->call);
    double length = podsim_group_ranks(&team) - 1;
    double rounds = message->tag.round + 1;
    double passed = fmin(rounds, length);
    const struct chain *whole = &tracer->lap;
    double byte_s = whole->transfer_s * passed / length + (rounds - passed) * tracer->slowest_hop_s;
    return (struct chain){whole->latency_s * passed / length, byte_s * message->bytes,
                          whole->hops * passed / length, rounds * message->bytes};
}

/* Data move on round a ring, so they take the long hop that closes it only once. */
static struct chain usual_hop(const struct tracer *tracer, const struct message *message,
                              const struct podsim_route_load *route)
{
    if (tracer->sampled && tracer->lap.hops > 0) {
        struct podsim_group team = podsim_team(&tracer->layout->group, tracer->call);
        double length = podsim_group_ranks(&team) - 1;
        return (struct chain){tracer->lap.latency_s / length, .hops = tracer->lap.hops / length};
    }
    if (message->source < 0)
        return (struct chain){route->latency_s, .hops = route->hops};
    const struct podsim_layout *layout = tracer->layout;
    struct podsim_route_load in =
        podsim_route_load_lumped(layout->topology, podsim_layout_chip(layout, message->source),
                                 podsim_layout_chip(layout, message->from), false);
    return (struct chain){fmin(route->latency_s, in.latency_s), .hops = fmin(route->hops, in.hops)};
}

static struct chain arrival_of(const struct tracer *tracer, const struct message *message,
                               const struct podsim_route_load *route)
{
    if (tracer->sampled && is_stream(tracer))
        return arrival_in_stream(tracer, message);
    struct chain own = {0};
    for (int i = 0; i < route->count; i++) {
        if (route_flows(route, i) == 0)
            continue;
        const struct channel_load *load = &tracer->loads[route->channels[i]];
        double bytes = fmin(load->bytes, load->flows * message->bytes / route->paths);
        double seconds = bytes / bandwidth_of(tracer, route->channels[i]);
        if (seconds > own.transfer_s)
            own = (struct chain){.transfer_s = seconds, .bytes = bytes};
    }
    const struct chain *start = ready_at(tracer, message->from, message->tag.lane);
    struct chain hop = usual_hop(tracer, message, route);
    return (struct chain){start->latency_s + hop.latency_s, start->transfer_s + own.transfer_s,
                          start->hops + hop.hops, start->bytes + own.bytes};
}

static void keep_longer(struct chain *kept, struct chain other)
{
    if (other.latency_s + other.transfer_s > kept->latency_s + kept->transfer_s)
        *kept = other;
}

static bool trace_round(struct tracer *tracer, size_t first, size_t end, struct podsim_error *err)
{
    struct podsim_route_load route;
    for (size_t i = first; i < end; i++) {
        if (!route_of(tracer, &tracer->messages[i], &route, err))
            return false;
        add_load(tracer, &tracer->messages[i], &route);
    }
    for (size_t i = first; i < end; i++) {
        if (!route_of(tracer, &tracer->messages[i], &route, err))
            return false;
        tracer->arrivals[i] = arrival_of(tracer, &tracer->messages[i], &route);
    }
    for (size_t i = first; i < end; i++) {
        const struct message *message = &tracer->messages[i];
        struct chain *sender = ready_at(tracer, message->from, message->tag.lane);
        struct chain arrival = tracer->arrivals[i];
        /* The sender is free before the message lands. */
        keep_longer(sender,
                    (struct chain){fmin(sender->latency_s, arrival.latency_s), arrival.transfer_s,
                                   fmin(sender->hops, arrival.hops), arrival.bytes});
        keep_longer(ready_at(tracer, message->to, message->tag.lane), arrival);
        keep_longer(&tracer->totals.longest, arrival);
    }
    return true;
}

static int by_round(const void *a, const void *b)
{
    const struct message *first = a;
    const struct message *second = b;
    if (first->tag.round != second->tag.round)
        return first->tag.round < second->tag.round ? -1 : 1;
    if (first->tag.lane != second->tag.lane)
        return first->tag.lane - second->tag.lane;
    if (first->incoming != second->incoming)
        return first->incoming - second->incoming;
    return first->from != second->from ? first->from - second->from : first->to - second->to;
}

/* A sampled rank stands for a round by what it sends or, at the end of a line, by what it gets. One
 * that sends to the same peer again is taken to be on a ring. */
static void drop_needless_incoming(struct tracer *tracer)
{
    struct message *sent = NULL;
    struct message *earlier[LANES_TRACED] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tracer->count; i++) {
        struct message message = tracer->messages[i];
        if (message.incoming && sent && message.tag.lane == sent->tag.lane &&
            message.tag.round == sent->tag.round) {
            struct message **last = &earlier[sent->tag.lane % LANES_TRACED];
            if (*last && (*last)->to == sent->to) {
                sent->source = message.from;
                sent->is_on_ring = (*last)->is_on_ring = true;
            }
            *last = sent;
            continue;
        }
        tracer->messages[kept] = message;
        sent = message.incoming ? sent : &tracer->messages[kept];
        kept++;
    }
    tracer->count = kept;
}

static bool trace_rounds(struct tracer *tracer, struct podsim_error *err)
{
    if (!tracer->messages)
        return true;
    qsort(tracer->messages, tracer->count, sizeof *tracer->messages, by_round);
    if (tracer->sampled)
        drop_needless_incoming(tracer);
    for (size_t first = 0, end = 0; first < tracer->count; first = end) {
        while (end < tracer->count &&
               tracer->messages[end].tag.round == tracer->messages[first].tag.round)
            end++;
        if (!trace_round(tracer, first, end, err))
            return false;
    }
    return true;
}

/* Follows the messages gathered so far, and forgets them. */
static bool trace(struct tracer *tracer, struct podsim_error *err)
{
    size_t ranks = tracer->sampled ? 1 : (size_t)podsim_group_ranks(&tracer->layout->group);
    size_t chips = tracer->sampled ? 1 : (size_t)tracer->layout->topology->spec.chips;
    tracer->loads = calloc(chips * LUMPED_CHANNELS, sizeof *tracer->loads);
    tracer->ready = calloc(ranks * LANES_TRACED, sizeof *tracer->ready);
    tracer->arrivals = calloc(tracer->count + 1, sizeof *tracer->arrivals);
    bool done = tracer->loads && tracer->ready && tracer->arrivals ? trace_rounds(tracer, err)
                                                                   : podsim_out_of_memory(err);
    free(tracer->loads);
    free(tracer->ready);
    free(tracer->arrivals);
    tracer->count = 0;
    return done;
}

/* A failed link's traffic lands on its neighbours, which halves what they give. */
static void find_worst_shares(struct tracer *tracer)
{
    const struct podsim_topology *topology = tracer->layout->topology;
    for (int port = 0; port < PODSIM_PORTS; port++)
        tracer->worst_share[port] = 1;
    bool guesses = topology->impaired_links > 0 && !tracer->known;
    for (int link = 0; guesses && link < topology->spec.chips * PODSIM_PORTS; link++) {
        double share = podsim_link_share(topology, link);
        double *worst = &tracer->worst_share[podsim_link_port(link)];
        *worst = fmin(*worst, share > 0 ? share : 0.5);
    }
}

/* The two ranks least alike: the first and last, or the root and the last on its ring. */
static bool trace_samples(struct tracer *tracer, struct podsim_error *err)
{
    const struct podsim_call *call = tracer->call;
    const struct podsim_group *group = &tracer->layout->group;
    int first = 0;
    int last = podsim_group_ranks(group) - 1;
    struct podsim_group team = podsim_team(group, call);
    find_worst_shares(tracer);
    if (tracer->algorithm->symmetry == PODSIM_SAME_ALONG_RING)
        measure_ring(tracer, &team);
    if (podsim_operation_has_root(call->operation)) {
        int ranks = podsim_group_ranks(&team);
        int before = (podsim_ring_position(&team, call->root) + ranks - 1) % ranks;
        first = podsim_team_member(group, call, 0, call->root);
        last = podsim_team_member(group, call, 0, podsim_ring_rank(&team, before));
    }
    return add_rank(tracer, first, err) && trace(tracer, err) && add_rank(tracer, last, err) &&
           trace(tracer, err);
}

static bool trace_all(struct tracer *tracer, struct podsim_error *err)
{
    double messages;
    const struct podsim_group *group = &tracer->layout->group;
    if (!podsim_count_messages(tracer->algorithm, tracer->call, group, &messages, err))
        return false;
    tracer->sampled = true;
    if (!trace_samples(tracer, err))
        return false;
    struct podsim_unit_cell cell = podsim_unit_cell_of(tracer->call, tracer->layout);
    bool in_teams = !podsim_call_is_whole(tracer->call) || (group->islands > 1 && !group->switched);
    double traced = messages / cell.copies * (in_teams ? team_limit_divisor : 1);
    double hops = traced * tracer->totals.hops / fmax(tracer->totals.messages, 1);
    if (tracer->fidelity == PODSIM_ROUGH || traced > max_messages_to_trace ||
        hops > max_hops_to_trace ||
        podsim_ranks_are_symmetric(tracer->algorithm, tracer->call, tracer->layout))
        return true;

    tracer->sampled = false;
    tracer->totals = (struct totals){0};
    for (int rank = 0; rank < podsim_group_ranks(group); rank++)
        if (podsim_unit_cell_contains(&cell, group, rank) && !add_rank(tracer, rank, err))
            return false;
    return trace(tracer, err);
}

/* The sampled ranks had healthy links. What the busiest link loses by a fault holds them up. */
static void add_known_link(struct tracer *tracer)
{
    const struct podsim_busiest *known = tracer->known;
    struct totals *totals = &tracer->totals;
    totals->busiest =
        (struct chain){.transfer_s = known->bytes / known->bytes_per_s, .bytes = known->bytes};
    enum podsim_port port = podsim_link_port(podsim_channel_link(known->channel));
    double healthy_s = known->bytes / podsim_port_speed(tracer->layout->topology, port).bytes_per_s;
    totals->longest.transfer_s += fmax(0, totals->busiest.transfer_s - healthy_s);
}

static struct podsim_estimate estimate_from(const struct totals *totals, double memory_bytes_per_s)
{
    const struct chain *bottleneck = totals->busiest.transfer_s > totals->longest.transfer_s
                                         ? &totals->busiest
                                         : &totals->longest;
    bool memory_is_free = memory_bytes_per_s == 0;
    struct podsim_estimate estimate = {
        .latency_s = totals->longest.latency_s,
        .transfer_s = bottleneck->transfer_s,
        .memory_s = memory_is_free ? 0 : totals->memory_bytes / memory_bytes_per_s,
        .hops = totals->longest.hops,
        .link_bytes = bottleneck->bytes,
        .memory_bytes = memory_is_free ? 0 : totals->memory_bytes,
    };
    estimate.time_s = estimate.latency_s + estimate.transfer_s + estimate.memory_s;
    return estimate;
}

static bool estimate(struct tracer tracer, struct podsim_estimate *out, struct podsim_error *err)
{
    tracer.router = podsim_router_create(tracer.layout->topology, err);
    bool done = tracer.router && trace_all(&tracer, err);
    podsim_router_destroy(tracer.router);
    podsim_plan_release(&tracer.plan);
    free(tracer.messages);
    if (done && tracer.sampled && tracer.known)
        add_known_link(&tracer);
    if (done)
        *out = estimate_from(&tracer.totals, tracer.layout->memory_bytes_per_s);
    return done;
}

bool podsim_estimate_with(enum podsim_fidelity fidelity, const struct podsim_algorithm *algorithm,
                          const struct podsim_call *call, const struct podsim_layout *layout,
                          struct podsim_estimate *out, struct podsim_error *err)
{
    return estimate((struct tracer){algorithm, call, layout, .fidelity = fidelity}, out, err);
}

bool podsim_estimate_knowing(struct podsim_busiest busiest,
                             const struct podsim_algorithm *algorithm,
                             const struct podsim_call *call, const struct podsim_layout *layout,
                             struct podsim_estimate *out, struct podsim_error *err)
{
    const struct podsim_busiest *known = busiest.channel >= 0 ? &busiest : NULL;
    return estimate((struct tracer){algorithm, call, layout, PODSIM_DETAILED, .known = known}, out,
                    err);
}
