/* Most rounds are much alike, so a few stand for all. But senders queue for a receiver that is far
 * busier than the rest, and it takes a thousand rounds to show how much. Then the other messages
 * matter little, and need no routes. A few rounds, followed both ways, correct for that. */
#include "sim/network/internal/pairwise_load.h"

#include "collective/algorithms.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/pairwise_follower.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Of rounds in which every message is routed. */
static const double enough_rounds = 96;
static const double fewest_rounds = 12;
static const double most_work = 4 * USUAL_WORK;

/* Of those in which only the messages to one receiver in so many are. */
static const double work_without_a_route = 0.1;
static const double most_messages = 64e6;
static const double enough_rounds_with_queues = 1024;
enum { RECEIVERS_FOR_ONE_ROUTED = 48 };

/* The largest message, beside the largest that would not be routed, from which senders queue. */
enum { FAR_LARGER = 4 };

struct sample_choice {
    struct round_sample (*take)(const struct round_sampler *sampler, int wanted);
    int rounds;
    double fewest_routed;
};

static double work_of_a_round(const struct survey *survey, double ranks)
{
    return ranks * (0.5 + 0.08 * survey->mean_paths * survey->mean_hops);
}

static double work_with_few_routes(const struct survey *survey, double ranks)
{
    return ranks * work_without_a_route + work_of_a_round(survey, ranks) / RECEIVERS_FOR_ONE_ROUTED;
}

double pairwise_sample_work(const struct survey *survey, double ranks, bool has_queues)
{
    return fmin(survey->rounds, enough_rounds) * work_of_a_round(survey, ranks) +
           has_queues * fmin(survey->rounds, enough_rounds_with_queues) *
               work_with_few_routes(survey, ranks);
}

double pairwise_excess(const struct survey *survey, double ranks)
{
    double work = work_of_a_round(survey, ranks);
    if (survey->rounds * work <= 1.5 * USUAL_WORK)
        return 1;
    double kept = fmax(USUAL_WORK / work, fmin(enough_rounds, most_work / work));
    return kept < fewest_rounds ? INFINITY : fmax(1, survey->rounds / kept);
}

/* The whole time, going by some of the rounds. */
static bool follow_sample(const struct load_fold *fold, const struct round_sampler *sampler,
                          struct sample_choice choice, double give_up_s, struct link_load *load,
                          struct podsim_error *err)
{
    struct round_sample sample = choice.take(sampler, choice.rounds);
    bool followed =
        follow_pairwise_rounds(fold, &sample.rounds, sampler->rough, choice.fewest_routed,
                               give_up_s / sample.scale, load, err);
    load->time_s *= sample.scale;
    for (size_t i = 0; i < load->resources.list.count; i++)
        load->resources.list.items[i].bytes *= sample.scale;
    free(sample.rounds.items);
    return followed;
}

static int by_size(const void *a, const void *b)
{
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

/* The elements from which a message is routed, going by the last rank's; 0 if all must be. */
static double fewest_to_route(const struct load_stream *stream)
{
    if (stream->instance.call->operation != PODSIM_ALL_TO_ALL_V)
        return 0;
    int ranks = (int)stream->survey->rounds + 1;
    g_autofree uint64_t *counts = allocate(ranks, sizeof *counts);
    for (int peer = 0; peer < ranks; peer++)
        counts[peer] = count_between(stream->instance.call, ranks - 1, peer);
    qsort(counts, ranks, sizeof *counts, by_size);
    uint64_t fewest = counts[ranks / RECEIVERS_FOR_ONE_ROUTED] + 1;
    return counts[0] > FAR_LARGER * fewest ? (double)fewest : 0;
}

bool pairwise_has_queues(const struct load_stream *stream)
{
    return fewest_to_route(stream) > 0;
}

static bool follow_queues(const struct load_fold *fold, const struct round_sampler *sampler,
                          struct sample_choice few, double give_up_s, struct link_load *load,
                          struct podsim_error *err)
{
    double work = work_with_few_routes(fold->streams->survey, fold->ranks);
    double most = fmin(most_work / work, most_messages / fold->ranks);
    double rounds = fmax(USUAL_WORK / work, fmin(enough_rounds_with_queues, most));
    struct sample_choice many = {round_sample_of_blocks, (int)rounds, few.fewest_routed};
    if (!follow_sample(fold, sampler, many, 2 * give_up_s, load, err))
        return false;
    if (few.rounds == 0 || isinf(load->time_s))
        return true;
    double time_s = load->time_s;
    link_load_release(load);
    struct link_load rough = {0};
    few.rounds = MAX(few.rounds / 2, MIN(few.rounds, (int)enough_rounds));
    bool followed = follow_sample(fold, sampler, few, INFINITY, &rough, err);
    few.fewest_routed = 0;
    followed = followed && follow_sample(fold, sampler, few, INFINITY, load, err);
    load->time_s *= rough.time_s > 0 ? time_s / rough.time_s : 1;
    link_load_release(&rough);
    return followed;
}

bool follow_pairwise(const struct load_fold *fold, double excess, double give_up_s,
                     struct link_load *load, struct podsim_error *err)
{
    const struct collective_instance *instance = &fold->streams->instance;
    int rounds = (int)fold->streams->survey->rounds;
    struct sample_choice few = {round_sample_of_runs, (int)ceil(rounds / excess),
                                excess > 1 ? fewest_to_route(fold->streams) : 0};
    *load = (struct link_load){.time_s = NAN};
    struct podsim_plan plan = {0};
    bool followed = instance_plan(instance, instance_ranks(instance) - 1, &plan, err);
    struct round_sampler sampler = round_sampler_of(instance, &plan, rounds);
    podsim_plan_release(&plan);
    if (followed && few.fewest_routed > 0)
        followed = follow_queues(fold, &sampler, few, give_up_s, load, err);
    else if (followed && few.rounds > 0)
        followed = follow_sample(fold, &sampler, few, give_up_s, load, err);
    load->time_s += stream_launch_s(fold->streams);
    free(sampler.rough);
    return followed;
}
