#include "sim/network/internal/followed_load.h"

#include "collective/algorithms.h"
#include "sim/network/internal/graph_set.h"
#include "sim/network/internal/round_sample.h"

#include <math.h>

/* What is still waited for, when the only other way is to sum the rounds. */
static const double most_work = 30e6;
static const double work_of_planning = 0.6; /* a message */

/* A ring through scattered chips settles within so many rounds, and runs ask about many of them. */
static const double enough_rounds = 64;
static const double fewest_rounds = 8;
static const double most_repeats = 32; /* of a stream beside others */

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

static double kept_share(const struct round_groups *groups)
{
    double kept = 0;
    for (int round = 0; round < groups->rounds; round++)
        kept += groups->sizes[round] > 0;
    return groups->sizes ? kept / groups->rounds : 1;
}

double kept_messages(const struct load_stream *stream, int ranks, const struct round_groups *groups)
{
    return kept_share(groups) * messages_of(stream, ranks);
}

double stream_work(const struct load_stream *stream, int ranks)
{
    return messages_of(stream, ranks) * work_of_a_message(stream->survey, ranks);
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
                excess * USUAL_WORK / (0.75 * most_work));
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
    if (instance_is_all_to_all(instance))
        excess = size_of_poor_groups(stream, excess, round_sample_fewest(instance, stream->survey));
    else if (has_root && (instance->view->impairments.count > 0 || stream->survey->lanes_drift))
        excess = size_of_poor_groups(stream, excess, fewest_uneven_rounds);
    else if (is_ring && instance->view->chips.count > 0 && !stream->meets_other_jobs)
        excess = fmax(excess, floor(rounds / enough_rounds));
    return fmin(excess, floor(rounds / fewest_rounds));
}

bool chained_stream_open(const struct load_stream *stream, int ranks, double excess,
                         struct chained_stream *out, double *work, struct podsim_error *err)
{
    *out =
        (struct chained_stream){stream->instance, .size = 1, .launch_s = stream_launch_s(stream)};
    struct round_groups *groups = &out->groups;
    if (!plan_symmetry_find(&stream->instance, &out->symmetry, err) ||
        !round_groups_find(&stream->instance, (int)stream->survey->rounds,
                           rounds_in_a_group(stream, out->symmetry.is_ring, excess), groups, err))
        return false;
    double share = kept_share(groups);
    double planned = messages_of(stream, fmin(out->symmetry.models, ranks));
    *work += share * stream_work(stream, ranks) +
             work_of_planning * planned * (groups->sampled.count > 0 ? share : 1);
    return true;
}

struct race {
    struct chain *chain;
    int running;
};

static void note_end(void *context, int tag)
{
    (void)tag;
    struct race *race = context;
    if (--race->running == 0)
        chain_stop(race->chain);
}

static bool run_streams(const struct load_fold *fold, const struct chained_stream *chained,
                        double give_up_s, struct link_load *load, struct podsim_error *err)
{
    if (chained->instance.graph_cache)
        graph_cache_trim(chained->instance.graph_cache);
    double most = fmax(1, fmin(floor(USUAL_WORK / 2 / fmax(fold_work(fold), 1)), most_repeats));
    load->resources = load_fold_resources(fold);
    struct race race = {.running = fold->count};
    race.chain = chain_create(&load->resources, (struct chain_hooks){&race, note_end});
    bool found = true;
    for (int i = 0; found && i < fold->count; i++) {
        double repeats = fmin(ceil(fold->streams[i].repeat), most);
        found = chain_add(race.chain, &chained[i], 0, err);
        if (found)
            chain_start(race.chain, i, (int)repeats, fold->streams[i].repeat / repeats);
    }
    found = found && chain_run(race.chain, give_up_s, err);
    load->time_s = race.running == 0 ? chain_now(race.chain) : INFINITY;
    load->messages = chain_messages(race.chain);
    load->ranks = fold->ranks;
    chain_destroy(race.chain);
    return found;
}

/* `size` multiplies the bytes. */
static bool follow(const struct load_fold *fold, double excess, double size, double give_up_s,
                   struct link_load *load, struct podsim_error *err)
{
    *load = (struct link_load){.time_s = NAN};
    struct chained_stream chained[MAX_STREAMS] = {0};
    double work = 0;
    bool found = true;
    for (int i = 0; found && i < fold->count; i++) {
        found =
            chained_stream_open(&fold->streams[i], fold->ranks, excess, &chained[i], &work, err);
        chained[i].size = size;
    }
    found = found && (work > (fold->count > 1 ? MOST_WORK_TOGETHER : most_work) ||
                      run_streams(fold, chained, give_up_s, load, err));
    for (int i = 0; i < fold->count; i++)
        round_groups_release(&chained[i].groups);
    return found;
}

bool follow_fold(const struct load_fold *fold, double excess, double give_up_s,
                 struct link_load *load, struct podsim_error *err)
{
    return follow(fold, excess, 1, give_up_s, load, err);
}

/* Segments go down the ring one behind another, so each of the rest adds its time on the busiest
 * link. */
static void add_segments(struct link_load *load, double times)
{
    double busiest_s = 0;
    for (size_t i = 0; i < load->resources.list.count; i++) {
        struct resource *resource = &load->resources.list.items[i];
        busiest_s = fmax(busiest_s, resource_busy_s(resource));
        resource->bytes *= times;
    }
    load->time_s += (times - 1) * busiest_s;
}

bool follow_pipeline(const struct load_fold *fold, double work, double give_up_s,
                     struct link_load *load, struct podsim_error *err)
{
    struct load_stream stream = *fold->streams;
    struct podsim_call call = *stream.instance.call;
    struct podsim_group team = podsim_team(&stream.instance.layout->group, &call);
    uint64_t channels = call.channels > 1 ? call.channels : 1;
    uint64_t element = podsim_type_size(call.type);
    double segments =
        podsim_ring_segments(call.count / channels * element, podsim_group_ranks(&team));
    double kept = ceil(segments * work / fold_work(fold));
    if (kept >= segments)
        return follow(fold, 0, 1, give_up_s, load, err);

    /* A smaller buffer has that many segments, which are then made as large as the real ones. */
    double elements = (double)call.count * kept / segments;
    call.count = channels * ((uint64_t)kept * RING_SEGMENT_BYTES / element - 1);
    struct survey survey = *stream.survey;
    survey.messages *= kept / segments;
    stream.instance.call = &call;
    stream.survey = &survey;
    struct load_fold first;
    bool found = load_fold_open(&first, &stream, 1, err) &&
                 follow(&first, 0, elements / (double)call.count, give_up_s, load, err);
    load_fold_release(&first);
    add_segments(load, segments / kept);
    return found;
}
