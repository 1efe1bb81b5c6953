#include "sim/network/internal/followed_load.h"

#include "collective/algorithms.h"
#include "sim/network/internal/graph_set.h"

#include <math.h>

static const double most_repeats = 32; /* of a stream beside others */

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
        load->is_grouped |= chained[i].groups.sizes != NULL;
    }
    found = found && (work > (fold->count > 1 ? MOST_WORK_TOGETHER : MOST_WORK) ||
                      run_streams(fold, chained, give_up_s, load, err));
    for (int i = 0; i < fold->count; i++)
        chained_stream_release(&chained[i]);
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
    load->time_s += (times - 1) * resources_busiest_s(&load->resources);
    for (size_t i = 0; i < load->resources.list.count; i++)
        load->resources.list.items[i].bytes *= times;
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
