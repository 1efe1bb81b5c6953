#include "sim/network/internal/summed_collective.h"

#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/scale_model.h"
#include "sim/network/internal/summed_rounds.h"

#include <math.h>

static const double rounds_summed = 32; /* of those that all differ */

static void take_sum(const struct load_stream *stream, struct summed_load summed,
                     struct link_load *load)
{
    load->time_s = stream_launch_s(stream) + summed.time_s;
    load->messages = summed.messages;
    load->ranks = instance_ranks(&stream->instance);
}

bool sum_round(const struct load_stream *stream, struct link_load *load, struct podsim_error *err)
{
    load->resources = unfolded_resources(&stream->instance);
    struct summed_load summed = {0};
    bool found =
        summed_load_find(&stream->instance, stream->survey, &load->resources, &summed, err);
    take_sum(stream, summed, load);
    return found;
}

static bool add_up_rounds(const struct load_stream *stream, const struct network_view *sampled_as,
                          struct link_load *load, struct podsim_error *err)
{
    const struct collective_instance *instance = &stream->instance;
    double rounds = stream->survey->rounds;
    load->resources = unfolded_resources(instance);
    struct round_groups groups;
    struct summed_load summed = {0};
    bool found = round_groups_find(instance, (int)rounds,
                                   instance_is_all_to_all(instance) ? rounds / rounds_summed : 0,
                                   &groups, err) &&
                 summed_rounds_find(instance, stream->survey, &groups, sampled_as, &load->resources,
                                    &summed, err);
    round_groups_release(&groups);
    take_sum(stream, summed, load);
    return found;
}

/* What following every message gives, for each second that sums give. It is 1 if the model cannot
 * be timed. */
static double factor_on_scale_model(const struct load_stream *stream)
{
    struct scale_model model;
    struct load_fold fold = {0};
    struct link_load close = {0};
    struct link_load rough = {0};
    bool timed = scale_model_open(&model, stream) &&
                 load_fold_open(&fold, &model.stream, 1, NULL) &&
                 follow_fold(&fold, fold_work(&fold) / USUAL_WORK, INFINITY, &close, NULL) &&
                 add_up_rounds(&model.stream, &model.view, &rough, NULL);
    double factor =
        (close.time_s - stream_launch_s(stream)) / (rough.time_s - stream_launch_s(stream));
    link_load_release(&close);
    link_load_release(&rough);
    load_fold_release(&fold);
    scale_model_release(&model);
    return timed && isfinite(factor) ? factor : 1;
}

/* Sums do not show that lanes drift, or that data leave or reach a root at uneven times. */
bool sum_rounds(const struct load_stream *stream, const struct network_view *sampled_as,
                struct link_load *load, struct podsim_error *err)
{
    if (!add_up_rounds(stream, sampled_as, load, err))
        return false;
    const struct resource *busiest = link_load_busiest(load);
    double launch_s = stream_launch_s(stream);
    if (busiest && has_scale_model(&stream->instance))
        load->time_s = launch_s + fmax((load->time_s - launch_s) * factor_on_scale_model(stream),
                                       resource_busy_s(busiest));
    return true;
}
