#include "sim/network/internal/pairwise_model.h"

#include "collective/algorithms.h"
#include "sim/network/internal/pairwise_load.h"
#include "sim/network/internal/scale_model.h"
#include "sim/network/internal/stream_detail.h"
#include "sim/network/internal/summed_collective.h"
#include "sim/network/internal/work_limits.h"

#include <math.h>

/* Of what is followed as it is, and of a model. */
static const double most_work = 1.6 * USUAL_WORK;
static const double work_of_a_model = 1.2 * USUAL_WORK;

/* Beyond some 20,000 ranks, their state no longer fits in a cache. */
static const double least_work_of_a_rank = 170;

/* Round a hub, ranks drift apart for a thousand rounds, and a sample of 200 can be 20% off. With
 * queues it is that long anyway. */
static const double least_work_round_a_hub = 700;

struct sample_kind {
    double rounds;
    bool has_queues;
    double least_work; /* of a rank */
};

static struct sample_kind sample_kind_of(const struct load_stream *stream)
{
    bool has_queues = pairwise_has_queues(stream);
    bool drifts = !has_queues && is_paced_by_hubs(&stream->instance.view->spec);
    return (struct sample_kind){stream->survey->rounds, has_queues,
                                drifts ? least_work_round_a_hub : least_work_of_a_rank};
}

static double work_of_sample(const void *context, double ranks, double hops)
{
    const struct sample_kind *kind = context;
    struct survey survey = {.rounds = kind->rounds, .mean_paths = 1, .mean_hops = hops};
    return fmax(pairwise_sample_work(&survey, ranks, kind->has_queues), kind->least_work * ranks);
}

bool pairwise_needs_model(const struct load_fold *fold)
{
    const struct survey *survey = fold->streams->survey;
    const struct sample_kind kind = sample_kind_of(fold->streams);
    return has_scale_model(&fold->streams->instance) &&
           work_of_sample(&kind, fold->ranks, survey->mean_paths * survey->mean_hops) > most_work;
}

static struct model_size largest_model(const struct load_stream *stream)
{
    const struct sample_kind kind = sample_kind_of(stream);
    const struct podsim_topology_spec spec = modelled_spec(&stream->instance);
    return model_size_within(&spec, stream->survey, work_of_sample, &kind, work_of_a_model, false);
}

static uint64_t largest_count(const struct load_stream *stream)
{
    uint64_t largest = 0;
    for (int peer = 0; peer <= (int)stream->survey->rounds; peer++) {
        uint64_t count = count_between(stream->instance.call, 0, peer);
        largest = count > largest ? count : largest;
    }
    return largest;
}

/* It sends the very messages of `direct`, but a round's at a time. */
static bool sum_loads(const struct load_stream *stream, struct link_load *load, double *busiest_s,
                      struct podsim_error *err)
{
    struct load_stream at_once = *stream;
    at_once.instance.algorithm = &podsim_direct;
    bool summed = sum_round(&at_once, load, err);
    const struct resource *busiest = link_load_busiest(load);
    *busiest_s = busiest ? resource_busy_s(busiest) : 0;
    for (size_t i = 0; i < load->resources.list.count; i++)
        load->resources.list.items[i].flows /= stream->survey->rounds;
    return summed;
}

/* By how much to speed its links up; NAN if it will not serve. Its ranks get the counts of the
 * first real ones, which must include the largest, but for rounding. */
static double speed_of_model(const struct load_stream *stream, struct model_size size,
                             double busiest_s)
{
    struct scale_model model;
    struct link_load load = {0};
    double model_s = 0;
    bool serves = scale_model_open(&model, stream, size, 1) &&
                  largest_count(&model.stream) + 1 >= largest_count(stream) &&
                  sum_loads(&model.stream, &load, &model_s, NULL);
    link_load_release(&load);
    scale_model_release(&model);
    if (!serves)
        return NAN;
    return model_s > 0 && busiest_s > 0 ? model_s / busiest_s : 1;
}

/* The sample is as short as if nothing folded, so that a healthy model errs like a damaged one. */
static void follow_model(const struct load_stream *stream, struct model_size size, double speed,
                         double give_up_s, struct link_load *load)
{
    struct scale_model model;
    struct load_fold fold = {0};
    struct link_load followed = {0};
    if (scale_model_open(&model, stream, size, speed) &&
        load_fold_open(&fold, &model.stream, 1, NULL) &&
        follow_pairwise(&fold,
                        pairwise_excess(&model.survey, instance_ranks(&model.stream.instance)),
                        give_up_s, &followed, NULL)) {
        load->time_s = followed.time_s;
        load->messages = followed.messages;
        load->ranks = followed.ranks;
    }
    link_load_release(&followed);
    load_fold_release(&fold);
    scale_model_release(&model);
}

bool follow_pairwise_model(const struct load_stream *stream, double give_up_s,
                           struct link_load *load, struct podsim_error *err)
{
    double busiest_s;
    if (!sum_loads(stream, load, &busiest_s, err))
        return false;
    struct model_size size = largest_model(stream);
    double speed = speed_of_model(stream, size, busiest_s);
    load->time_s = NAN;
    if (!isnan(speed))
        follow_model(stream, size, speed, give_up_s, load);
    /* A sample of the model's rounds can miss some of what its busiest link carries. */
    if (!isnan(load->time_s))
        load->time_s = fmax(load->time_s, stream_launch_s(stream) + busiest_s);
    return true;
}
