#include "sim/network/internal/summed_rounds.h"

#include "sim/network/internal/channel_sums.h"
#include "sim/network/internal/fold.h"
#include "sim/network/internal/plan_symmetry.h"
#include "sim/network/internal/sample_place.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { LANES = 64, FEWEST_PLANNED = 16, SHORTEST_LINE = 3 };
enum { LINES_IN_A_SAMPLE = 8 }; /* at least, so no line takes more than its share of the ranks */

/* Messages that keep to one axis load only their own line, so a few lines show the busiest link.
 * Those that turn do not. */
static const double most_planned = 1e6;
static const double most_planned_if_turning = 12e6;

/* Past so many hops in all, one of several messages carries the bytes of all, in rounds where that
 * leaves each chip enough. */
static const double most_hops = 2e8;
static const double enough_hops_a_chip = 128;

struct round_message {
    int from, to; /* chips */
    float bytes;
    int lane;
};

struct round {
    LIST(struct round_message) messages; /* planned rank by planned rank */
    double memory_bytes;                 /* the most that a receiver reduces */
};

struct round_summer {
    const struct collective_instance *instance;
    const struct plan_symmetry *symmetry;
    struct resources *resources;
    struct podsim_router *router;
    struct round *rounds;
    bool *joins; /* by round: its messages wait for every lane */
    int round_count;
    bool thins;
    bool gathers;  /* so messages are taken from their receivers' plans */
    double copies; /* of each planned rank, on its uplink */
    double *bytes; /* by channel, in the present round and lane */
    struct int_list loaded;
    double messages;
};

struct rank_choice {
    const struct podsim_topology_spec *spec;
    bool *is_chosen; /* by chip */
    int left;
    int longest_line; /* that is taken whole; of a longer one, only so many */
    int root;
};

static void choose_chip(struct rank_choice *choice, int chip)
{
    if (chip < choice->spec->chips && !choice->is_chosen[chip] && choice->left > 0) {
        choice->is_chosen[chip] = true;
        choice->left--;
    }
}

/* A link to a hub carries only its own chip's messages, so a few islands are enough. The chip in
 * line with the root comes first, since it has the messages that go far. */
static void choose_line(struct rank_choice *choice, int chip, int axis)
{
    int length = axis == ISLANDS ? MIN(choice->spec->islands, 3) : choice->spec->shape.size[axis];
    struct shift to_root = shift_between(choice->spec, chip, choice->root);
    if (axis != ISLANDS)
        choose_chip(choice, shifted_chip(choice->spec, chip,
                                         shift_along(axis, *shift_component(&to_root, axis))));
    for (int i = 0; i < MIN(length, choice->longest_line); i++) {
        struct shift shift = shift_along(axis, i % 2 == 0 ? i / 2 : -(i + 1) / 2);
        choose_chip(choice, shifted_chip(choice->spec, chip, shift));
    }
}

static void choose_lines(struct rank_choice *choice, int chip)
{
    for (int axis = 0; axis <= ISLANDS; axis++)
        choose_line(choice, chip, axis);
}

/* The detours round a failed link add to the loads of the lines beside it. */
static void choose_near_fault(struct rank_choice *choice, const struct impairment *fault)
{
    int chip = podsim_link_chip((int)fault->link);
    choose_lines(choice, chip);
    for (int side = 0; fault->share == 0 && side < 2 * PODSIM_AXES; side++) {
        struct shift shift = {0};
        shift.along[side / 2] = side % 2 == 0 ? 1 : -1;
        choose_lines(choice, shifted_chip(choice->spec, chip, shift));
    }
}

static int by_share(const void *a, const void *b)
{
    const struct impairment *first = a;
    const struct impairment *second = b;
    return first->share != second->share ? (first->share > second->share) * 2 - 1
                                         : (int)(first->link - second->link);
}

/* By chip. The caller frees it. */
static bool *choose_ranks(const struct collective_instance *instance,
                          const struct network_view *view, int most)
{
    const struct podsim_layout *layout = instance->layout;
    const struct podsim_topology_spec *spec = &layout->topology->spec;
    int ranks = instance_ranks(instance);
    int root = instance_root(instance);
    struct rank_choice choice = {spec, allocate(spec->chips, sizeof(bool)), most,
                                 MAX(most / LINES_IN_A_SAMPLE, SHORTEST_LINE),
                                 podsim_layout_chip(layout, root)};
    for (int rank = 0; rank < (most < ranks ? 1 : ranks); rank++)
        choose_chip(&choice, podsim_layout_chip(layout, (root + rank) % ranks));
    size_t count = view->impairments.count;
    g_autofree struct impairment *faults =
        duplicate(view->impairments.items, count, sizeof *faults);
    qsort(faults, count, sizeof *faults, by_share);
    for (size_t i = 0; i < count && choice.left > most / 4; i++)
        choose_near_fault(&choice, &faults[i]);
    const int *size = spec->shape.size;
    const int centre[PODSIM_AXES] = {size[0] / 2, size[1] / 2, size[2] / 2};
    choose_lines(&choice, podsim_layout_chip(layout, root));
    choose_lines(&choice, podsim_shape_index(&spec->shape, centre));
    choose_lines(&choice, podsim_layout_chip(layout, ranks - 1));
    return choice.is_chosen;
}

/* The plan is that of `model`, which the rank is like. */
static void add_plan(struct round_summer *summer, const struct round_groups *groups, int rank,
                     int model, const struct podsim_plan *plan)
{
    const struct collective_instance *instance = summer->instance;
    int own = podsim_layout_chip(instance->layout, rank);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (!podsim_step_has_peer(step) || round_weight(groups, step->tag.round) == 0)
            continue;
        struct round *round = &summer->rounds[MIN(step->tag.round, summer->round_count - 1)];
        round->memory_bytes = fmax(round->memory_bytes, instance_memory_bytes(instance, step));
        if ((step->action == PODSIM_SEND) == summer->gathers)
            continue;
        int peer = podsim_layout_chip(
            instance->layout, plan_symmetry_move(summer->symmetry, step->peer, model, rank));
        APPEND(round->messages,
               (struct round_message){summer->gathers ? peer : own, summer->gathers ? own : peer,
                                      (float)instance_message_bytes(instance, step),
                                      step->tag.lane % LANES});
    }
    if (podsim_call_symmetry(instance->algorithm, instance->call) != PODSIM_SAME_ALONG_RING)
        mark_lane_joins(plan, summer->round_count, summer->joins);
}

/* How many messages each that is routed stands for. */
static int stride_in(const struct round_summer *summer, const struct round *round, int lane)
{
    const struct podsim_topology *topology = summer->instance->layout->topology;
    double hops = 0;
    for (size_t i = 0; summer->thins && i < round->messages.count; i++) {
        const struct round_message *message = &round->messages.items[i];
        if (message->lane == lane)
            hops += podsim_topology_distance(topology, message->from, message->to);
    }
    return sample_stride((int)(hops / topology->spec.chips / enough_hops_a_chip),
                         2 * topology->spec.chips);
}

static void add_route(struct round_summer *summer, const struct podsim_route *route, double bytes)
{
    for (int i = 0; bytes > 0 && i < route->paths * route->hops; i++) {
        if (summer->bytes[route->channels[i]] == 0)
            APPEND(summer->loaded, route->channels[i]);
        summer->bytes[route->channels[i]] += bytes / route->paths;
    }
}

/* Moves so many rounds' loads to the resources, and returns the time of the busiest in one. */
static double drain(struct round_summer *summer, double weight)
{
    double time_s = 0;
    for (size_t i = 0; i < summer->loaded.count; i++) {
        int channel = summer->loaded.items[i];
        int index = resources_find_channel(summer->resources, summer->instance, channel);
        struct resource *resource = &summer->resources->list.items[index];
        struct resource in_round = *resource;
        in_round.bytes = summer->bytes[channel];
        time_s = fmax(time_s, resource_busy_s(&in_round));
        resource->bytes += weight * in_round.bytes;
        summer->bytes[channel] = 0;
    }
    summer->loaded.count = 0;
    return time_s;
}

/* Data move on from round to round, so they meet each rank's longest route as often. */
static bool add_lane(struct round_summer *summer, const struct round *round, int lane,
                     double weight, double *clock_s, struct podsim_error *err)
{
    double latencies_s = 0;
    double longest_s = 0;
    int ranks = 0;
    int copies = stride_in(summer, round, lane);
    int met = 0;
    int last = -1;
    for (size_t i = 0; i < round->messages.count; i++) {
        const struct round_message *message = &round->messages.items[i];
        struct podsim_route route;
        if (message->lane != lane || met++ % copies != copies / 2)
            continue;
        if (!podsim_route(summer->router, message->from, message->to, &route, err))
            return false;
        add_route(summer, &route, (double)copies * message->bytes);
        add_to_uplinks(summer->resources, summer->instance->view, message->from, message->to,
                       weight * message->bytes, copies * summer->copies);
        int planned = summer->gathers ? message->to : message->from;
        ranks += planned != last;
        longest_s = planned != last ? 0 : longest_s;
        latencies_s += fmax(0, route.latency_s - longest_s);
        longest_s = fmax(longest_s, route.latency_s);
        last = planned;
        summer->messages++;
    }
    double memory_s = round->memory_bytes > 0
                          ? round->memory_bytes / summer->instance->view->memory_bytes_per_s
                          : 0;
    *clock_s += weight * (drain(summer, weight) + latencies_s / MAX(ranks, 1) + memory_s);
    return true;
}

static double latest(const double clocks_s[LANES])
{
    double latest_s = 0;
    for (int lane = 0; lane < LANES; lane++)
        latest_s = MAX(latest_s, clocks_s[lane]);
    return latest_s;
}

/* Lanes may share links, so the whole takes at least as long as the busiest. */
static bool add_rounds(struct round_summer *summer, const struct round_groups *groups,
                       double *time_s, struct podsim_error *err)
{
    double clocks_s[LANES] = {0};
    for (int index = 0; index < summer->round_count; index++) {
        const struct round *round = &summer->rounds[index];
        uint64_t lanes = 0;
        for (size_t i = 0; i < round->messages.count; i++)
            lanes |= (uint64_t)1 << round->messages.items[i].lane;
        double joined_s = summer->joins[index] ? latest(clocks_s) : 0;
        for (int lane = 0; lanes && lane < LANES; lane++) {
            clocks_s[lane] = MAX(clocks_s[lane], joined_s);
            if (lanes >> lane & 1 &&
                !add_lane(summer, round, lane, round_weight(groups, index), &clocks_s[lane], err))
                return false;
        }
    }
    *time_s = fmax(latest(clocks_s), resources_busiest_s(summer->resources));
    return true;
}

static bool add_plans(struct round_summer *summer, const struct round_groups *groups,
                      const bool *is_chosen, struct podsim_error *err)
{
    const struct collective_instance *instance = summer->instance;
    struct podsim_plan plan = {0};
    bool planned = true;
    int count = 0;
    for (int rank = 0; planned && rank < instance_ranks(instance); rank++) {
        if (!is_chosen[podsim_layout_chip(instance->layout, rank)])
            continue;
        int model = summer->symmetry->is_ring ? 0 : rank;
        planned =
            (model != rank && count > 0) || round_groups_plan(groups, instance, model, &plan, err);
        if (planned)
            add_plan(summer, groups, rank, model, &plan);
        count++;
    }
    podsim_plan_release(&plan);
    summer->copies = instance_ranks(instance) / (double)count;
    return planned;
}

/* `each` is the messages of one. */
static double ranks_to_plan(const struct collective_instance *instance, const struct survey *survey,
                            double each, bool samples_rounds)
{
    const struct podsim_group *group = &instance->layout->group;
    const int *size = group->shape.size;
    double ranks = instance_ranks(instance);
    bool turns = survey->turning_share > 0.1 || instance->view->chips.count > 0 || samples_rounds;
    double most = fmax(FEWEST_PLANNED, (turns ? most_planned_if_turning : most_planned) / each);
    /* A part of a line shows the loads only of messages to neighbours, or of a root's. */
    bool needs_whole_lines = survey->mean_hops > 2 && !group->switched &&
                             LINES_IN_A_SAMPLE * MAX(size[0], MAX(size[1], size[2])) > most;
    return needs_whole_lines && each * ranks <= most_planned_if_turning ? ranks : fmin(ranks, most);
}

bool summed_rounds_find(const struct collective_instance *instance, const struct survey *survey,
                        const struct round_groups *groups, const struct network_view *sampled_as,
                        struct resources *resources, struct summed_load *out,
                        struct podsim_error *err)
{
    struct plan_symmetry symmetry;
    if (!plan_symmetry_find(instance, &symmetry, err))
        return false;
    int ranks = instance_ranks(instance);
    int rounds = (int)survey->rounds;
    /* One plan serves a whole ring, and most ranks beside leaders have next to none. */
    bool takes_all = symmetry.is_ring || has_ring_of_leaders(instance);
    double kept = takes_all || groups->sampled.count > 0 ? round_groups_share(groups, instance) : 1;
    double each = fmax(1, kept * survey->messages / ranks);
    double most = takes_all ? ranks : ranks_to_plan(instance, survey, each, kept < 1);
    g_autofree bool *is_chosen = choose_ranks(instance, sampled_as, (int)most);
    struct round_summer summer = {
        instance,
        &symmetry,
        resources,
        checked(podsim_router_create(instance->layout->topology, NULL)),
        allocate(rounds, sizeof *summer.rounds),
        allocate(rounds, sizeof *summer.joins),
        rounds,
        .thins = most * each * survey->mean_paths * survey->mean_hops > most_hops,
        .gathers = instance->call->operation == PODSIM_REDUCE ||
                   instance->call->operation == PODSIM_GATHER,
        .bytes = allocate((size_t)resources->chips * CHIP_CHANNELS, sizeof *summer.bytes)};
    bool found = add_plans(&summer, groups, is_chosen, err) &&
                 add_rounds(&summer, groups, &out->time_s, err);
    out->messages = summer.messages;
    podsim_router_destroy(summer.router);
    for (int round = 0; round < rounds; round++)
        free(summer.rounds[round].messages.items);
    free(summer.rounds);
    free(summer.joins);
    free(summer.bytes);
    free(summer.loaded.items);
    return found;
}
