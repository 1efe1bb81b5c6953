/* Senders that queue for a busy receiver go on together to its neighbours, and queue again. Only
 * neighbouring rounds show that, so the sample is of runs: the rounds along the last axis of a
 * grid.
 */
#include "sim/network/internal/round_sample.h"

#include "collective/algorithms.h"
#include "sim/network/internal/sample_place.h"
#include "support/table.h"
#include "topology/internal.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Where senders queue, runs that seem alike differ by tens of per cent. */
enum { FEWEST_RUNS = 3, FEWEST_ROUNDS = 96, FEWEST_WITH_QUEUES = 512 };

/* Of a run that is too long to keep whole, pieces of so many rounds are kept. */
enum { PIECE = 16, FEWEST_PIECES = 4 };

enum { BLOCKS_ON_A_GRID = 8, BLOCKS_IN_A_ROW = 2 };

/* Rounds are named here by their shift, which is one more than their number. */
struct run {
    int first_shift;
    double rough_s;
};

/* Runs that seem to take as long are shuffled, so that a sample keeps step with no axis. */
static int by_time(const void *a, const void *b)
{
    const struct run *first = a;
    const struct run *second = b;
    if (fabs(first->rough_s - second->rough_s) > 1e-9 * first->rough_s)
        return first->rough_s < second->rough_s ? -1 : 1;
    return hash_mix(first->first_shift) < hash_mix(second->first_shift) ? -1 : 1;
}

/* What a failed link carried goes round it, which about halves what its axis gives. A slight fault
 * does not count, since another sample would change the time by more than it does. */
static void find_worst_shares(const struct network_view *view, double shares[PODSIM_PORTS])
{
    for (int port = 0; port < PODSIM_PORTS; port++)
        shares[port] = 1;
    for (size_t i = 0; i < view->impairments.count; i++) {
        const struct impairment *fault = &view->impairments.items[i];
        double *worst = &shares[podsim_link_port((int)fault->link)];
        if (fault->share < 0.9)
            *worst = fmin(*worst, fault->share > 0 ? fault->share : 0.5);
    }
}

/* A link carries a message for each hop. */
static struct rough_round rough_round(const struct collective_instance *instance, int rank,
                                      int peer, const double shares[PODSIM_PORTS])
{
    const struct podsim_group *group = &instance->layout->group;
    const struct podsim_topology *topology = instance->layout->topology;
    const struct podsim_link_speed *link = &topology->spec.link;
    if (podsim_layout_chip(instance->layout, rank) / topology->island_chips !=
        podsim_layout_chip(instance->layout, peer) / topology->island_chips)
        return (struct rough_round){2 * topology->spec.network.latency_s,
                                    topology->spec.network.bytes_per_s, 1};
    if (group->switched || group->island_starts)
        return (struct rough_round){2 * link->latency_s, link->bytes_per_s, 1};
    int from[PODSIM_AXES];
    int to[PODSIM_AXES];
    podsim_shape_locate(&group->shape, rank, from);
    podsim_shape_locate(&group->shape, peer, to);
    struct rough_round rough = {.bytes_per_s = link->bytes_per_s};
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = group->shape.size[axis];
        int hops = MIN(abs(to[axis] - from[axis]), size - abs(to[axis] - from[axis]));
        rough.latency_s += hops * link->latency_s;
        rough.sharers = fmax(rough.sharers,
                             hops / shares[axis] / (group->wrap[axis] && 2 * hops == size ? 2 : 1));
    }
    return rough;
}

struct round_sampler round_sampler_of(const struct collective_instance *instance,
                                      const struct podsim_plan *plan, int rounds)
{
    struct round_sampler sampler = {instance, rounds, allocate(rounds, sizeof *sampler.rough)};
    double shares[PODSIM_PORTS];
    find_worst_shares(instance->view, shares);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->action == PODSIM_SEND && step->tag.round < rounds)
            sampler.rough[step->tag.round] =
                rough_round(instance, instance_ranks(instance) - 1, step->peer, shares);
    return sampler;
}

/* How much larger the last rank's largest message is than its mean one. */
static double extra_bytes(const struct collective_instance *instance)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    int ranks = podsim_group_ranks(&team);
    double most = 0;
    double mean = 0;
    for (int peer = 0; peer < ranks; peer++) {
        double count = (double)count_between(instance->call, ranks - 1, peer);
        most = fmax(most, count);
        mean += count / ranks;
    }
    return fmax(0, most - mean) * (double)podsim_type_size(instance->call->type);
}

/* By shift. The caller frees them. */
static double *rough_times_s(const struct round_sampler *sampler)
{
    const struct podsim_call *call = sampler->instance->call;
    double bytes = (double)call->count * (double)podsim_type_size(call->type);
    double extra = extra_bytes(sampler->instance);
    double *times_s = allocate((size_t)sampler->rounds + 1, sizeof *times_s);
    for (int round = 0; round < sampler->rounds; round++) {
        const struct rough_round *rough = &sampler->rough[round];
        if (rough->bytes_per_s > 0)
            times_s[round + 1] =
                rough->latency_s + (rough->sharers * bytes + extra) / rough->bytes_per_s;
    }
    return times_s;
}

/* 0 if the ranks lie on no grid. */
static int run_length(const struct collective_instance *instance)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    int axis = PODSIM_AXES - 1;
    while (axis > 0 && team.shape.size[axis] == 1)
        axis--;
    return team.switched || team.island_starts || team.shape.size[axis] == 1
               ? 0
               : team.shape.size[axis];
}

/* Senders queue if the largest message takes half a round longer than the mean one. */
double round_sample_fewest(const struct collective_instance *instance, const struct survey *survey)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    const struct podsim_topology_spec *spec = podsim_topology_spec(instance->layout->topology);
    double extra_s =
        extra_bytes(instance) / (team.islands > 1 ? spec->network : spec->link).bytes_per_s;
    return extra_s > survey->bound_s / survey->rounds / 2 ? FEWEST_WITH_QUEUES : FEWEST_ROUNDS;
}

static void keep_shifts(struct int_list *kept, int first, int count)
{
    for (int shift = MAX(first, 1); shift < first + count; shift++)
        APPEND(*kept, shift - 1);
}

/* Spreads so many rounds over a run, in pieces that lie `place` of the way along their parts. */
static void keep_of_run(struct int_list *kept, int first, int length, int wanted, double place)
{
    int pieces = MIN(wanted, MAX(FEWEST_PIECES, wanted / PIECE));
    for (long long piece = 0; piece < pieces; piece++) {
        int start = (int)(piece * length / pieces);
        int room = (int)((piece + 1) * length / pieces) - start;
        int count = MIN(room, (int)((piece + 1) * wanted / pieces - piece * wanted / pieces));
        keep_shifts(kept, first + start + (int)(place * (room - count + 1)), count);
    }
}

/* The runs are ranked by their rough times, and one of each equal share is kept. */
static void keep_runs(struct int_list *rounds, const double *rough_s, int count, int length,
                      int wanted)
{
    g_autofree struct run *runs = allocate(count, sizeof *runs);
    for (int shift = 0; shift < count * length; shift++) {
        runs[shift / length].first_shift = shift - shift % length;
        runs[shift / length].rough_s += rough_s[shift];
    }
    qsort(runs, count, sizeof *runs, by_time);
    int kept = MIN(count, MAX(FEWEST_RUNS, (wanted + length / 2) / length));
    int each = MAX(1, wanted / kept);

    for (long long i = 0; i < kept; i++) {
        double place = sample_place((double)i);
        int first = runs[(int)(((double)i + place) * count / kept)].first_shift;
        if (each > 0.8 * length)
            keep_shifts(rounds, first, length);
        else
            keep_of_run(rounds, first, length, each, place);
    }
}

/* In the first rounds some messages stay within an island, which puts the ranks out of step for
 * good. */
static void keep_start_and_middle(struct int_list *rounds, int shifts, int wanted)
{
    int first = wanted / 8;
    keep_shifts(rounds, 1, first);
    keep_shifts(rounds, 1 + first + (shifts - 1 - wanted) / 2, wanted - first);
}

static struct round_sample scaled(struct int_list rounds, const double *rough_s, int shifts)
{
    sort_unique(&rounds);
    double all_s = 0;
    double kept_s = 0;
    for (int shift = 1; shift < shifts; shift++)
        all_s += rough_s[shift];
    for (size_t i = 0; i < rounds.count; i++)
        kept_s += rough_s[rounds.items[i] + 1];
    return (struct round_sample){rounds,
                                 kept_s > 0 ? all_s / kept_s : (shifts - 1) / (double)rounds.count};
}

struct round_sample round_sample_of_runs(const struct round_sampler *sampler, int wanted)
{
    g_autofree double *rough_s = rough_times_s(sampler);
    int shifts = sampler->rounds + 1;
    int length = MIN(run_length(sampler->instance), shifts);
    struct int_list rounds = {0};
    if (wanted >= shifts - 1)
        keep_shifts(&rounds, 0, shifts);
    else if (length > 0)
        keep_runs(&rounds, rough_s, shifts / length, length, wanted);
    else
        keep_start_and_middle(&rounds, shifts, wanted);
    return scaled(rounds, rough_s, shifts);
}

/* On a switch, a sender meets the busy receivers one after another for hundreds of rounds. */
struct round_sample round_sample_of_blocks(const struct round_sampler *sampler, int wanted)
{
    int shifts = sampler->rounds + 1;
    if (wanted >= shifts - 1)
        return round_sample_of_runs(sampler, wanted);
    int run = run_length(sampler->instance);
    int blocks = run > 0 && run < shifts ? BLOCKS_ON_A_GRID : BLOCKS_IN_A_ROW;
    int length = run > 0 && run <= wanted / blocks ? run : 1;
    int each = MAX(1, wanted / length / blocks);
    long long runs = shifts / length;
    struct int_list rounds = {0};
    for (int block = 0; block < blocks; block++) {
        int first = (int)(block * runs / blocks);
        int room = (int)((block + 1) * runs / blocks) - first - each;
        keep_shifts(&rounds, (first + (int)(sample_place(block) * (room + 1))) * length,
                    each * length);
    }
    g_autofree double *rough_s = rough_times_s(sampler);
    return scaled(rounds, rough_s, shifts);
}
