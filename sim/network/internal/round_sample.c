/* Senders that queue for a busy receiver go on together to its neighbours, and queue again. Only
 * neighbouring rounds show that, so the sample is of runs: the rounds along the last axis of a
 * grid.
 */
#include "sim/network/internal/round_sample.h"

#include "collective/algorithms.h"
#include "support/table.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Where senders queue, runs that seem alike differ by tens of per cent. */
enum { FEWEST_RUNS = 3, FEWEST_ROUNDS = 96, FEWEST_WITH_QUEUES = 512 };

/* Of a run that is too long to keep whole, blocks of so many rounds are kept. */
enum { BLOCK = 16, FEWEST_BLOCKS = 4 };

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

/* Roughly, if every rank sends as far as this one: a link then carries a message for each hop. */
static double round_time_s(const struct collective_instance *instance, int rank, int peer,
                           const double shares[PODSIM_PORTS])
{
    const struct podsim_group *group = &instance->layout->group;
    const struct podsim_topology_spec *spec = podsim_topology_spec(instance->layout->topology);
    double bytes = (double)instance->call->count * (double)podsim_type_size(instance->call->type);
    int volume = podsim_shape_volume(&group->shape);
    if (group->switched || group->island_starts || rank / volume != peer / volume)
        return 2 * spec->network.latency_s +
               bytes / (spec->islands > 1 ? spec->network : spec->link).bytes_per_s;
    int from[PODSIM_AXES];
    int to[PODSIM_AXES];
    podsim_shape_locate(&group->shape, rank, from);
    podsim_shape_locate(&group->shape, peer, to);
    double latency_s = 0;
    double messages = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = group->shape.size[axis];
        int hops = MIN(abs(to[axis] - from[axis]), size - abs(to[axis] - from[axis]));
        latency_s += hops * spec->link.latency_s;
        messages =
            fmax(messages, hops / shares[axis] / (group->wrap[axis] && 2 * hops == size ? 2 : 1));
    }
    return latency_s + messages * bytes / spec->link.bytes_per_s;
}

/* By shift. The caller frees them. */
static double *rough_times_s(const struct collective_instance *instance,
                             const struct podsim_plan *plan, int rounds)
{
    double *times_s = allocate((size_t)rounds + 1, sizeof *times_s);
    double shares[PODSIM_PORTS];
    find_worst_shares(instance->view, shares);
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->action == PODSIM_SEND && step->tag.round < rounds)
            times_s[step->tag.round + 1] =
                round_time_s(instance, instance_ranks(instance) - 1, step->peer, shares);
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

/* Whether the largest message of the last rank takes half a round longer than its mean one. */
static bool has_busy_receiver(const struct collective_instance *instance, double round_s)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    const struct podsim_topology_spec *spec = podsim_topology_spec(instance->layout->topology);
    int ranks = podsim_group_ranks(&team);
    double most = 0;
    double mean = 0;
    for (int peer = 0; peer < ranks; peer++) {
        double count = (double)count_between(instance->call, ranks - 1, peer);
        most = fmax(most, count);
        mean += count / ranks;
    }
    double bytes = (most - mean) * (double)podsim_type_size(instance->call->type);
    return bytes / (team.islands > 1 ? spec->network : spec->link).bytes_per_s > round_s / 2;
}

double round_sample_fewest(const struct collective_instance *instance, const struct survey *survey)
{
    return has_busy_receiver(instance, survey->bound_s / survey->rounds) ? FEWEST_WITH_QUEUES
                                                                         : FEWEST_ROUNDS;
}

static void keep_shifts(struct round_groups *groups, int first, int count)
{
    for (int shift = MAX(first, 1); shift < first + count; shift++)
        APPEND(groups->sampled, shift - 1);
}

/* Spreads so many rounds over a run, in blocks that lie `place` of the way along their parts. */
static void keep_of_run(struct round_groups *groups, int first, int length, int wanted,
                        double place)
{
    int blocks = MIN(wanted, MAX(FEWEST_BLOCKS, wanted / BLOCK));
    for (long long block = 0; block < blocks; block++) {
        int start = (int)(block * length / blocks);
        int room = (int)((block + 1) * length / blocks) - start;
        int count = MIN(room, (int)((block + 1) * wanted / blocks - block * wanted / blocks));
        keep_shifts(groups, first + start + (int)(place * (room - count + 1)), count);
    }
}

/* The runs are ranked by their rough times, and one of each equal share is kept. How fast a
 * delay spreads depends on the factors of the shift, so those must not be evenly spaced. */
static void keep_runs(struct round_groups *groups, const double *rough_s, int length, int wanted)
{
    int count = MAX(1, (groups->rounds + 1) / length);
    g_autofree struct run *runs = allocate(count, sizeof *runs);
    for (int shift = 0; shift < count * length; shift++) {
        runs[shift / length].first_shift = shift - shift % length;
        runs[shift / length].rough_s += rough_s[shift];
    }
    qsort(runs, count, sizeof *runs, by_time);
    int kept = MIN(count, MAX(FEWEST_RUNS, (wanted + length / 2) / length));
    int each = MAX(1, wanted / kept);
    const double golden = (sqrt(5) - 1) / 2;
    for (long long i = 0; i < kept; i++) {
        double place = fmod(0.5 + golden * (double)i, 1);
        int first = runs[(int)(((double)i + place) * count / kept)].first_shift;
        if (each > 0.8 * length)
            keep_shifts(groups, first, length);
        else
            keep_of_run(groups, first, length, each, place);
    }
}

/* The sample is scaled so that its rough times add up to those of all the rounds. */
void round_sample_take(const struct collective_instance *instance, const struct podsim_plan *plan,
                       int wanted, struct round_groups *groups)
{
    g_autofree double *rough_s = rough_times_s(instance, plan, groups->rounds);
    int length = MIN(run_length(instance), groups->rounds + 1);
    wanted = MIN(wanted, groups->rounds);
    if (length > 0)
        keep_runs(groups, rough_s, length, wanted);
    else
        keep_shifts(groups, 1 + (groups->rounds - wanted) / 2, wanted);
    sort_unique(&groups->sampled);

    for (size_t i = 0; i < groups->sampled.count; i++)
        groups->sizes[groups->sampled.items[i]] = 1;
    double all_s = 0;
    double kept_s = 0;
    for (int round = 0; round < groups->rounds; round++) {
        all_s += rough_s[round + 1];
        kept_s += groups->sizes[round] * rough_s[round + 1];
    }
    groups->scale = kept_s > 0 ? all_s / kept_s : groups->rounds / (double)groups->sampled.count;
}
