#include "sim/network/internal/choice.h"

#include "collective/algorithms.h"
#include "sim/network/internal/fold.h"
#include "topology/internal.h"

#include <math.h>
#include <stdlib.h>

/* An algorithm that could gain less than this share is not worth timing. */
static const double least_gain = 0.005;

enum { RING_COUNTS = 8 }; /* the most that are tried, evenly spaced */

struct candidate {
    struct algorithm_choice choice;
    struct survey survey;
    bool is_surveyed; /* in full */
    int order;        /* of those that are as fast, the earlier wins */
};

struct contest {
    struct collective_instance of;
    struct candidate candidates[MAX_ALGORITHMS + RING_COUNTS];
    int count;
    const struct candidate *best;
    double best_s;
    double direct_busiest_s; /* once `direct` has been tried */
    struct link_load *load;
};

/* It borrows `call`. */
static struct collective_instance instance_for(const struct contest *contest,
                                               struct algorithm_choice choice,
                                               struct podsim_call *call)
{
    struct collective_instance instance = contest->of;
    *call = *instance.call;
    call->channels = (int)choice.channels;
    instance.algorithm = choice.algorithm;
    instance.call = call;
    return instance;
}

static bool survey(const struct contest *contest, struct candidate *candidate, bool in_full,
                   struct podsim_error *err)
{
    struct podsim_call call;
    const struct collective_instance instance = instance_for(contest, candidate->choice, &call);
    candidate->is_surveyed = in_full;
    return (in_full ? survey_take : survey_first_rank)(&instance, &candidate->survey, err);
}

static bool are_alike(const struct survey *a, const struct survey *b)
{
    return a->messages == b->messages && a->rounds == b->rounds && a->mean_hops == b->mean_hops &&
           a->max_flows == b->max_flows && fabs(a->bound_s - b->bound_s) <= 1e-9 * a->bound_s;
}

/* On a single axis, several algorithms make the same plans. Only the first of those enters. */
static bool enter(struct contest *contest, struct algorithm_choice choice, struct podsim_error *err)
{
    bool has_one_axis = contest->of.layout->group.shape.axes == 1;
    struct candidate *candidate = &contest->candidates[contest->count];
    *candidate = (struct candidate){choice, .order = contest->count};
    if (!survey(contest, candidate, has_one_axis, err))
        return false;
    bool is_new = true;
    for (int i = 0; i < contest->count && has_one_axis; i++)
        is_new &= !are_alike(&contest->candidates[i].survey, &candidate->survey);
    contest->count += is_new;
    return true;
}

/* Between hosts, a ring for each chip of a host uses all their links to the network, as NCCL does.
 * Between unequal hosts, two rings run opposite ways and so use two. */
static long channels_to_try(const struct podsim_group *team)
{
    if (!team->switched || team->islands == 1)
        return 1;
    return team->island_starts ? 2
                               : (long)fmin(podsim_shape_volume(&team->shape), PODSIM_MAX_CHANNELS);
}

static bool enter_all(struct contest *contest, enum podsim_operation operation,
                      struct podsim_error *err)
{
    const struct podsim_group *group = &contest->of.layout->group;
    struct podsim_call call = *contest->of.call;
    call.operation = operation;
    const struct podsim_algorithm *algorithm;
    for (size_t i = 0; (algorithm = podsim_algorithm_at(i)); i++)
        if (podsim_algorithm_applies(algorithm, &call, group, NULL) &&
            !enter(contest, (struct algorithm_choice){algorithm, call.channels}, err))
            return false;
    struct podsim_group team = podsim_team(group, &call);
    if (call.channels > 0 || !podsim_algorithm_applies(&podsim_ring, &call, group, NULL))
        return true;
    /* Fewer rings may keep off a slow or failed link. */
    long most = channels_to_try(&team);
    bool has_fault = contest->of.layout->topology->impaired_links > 0;
    long step = has_fault ? (most + RING_COUNTS - 1) / RING_COUNTS : most;
    for (long channels = most; channels > 1; channels -= step)
        if (!enter(contest, (struct algorithm_choice){&podsim_ring, channels}, err))
            return false;
    return true;
}

static int by_bound(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    double difference_s = first->survey.bound_s - second->survey.bound_s;
    return fabs(difference_s) <= 1e-9 * first->survey.bound_s
               ? first->order - second->order
               : (difference_s > 0) - (difference_s < 0);
}

/* A ring whose every hop is one healthy link takes as long as one on a single axis. */
static bool time_perfect_ring(const struct collective_instance *instance,
                              const struct survey *survey, struct link_load *load,
                              struct podsim_error *err)
{
    const struct network_view view = unrolled_view(instance->view, instance_ranks(instance));
    struct podsim_layout layout;
    const struct collective_instance ring = {&view, &layout, instance->algorithm,
                                             .call = instance->call};
    bool timed = network_view_layout(&view, &layout, err) &&
                 link_load_find(&ring, survey, INFINITY, load, err);
    network_layout_release(&layout);
    link_load_release(load);
    return timed;
}

/* `pairwise` sends the very messages of `direct`, so that one's busiest link bounds it too. */
static double bound_of(const struct contest *contest, const struct candidate *candidate)
{
    double bound_s = candidate->survey.bound_s;
    if (candidate->choice.algorithm == &podsim_pairwise)
        bound_s = fmax(bound_s, contest->direct_busiest_s);
    return bound_s + (candidate->survey.messages > 0 ? contest->of.view->launch_overhead_s : 0);
}

static bool try_candidate(struct contest *contest, const struct candidate *candidate,
                          struct podsim_error *err)
{
    bool wins_ties = contest->best && candidate->order < contest->best->order;
    double to_beat_s = contest->best_s * (wins_ties ? 1 + 1e-6 : 1 - 1e-6);
    if (bound_of(contest, candidate) > (wins_ties ? to_beat_s : (1 - least_gain) * to_beat_s))
        return true;
    struct podsim_call call;
    const struct collective_instance instance = instance_for(contest, candidate->choice, &call);
    struct link_load load = {0};
    bool timed = is_perfect_ring(&instance)
                     ? time_perfect_ring(&instance, &candidate->survey, &load, err)
                     : link_load_find(&instance, &candidate->survey, to_beat_s, &load, err);
    const struct resource *busiest =
        instance.algorithm == &podsim_direct ? link_load_busiest(&load) : NULL;
    if (busiest)
        contest->direct_busiest_s = busiest->bytes / busiest->bytes_per_s;
    if (timed && (wins_ties ? load.time_s <= to_beat_s : load.time_s < to_beat_s)) {
        link_load_release(contest->load);
        *contest->load = load;
        contest->best = candidate;
        contest->best_s = load.time_s;
    } else {
        link_load_release(&load);
    }
    return timed;
}

/* In the order of their bounds. One whose first rank alone rules it out needs no more survey. */
static bool try_all(struct contest *contest, struct podsim_error *err)
{
    struct candidate *end = contest->candidates + contest->count;
    for (struct candidate *next = contest->candidates; next < end;) {
        qsort(next, end - next, sizeof *next, by_bound);
        bool needs_survey =
            !next->is_surveyed && next->survey.healthy_bound_s <= contest->best_s * (1 + 1e-6);
        if (!(needs_survey ? survey(contest, next, true, err)
                           : try_candidate(contest, next++, err)))
            return false;
    }
    return true;
}

bool choose_algorithm(struct collective_instance of, enum podsim_operation operation,
                      struct algorithm_choice *choice, bool *depends_on_place,
                      struct link_load *load, struct podsim_error *err)
{
    *load = (struct link_load){0};
    struct contest contest = {of, .best_s = INFINITY, .load = load};
    if (!podsim_call_check(of.call, &of.layout->group, err) ||
        !enter_all(&contest, operation, err) || !try_all(&contest, err))
        return false;
    *choice = (contest.best ? contest.best : contest.candidates)->choice;
    *depends_on_place = false;
    for (const struct candidate *it = contest.candidates; it < contest.candidates + contest.count;
         it++)
        *depends_on_place |=
            podsim_call_symmetry(it->choice.algorithm, of.call) != PODSIM_SAME_ALONG_AXES &&
            it->survey.healthy_bound_s < contest.best_s;
    return true;
}
