#include "sim/network/internal/summed_rounds.h"

#include "sim/network/internal/channel_sums.h"
#include "sim/network/internal/fold.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { LANES = 64 };

/* Messages that keep to one axis load only their own line, so a few lines show the busiest link.
 * Those that turn do not. */
static const double most_planned = 1e6;
static const double most_planned_if_turning = 12e6;

/* Past so many hops in all, one in several of the long messages carries the bytes of all. */
static const double most_hops = 2e8;
enum { LONG_HOPS = 128 };

struct round_message {
    int from, to; /* chips */
    float bytes;
    int lane;
};

struct round {
    LIST(struct round_message) messages; /* sender by sender */
    double memory_bytes;                 /* the most that a receiver reduces */
    uint64_t gathering_lanes;
};

struct round_summer {
    const struct collective_instance *instance;
    struct resources *resources;
    struct podsim_router *router;
    struct round *rounds;
    bool *joins; /* by round: its messages wait for every lane */
    int round_count;
    bool thins;
    double copies; /* of each planned rank, on its uplink */
    double *bytes; /* by channel, in the present round and lane */
    struct int_list loaded;
    double messages;
};

struct rank_choice {
    const struct podsim_topology_spec *spec;
    bool *is_chosen; /* by chip */
    int left;
};

static void choose_chip(struct rank_choice *choice, int chip)
{
    if (chip < choice->spec->chips && !choice->is_chosen[chip] && choice->left > 0) {
        choice->is_chosen[chip] = true;
        choice->left--;
    }
}

/* A link to a hub carries only its own chip's messages, so a few islands are enough. */
static void choose_line(struct rank_choice *choice, int chip, int axis)
{
    int length = axis == ISLANDS ? MIN(choice->spec->islands, 3) : choice->spec->shape.size[axis];
    for (int i = 0; i < length; i++) {
        struct shift shift = {0};
        *shift_component(&shift, axis) = i % 2 == 0 ? i / 2 : -(i + 1) / 2;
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
    struct rank_choice choice = {spec, allocate(spec->chips, sizeof(bool)), most};
    int root = instance_root(instance);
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

static void add_plan(struct round_summer *summer, const struct round_groups *groups, int rank,
                     const struct podsim_plan *plan)
{
    const struct collective_instance *instance = summer->instance;
    int from = podsim_layout_chip(instance->layout, rank);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (!podsim_step_has_peer(step) || round_weight(groups, step->tag.round) == 0)
            continue;
        struct round *round = &summer->rounds[MIN(step->tag.round, summer->round_count - 1)];
        round->memory_bytes = fmax(round->memory_bytes, instance_memory_bytes(instance, step));
        if (step->action == PODSIM_RECEIVE && (instance->call->operation == PODSIM_REDUCE ||
                                               instance->call->operation == PODSIM_GATHER))
            round->gathering_lanes |= (uint64_t)1 << step->tag.lane % LANES;
        if (step->action == PODSIM_SEND)
            APPEND(round->messages,
                   (struct round_message){from, podsim_layout_chip(instance->layout, step->peer),
                                          (float)instance_message_bytes(instance, step),
                                          step->tag.lane % LANES});
    }
    if (podsim_call_symmetry(instance->algorithm, instance->call) != PODSIM_SAME_ALONG_RING)
        mark_lane_joins(plan, summer->round_count, summer->joins);
}

/* How many messages this one stands for, or 0. */
static int copies_of(const struct round_summer *summer, const struct round_message *message)
{
    if (!summer->thins)
        return 1;
    const struct podsim_topology_spec *spec = &summer->instance->layout->topology->spec;
    struct shift shift = shift_between(spec, message->from, message->to);
    int hops = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int along = abs(shift.along[axis]);
        hops = MAX(hops, spec->wrap[axis] ? MIN(along, spec->shape.size[axis] - along) : along);
    }
    int stride = hops / LONG_HOPS | 1;
    return message->from % stride == 0 ? stride : 0;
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

/* Data move on from round to round, so they meet each sender's longest route as often. A hub waits
 * for the furthest of the senders that it gathers from. */
static bool add_lane(struct round_summer *summer, const struct round *round, int lane,
                     double weight, double *clock_s, struct podsim_error *err)
{
    double latencies_s = 0;
    double longest_s = 0;
    double furthest_s = 0;
    int senders = 0;
    for (size_t i = 0, before = SIZE_MAX; i < round->messages.count; i++) {
        const struct round_message *message = &round->messages.items[i];
        int copies = message->lane == lane ? copies_of(summer, message) : 0;
        struct podsim_route route;
        if (copies == 0)
            continue;
        if (!podsim_route(summer->router, message->from, message->to, &route, err))
            return false;
        add_route(summer, &route, (double)copies * message->bytes);
        add_to_uplinks(summer->resources, summer->instance->view, message->from, message->to,
                       weight * message->bytes, copies * summer->copies);
        bool is_new = before == SIZE_MAX || round->messages.items[before].from != message->from;
        senders += is_new;
        furthest_s = fmax(furthest_s, route.latency_s);
        longest_s = is_new ? 0 : longest_s;
        latencies_s += fmax(0, route.latency_s - longest_s);
        longest_s = fmax(longest_s, route.latency_s);
        before = i;
        summer->messages++;
    }
    double memory_s = round->memory_bytes > 0
                          ? round->memory_bytes / summer->instance->view->memory_bytes_per_s
                          : 0;
    double latency_s =
        round->gathering_lanes >> lane & 1 ? furthest_s : latencies_s / MAX(senders, 1);
    *clock_s += weight * (drain(summer, weight) + latency_s + memory_s);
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
    double busiest_s = 0;
    for (size_t i = 0; i < summer->resources->list.count; i++)
        busiest_s = fmax(busiest_s, resource_busy_s(&summer->resources->list.items[i]));
    *time_s = fmax(latest(clocks_s), busiest_s);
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
        planned = round_groups_plan(groups, instance, rank, &plan, err);
        if (planned)
            add_plan(summer, groups, rank, &plan);
        count++;
    }
    podsim_plan_release(&plan);
    summer->copies = instance_ranks(instance) / (double)count;
    return planned;
}

bool summed_rounds_find(const struct collective_instance *instance, const struct survey *survey,
                        const struct round_groups *groups, const struct network_view *sampled_as,
                        struct resources *resources, struct summed_load *out,
                        struct podsim_error *err)
{
    int ranks = instance_ranks(instance);
    int rounds = (int)survey->rounds;
    double kept = groups->sampled.count > 0 ? (double)groups->sampled.count / rounds : 1;
    double each = fmax(1, kept * survey->messages / ranks);
    bool turns = survey->turning_share > 0.1 || instance->view->chips.count > 0 || kept < 1;
    double most = fmin(ranks, fmax(4, (turns ? most_planned_if_turning : most_planned) / each));
    /* On a single axis, a sample of lines is all the ranks. */
    const struct podsim_group *group = &instance->layout->group;
    if (group->shape.axes == 1 && !group->switched && each * ranks <= most_planned_if_turning)
        most = ranks;
    g_autofree bool *is_chosen = choose_ranks(instance, sampled_as, (int)most);
    struct round_summer summer = {
        instance,
        resources,
        checked(podsim_router_create(instance->layout->topology, NULL)),
        allocate(rounds, sizeof *summer.rounds),
        allocate(rounds, sizeof *summer.joins),
        rounds,
        .thins = most * each * survey->mean_paths * survey->mean_hops > most_hops,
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
