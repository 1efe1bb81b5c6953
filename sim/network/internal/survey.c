#include "sim/network/internal/survey.h"

#include "collective/algorithms.h"
#include "sim/network/internal/round_groups.h"
#include "sim/network/internal/sample_place.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 3, DIRECTIONS = 2 * PODSIM_PORTS };
enum way { OUT, IN, WAYS };

/* Past so many hops for one rank, neighbouring runs are taken to share a route too. */
static const double most_hops = 5e5;

static const double most_usual_hops = 16; /* of a path, on average, round a ring */

/* Messages in a row to or from one peer, which share a route. */
struct run {
    int peer;
    double messages;
    double bytes;
};

/* What one rank's messages add up to. */
struct sample {
    const struct collective_instance *instance;
    const struct round_groups *groups;
    struct podsim_router *router;
    int rank;
    struct run runs[WAYS];
    double own_link_s[WAYS][DIRECTIONS]; /* on its first or last hops */
    double own_link_bytes[WAYS][DIRECTIONS];
    double port_bytes[PODSIM_PORTS]; /* of its sends, on all their hops */
    double memory_bytes;
    double latency_s; /* of the longest route into it in each round */
    double rounds, stages, ends, paths, hops, turns;
    bool has_lanes, lanes_drift;
};

static enum podsim_port port_of(int channel)
{
    return podsim_link_port(podsim_channel_link(channel));
}

static bool route_of(const struct sample *sample, enum way way, struct podsim_route *route,
                     struct podsim_error *err)
{
    int own = podsim_layout_chip(sample->instance->layout, sample->rank);
    int peer = podsim_layout_chip(sample->instance->layout, sample->runs[way].peer);
    return podsim_route(sample->router, way == OUT ? own : peer, way == OUT ? peer : own, route,
                        err);
}

static void add_run(struct sample *sample, enum way way, const struct podsim_route *route)
{
    const struct run *run = &sample->runs[way];
    double bytes = run->bytes / route->paths;
    for (int path = 0; path < route->paths; path++) {
        int channel = route->channels[path * route->hops + (way == OUT ? 0 : route->hops - 1)];
        sample->own_link_bytes[way][channel % DIRECTIONS] += bytes;
        sample->own_link_s[way][channel % DIRECTIONS] +=
            bytes /
            podsim_topology_link(sample->instance->layout->topology, podsim_channel_link(channel))
                .speed.bytes_per_s;
    }
    for (int i = 0; way == OUT && i < route->paths * route->hops; i++)
        sample->port_bytes[port_of(route->channels[i])] += bytes;
    sample->ends += run->messages;
    sample->paths += run->messages * route->paths;
    sample->hops += run->messages * route->paths * route->hops;
    if (port_of(route->channels[0]) != port_of(route->channels[route->hops - 1]))
        sample->turns += run->messages;
}

/* How many like steps this one stands for. */
static double weight_of(const struct sample *sample, const struct podsim_step *step)
{
    return podsim_step_has_peer(step) ? round_weight(sample->groups, step->tag.round) : 1;
}

static bool goes(const struct podsim_step *step, enum way way)
{
    return podsim_step_has_peer(step) && (step->action == PODSIM_SEND) == (way == OUT);
}

static int peers_in_a_run(const struct sample *sample, const struct podsim_plan *plan, enum way way)
{
    double peers = 0;
    for (int i = 0, last = -1; i < plan->count; i++) {
        if (goes(&plan->steps[i], way) && plan->steps[i].peer != last) {
            last = plan->steps[i].peer;
            peers++;
        }
    }
    const int *size = sample->instance->view->spec.shape.size;
    return sample_stride((int)ceil(peers * (size[0] + size[1] + size[2]) / 4 / most_hops),
                         instance_ranks(sample->instance));
}

/* Adds the messages of one way from `first` on that have so many peers, and returns the step after.
 */
static int gather_run(struct sample *sample, const struct podsim_plan *plan, int first,
                      enum way way, int peers)
{
    struct run *run = &sample->runs[way];
    *run = (struct run){0};
    int end = first;
    for (int last = -1, met = 0; end < plan->count; end++) {
        const struct podsim_step *step = &plan->steps[end];
        if (!goes(step, way))
            continue;
        met += step->peer != last;
        if (met > peers)
            break;
        last = step->peer;
        run->peer = met <= (peers + 1) / 2 ? last : run->peer;
        run->messages += weight_of(sample, step);
        run->bytes += weight_of(sample, step) * instance_message_bytes(sample->instance, step);
    }
    return end;
}

/* Lanes do not wait for each other, so one stands for a round. Between hosts, every rank has some
 * lane that comes over the network, but no data do so in every round. */
struct round_latency {
    int lane;
    double latency_s; /* 0 until a message comes in */
};

static void note_latency(struct round_latency *round, int lane, double latency_s)
{
    if (round->latency_s == 0 || lane < round->lane)
        *round = (struct round_latency){lane, latency_s};
    else if (lane == round->lane)
        round->latency_s = fmax(round->latency_s, latency_s);
}

static bool add_way(struct sample *sample, const struct podsim_plan *plan, enum way way,
                    struct podsim_error *err)
{
    g_autofree struct round_latency *rounds = allocate((size_t)sample->rounds, sizeof *rounds);
    int peers = peers_in_a_run(sample, plan, way);
    for (int first = 0, end; first < plan->count; first = end) {
        end = gather_run(sample, plan, first, way, peers);
        struct podsim_route route;
        if (sample->runs[way].messages == 0)
            break;
        if (!route_of(sample, way, &route, err))
            return false;
        add_run(sample, way, &route);
        for (const struct podsim_step *step = plan->steps + first;
             way == IN && step < plan->steps + end; step++)
            if (goes(step, IN))
                note_latency(&rounds[step->tag.round % (int)sample->rounds], step->tag.lane,
                             route.latency_s);
    }
    for (int round = 0; round < (int)sample->rounds; round++)
        sample->latency_s += round_weight(sample->groups, round) * rounds[round].latency_s;
    return true;
}

/* The most sends that follow one another, where a receive counts as its peer's send. */
static int count_stages(const struct podsim_plan *plan)
{
    g_autofree int *stages = allocate((size_t)plan->count + 1, sizeof *stages);
    int most = 0;
    for (int i = 0; i < plan->count; i++) {
        const struct podsim_step *step = &plan->steps[i];
        int before = stages[step->after[0] + 1]; /* PODSIM_AT_ONCE is -1 */
        if (step->action == PODSIM_JOIN)
            before = MAX(before, stages[step->after[1] + 1]);
        stages[i + 1] =
            step->action == PODSIM_SEND ? before + 1 : MAX(before, podsim_step_has_peer(step));
        most = MAX(most, stages[i + 1]);
    }
    return most;
}

static void note_lanes(struct sample *sample, const struct podsim_plan *plan)
{
    for (int i = 0; i < plan->count && !sample->has_lanes; i++)
        sample->has_lanes = plan->steps[i].tag.lane > 0;
    g_autofree bool *joins = allocate((size_t)sample->rounds, sizeof *joins);
    sample->lanes_drift = sample->has_lanes && !mark_lane_joins(plan, (int)sample->rounds, joins);
}

static bool take_sample(struct sample *sample, struct podsim_plan *plan, struct podsim_error *err)
{
    if (!round_groups_plan(sample->groups, sample->instance, sample->rank, plan, err))
        return false;
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        sample->memory_bytes +=
            weight_of(sample, step) * instance_memory_bytes(sample->instance, step);
        if (podsim_step_has_peer(step))
            sample->rounds = fmax(sample->rounds, step->tag.round + 1.0);
    }
    /* A user's algorithm may number its rounds with gaps. */
    sample->rounds = fmin(sample->rounds, plan->count + 2.0 * instance_ranks(sample->instance));
    note_lanes(sample, plan);
    sample->stages = sample->rounds == 1 ? count_stages(plan) : sample->rounds;
    return sample->rounds == 0 ||
           (add_way(sample, plan, OUT, err) && add_way(sample, plan, IN, err));
}

/* What must pass through the rank itself. */
static double own_bound_s(const struct sample *sample)
{
    double bound_s = sample->memory_bytes > 0
                         ? sample->memory_bytes / sample->instance->view->memory_bytes_per_s
                         : 0;
    for (int i = 0; i < WAYS * DIRECTIONS; i++)
        bound_s = fmax(bound_s, sample->own_link_s[i / DIRECTIONS][i % DIRECTIONS]);
    return bound_s;
}

/* The same if its links were healthy. */
static double own_healthy_bound_s(const struct sample *sample)
{
    const struct podsim_topology *topology = sample->instance->layout->topology;
    double bound_s = 0;
    for (enum way way = 0; way < WAYS; way++)
        for (int i = 0; i < DIRECTIONS; i++)
            if (sample->own_link_bytes[way][i] > 0)
                bound_s = fmax(bound_s, sample->own_link_bytes[way][i] /
                                            podsim_port_speed(topology, port_of(i)).bytes_per_s);
    return bound_s;
}

/* What holds if every rank has at least as much to do as this one. */
static double typical_bound_s(const struct sample *sample)
{
    const struct podsim_topology *topology = sample->instance->layout->topology;
    double ranks_a_channel = instance_ranks(sample->instance) / (2.0 * topology->spec.chips);
    double bound_s = sample->latency_s;
    for (enum podsim_port port = 0; port < PODSIM_PORTS; port++)
        if (sample->port_bytes[port] > 0)
            bound_s = fmax(bound_s, sample->port_bytes[port] * ranks_a_channel /
                                        podsim_port_speed(topology, port).bytes_per_s);
    return bound_s;
}

static double flows_on_a_link(const struct sample *sample, bool is_root)
{
    double used[WAYS] = {0};
    for (int i = 0; i < WAYS * DIRECTIONS; i++)
        used[i / DIRECTIONS] += sample->own_link_s[i / DIRECTIONS][i % DIRECTIONS] > 0;
    double flows = is_root ? sample->paths : sample->hops / WAYS;
    return flows / fmax(sample->stages, 1) / fmax(1, fmax(used[OUT], used[IN]));
}

/* The first rank may be a root or a leader, with far more peers than the rest. */
static double messages_of_all(const struct sample samples[SAMPLES])
{
    const struct collective_instance *instance = samples->instance;
    double ranks = instance_ranks(instance);
    if (has_ring_of_leaders(instance))
        return instance->layout->group.islands * samples->ends / WAYS + ranks;
    return (samples->ends + (ranks - 1) * fmax(samples[1].ends, samples[2].ends)) / WAYS;
}

static struct survey sum_up(const struct sample samples[SAMPLES], bool has_root)
{
    struct survey survey = {.max_flows = 1};
    double ends = 0;
    double paths = 0;
    double hops = 0;
    double turns = 0;
    double typical_s = INFINITY;
    for (const struct sample *sample = samples; sample < samples + SAMPLES; sample++) {
        ends += sample->ends;
        paths += sample->paths;
        hops += sample->hops;
        turns += sample->turns;
        survey.rounds = fmax(survey.rounds, sample->rounds);
        survey.has_lanes |= sample->has_lanes;
        survey.lanes_drift |= sample->lanes_drift;
        survey.stages = fmax(survey.stages, sample->stages);
        survey.max_flows =
            fmax(survey.max_flows, flows_on_a_link(sample, has_root && sample == samples));
        survey.bound_s = fmax(survey.bound_s, own_bound_s(sample));
        survey.healthy_bound_s = fmax(survey.healthy_bound_s, own_healthy_bound_s(sample));
        typical_s = fmin(typical_s, typical_bound_s(sample));
    }
    survey.messages = messages_of_all(samples);
    survey.mean_paths = paths / fmax(ends, 1);
    survey.mean_hops = hops / fmax(paths, 1);
    survey.turning_share = turns / fmax(ends, 1);
    survey.healthy_bound_s = fmax(survey.healthy_bound_s, has_root ? 0 : typical_s);
    survey.bound_s = fmax(survey.bound_s, survey.healthy_bound_s);
    return survey;
}

static bool take_samples(const struct collective_instance *instance, struct sample *samples,
                         int count, struct podsim_error *err)
{
    int ranks = instance_ranks(instance);
    int first = instance_root(instance);
    const int chosen[SAMPLES] = {first, (first + ranks * 2 / 5 + 1) % ranks,
                                 (first + ranks - 1) % ranks};
    struct podsim_router *router = checked(podsim_router_create(instance->layout->topology, NULL));
    struct podsim_plan plan = {0};
    struct round_groups groups = round_groups_for_a_look(instance);
    bool taken = true;
    for (int i = 0; taken && i < count; i++) {
        samples[i] = (struct sample){instance, &groups, router, .rank = chosen[i]};
        taken = take_sample(&samples[i], &plan, err);
    }
    round_groups_release(&groups);
    podsim_plan_release(&plan);
    podsim_router_destroy(router);
    return taken;
}

/* The first rank and the last are at the hop that closes a ring, which may be unlike the rest. */
static void discount_closing_hop(struct sample samples[SAMPLES])
{
    double usual = samples[1].hops / fmax(samples[1].paths, 1);
    for (struct sample *it = samples; usual <= most_usual_hops && it < samples + SAMPLES; it++)
        if (it->hops > most_usual_hops * it->paths)
            it->hops = usual * it->paths;
}

bool survey_take(const struct collective_instance *instance, struct survey *out,
                 struct podsim_error *err)
{
    struct sample samples[SAMPLES];
    if (!take_samples(instance, samples, SAMPLES, err))
        return false;
    if (instance->algorithm == &podsim_ring || instance->algorithm == &podsim_axis_ring)
        discount_closing_hop(samples);
    *out = sum_up(samples, podsim_operation_has_root(instance->call->operation));
    return true;
}

bool survey_first_rank(const struct collective_instance *instance, struct survey *out,
                       struct podsim_error *err)
{
    struct sample sample;
    if (!take_samples(instance, &sample, 1, err))
        return false;
    *out = (struct survey){.bound_s = fmax(own_bound_s(&sample), own_healthy_bound_s(&sample)),
                           own_healthy_bound_s(&sample)};
    return true;
}
