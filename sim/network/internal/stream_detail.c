#include "sim/network/internal/stream_detail.h"

#include "collective/algorithms.h"
#include "sim/network/internal/round_sample.h"
#include "sim/plugin/catalog.h"

#include <math.h>

static const double work_of_planning = 0.6; /* a message */
static const double cost_of_lines = 2;      /* where each rank needs a plan of its own */
static const double work_of_a_thinned_hop = 2;

static const double fewest_in_a_crowd = 8; /* flows on one link */
static const double fewest_hops_in_a_crowd = 1e4;

static const double most_work_of_ragged_halves = 1.5 * USUAL_WORK; /* without large batches */

/* A ring or a line through scattered chips settles within so many rounds, and runs ask about many
 * of them. */
static const double enough_rounds = 64;
static const double enough_rounds_on_lines = 256 * LINK_LOAD_DETAIL;
static const double fewest_rounds = 8;

/* Groups are a poorer guide to an all-to-all, whose rounds all differ, and to ranks that start at
 * uneven times. So there they start later, and the latter keep 8 groups on each of three axes. */
static const double excess_for_poor_groups = 2.5;
static const double fewest_uneven_rounds = 24;

/* Each start or end of a flow shares out its links again. Over several rounds, that is put off
 * where it would be most of the work. */
static double work_of_a_message(const struct survey *survey, int ranks)
{
    double links = survey->mean_paths * survey->mean_hops;
    double sharing = ranks > 1 ? survey->max_flows * fmin(links, 12) : survey->max_flows / 8;
    return fmax(1, 0.6 + links * (0.3 + fmin(0.1 * sharing, survey->stages > 1 ? 0.7 : INFINITY)));
}

static double messages_of(const struct load_stream *stream, double ranks)
{
    return ranks * stream->survey->messages / instance_ranks(&stream->instance);
}

static double hops_of(const struct load_stream *stream, double ranks)
{
    return messages_of(stream, ranks) * stream->survey->mean_paths * stream->survey->mean_hops;
}

static double share_if_thinned(const struct load_stream *stream, int ranks)
{
    return ranks == instance_ranks(&stream->instance)
               ? thinned_share(&stream->instance, stream->survey)
               : 1;
}

double kept_messages(const struct load_stream *stream, int ranks, const struct round_groups *groups)
{
    return share_if_thinned(stream, ranks) * round_groups_share(groups, &stream->instance) *
           messages_of(stream, ranks);
}

static double stream_work(const struct load_stream *stream, int ranks)
{
    double share = share_if_thinned(stream, ranks);
    return share < 1 ? share * hops_of(stream, ranks) * work_of_a_thinned_hop
                     : messages_of(stream, ranks) * work_of_a_message(stream->survey, ranks);
}

double fold_work(const struct load_fold *fold)
{
    double work = 0;
    for (int i = 0; i < fold->count; i++)
        work += stream_work(&fold->streams[i], fold->ranks);
    return work;
}

double stream_launch_s(const struct load_stream *stream)
{
    return stream->survey->messages > 0 ? stream->instance.view->launch_overhead_s : 0;
}

/* Keeps the fewest rounds that are accurate, unless that would be too much work. */
static double size_of_poor_groups(const struct load_stream *stream, double excess, double fewest)
{
    if (excess <= excess_for_poor_groups)
        return 0;
    return fmax(fmin(excess / 2, stream->survey->rounds / fewest),
                excess * USUAL_WORK / (0.75 * MOST_WORK));
}

/* In a tree or a pipeline, data pass each rank at another time, so no round stands for its
 * neighbours. */
static double rounds_in_a_group(const struct load_stream *stream, bool is_ring, double excess)
{
    const struct collective_instance *instance = &stream->instance;
    double rounds = stream->survey->rounds;
    bool has_root = podsim_operation_has_root(instance->call->operation);
    if (instance->algorithm == &podsim_tree || (has_root && instance->algorithm != &podsim_torus))
        return 0;
    bool hurries = instance->view->chips.count > 0 && !stream->meets_other_jobs;
    if (passes_along_lines(instance))
        return fmax(cost_of_lines * excess, hurries ? rounds / enough_rounds_on_lines : 0);
    if (instance_is_all_to_all(instance))
        excess = size_of_poor_groups(stream, excess, round_sample_fewest(instance, stream->survey));
    else if (has_root && (instance->view->impairments.count > 0 || stream->survey->lanes_drift))
        excess = size_of_poor_groups(stream, excess, fewest_uneven_rounds);
    else if (is_ring && hurries)
        excess = fmax(excess, floor(rounds / enough_rounds));
    return fmin(excess, floor(rounds / fewest_rounds));
}

bool has_ragged_halves(const struct collective_instance *instance, const struct survey *survey)
{
    return instance->algorithm == &podsim_halving_doubling &&
           instance->layout->group.islands == 1 && survey->turning_share > 0.1;
}

static enum crowding crowding_of(const struct load_stream *stream, int ranks)
{
    const struct survey *survey = stream->survey;
    if (has_ragged_halves(&stream->instance, survey) &&
        stream_work(stream, ranks) > most_work_of_ragged_halves)
        return TOO_CROWDED_TO_PAUSE;
    /* The messages of a root are many, but only for one round. */
    if (survey->max_flows <= fewest_in_a_crowd ||
        hops_of(stream, ranks) <= fewest_hops_in_a_crowd * survey->stages ||
        podsim_operation_has_root(stream->instance.call->operation))
        return UNCROWDED;
    return instance_is_all_to_all(&stream->instance) && stream_work(stream, ranks) > 3 * USUAL_WORK
               ? TOO_CROWDED_TO_PAUSE
               : CROWDED;
}

void chained_stream_release(struct chained_stream *stream)
{
    round_groups_release(&stream->groups);
    thinned_round_release(&stream->thinned);
}

bool chained_stream_open(const struct load_stream *stream, int ranks, double excess,
                         struct chained_stream *out, double *work, struct podsim_error *err)
{
    *out =
        (struct chained_stream){stream->instance, .size = 1, .launch_s = stream_launch_s(stream)};
    const struct survey *survey = stream->survey;
    out->crowding = crowding_of(stream, ranks);
    if (share_if_thinned(stream, ranks) < 1) {
        bool thinned = thinned_round_open(&out->thinned, &stream->instance, survey, err);
        out->launch_s += out->thinned.rest_s;
        *work += stream_work(stream, ranks);
        return thinned;
    }
    struct round_groups *groups = &out->groups;
    if (!plan_symmetry_find(&stream->instance, &out->symmetry, err) ||
        !round_groups_find(&stream->instance, (int)stream->survey->rounds,
                           rounds_in_a_group(stream, out->symmetry.is_ring, excess), groups, err))
        return false;
    double share = round_groups_share(groups, &stream->instance);
    bool plans_every_round =
        catalog_user_algorithm(stream->instance.algorithm) && groups->repeats_peers;
    double planned = messages_of(stream, fmin(out->symmetry.models, ranks));
    *work += share * stream_work(stream, ranks) +
             work_of_planning * planned * (plans_every_round ? 1 : share);
    return true;
}
