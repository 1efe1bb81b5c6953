#include "sim/network/internal/summed_collective.h"

#include "collective/algorithms.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/scale_model.h"
#include "sim/network/internal/summed_axes.h"
#include "sim/network/internal/summed_rounds.h"

#include <math.h>

static const double rounds_summed = 32; /* of those that all differ, or are all alike */

/* Of a `torus` that is followed. */
static const double most_ranks_on_lines = 20000 * LINK_LOAD_DETAIL;
static const double most_unlike_ranks = 10000 * LINK_LOAD_DETAIL; /* for a root, or a twist */
static const double most_ranks_in_few_rounds = 120000 * LINK_LOAD_DETAIL;

/* Of a `halving_doubling`, and of its model. */
static const double most_work_in_halvings = 2 * USUAL_WORK;
static const double halvings_in_a_model = 0.8 * USUAL_WORK;

enum { GROUPS_IN_A_PASS_OF_LEADERS = 8 };

/* Each rank has a plan of its own, and each message a route. */
static double work_of_halvings(const void *survey, double ranks, double hops)
{
    return ranks * ((const struct survey *)survey)->rounds * (3 + 0.3 * hops);
}

bool has_few_rounds(const struct collective_instance *instance)
{
    return instance->algorithm == &podsim_halving_doubling ||
           instance->call->operation == PODSIM_GATHER ||
           instance->call->operation == PODSIM_SCATTER;
}

bool is_better_summed(const struct collective_instance *instance, const struct survey *survey,
                      int ranks)
{
    if (!has_scale_model(instance))
        return false;
    if (instance->algorithm == &podsim_halving_doubling)
        return !has_ragged_halves(instance, survey) && /* a model of those can be 17% off */
               work_of_halvings(survey, ranks, survey->mean_paths * survey->mean_hops) >
                   most_work_in_halvings;
    if (has_few_rounds(instance))
        return ranks > most_ranks_in_few_rounds;
    if (passes_along_lines(instance))
        return ranks > most_ranks_on_lines;
    return (podsim_operation_has_root(instance->call->operation) || instance->view->spec.twisted) &&
           ranks > most_unlike_ranks;
}

static struct model_size size_of_model(const struct load_stream *stream)
{
    const struct podsim_topology_spec spec = modelled_spec(&stream->instance);
    return stream->instance.algorithm == &podsim_torus
               ? model_size_of_grid(&spec, stream->instance.call->axes)
               : model_size_within(&spec, stream->survey, work_of_halvings, stream->survey,
                                   halvings_in_a_model, true);
}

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
    struct collective_instance instance = stream->instance;
    /* Along a single axis, it sends the very messages of `direct`. */
    if (instance_is_all_to_all_by_axes(&instance))
        instance.algorithm = &podsim_direct;
    struct summed_load summed = {0};
    bool found = summed_load_find(&instance, stream->survey, &load->resources, &summed, err);
    take_sum(stream, summed, load);
    return found;
}

static bool group_for_sums(const struct load_stream *stream, struct round_groups *out,
                           struct podsim_error *err)
{
    const struct collective_instance *instance = &stream->instance;
    int groups = has_ring_of_leaders(instance) ? GROUPS_IN_A_PASS_OF_LEADERS : (int)rounds_summed;
    *out = round_groups_of_long_passes(instance, instance->algorithm == &podsim_ring ? 1 : groups);
    if (out->sizes)
        return true;
    double rounds = stream->survey->rounds;
    bool has_groups = instance_is_all_to_all(instance) ||
                      (instance->algorithm == &podsim_torus && !passes_along_lines(instance));
    return round_groups_find(instance, (int)rounds, has_groups ? rounds / rounds_summed : 0, out,
                             err);
}

static bool add_up_rounds(const struct load_stream *stream, const struct network_view *sampled_as,
                          struct link_load *load, struct podsim_error *err)
{
    const struct collective_instance *instance = &stream->instance;
    load->resources = unfolded_resources(instance);
    struct round_groups groups = {0};
    struct summed_load summed = {0};
    bool found = instance_is_all_to_all_by_axes(instance)
                     ? summed_axes_find(instance, &load->resources, &summed, err)
                     : group_for_sums(stream, &groups, err) &&
                           summed_rounds_find(instance, stream->survey, &groups, sampled_as,
                                              &load->resources, &summed, err);
    round_groups_release(&groups);
    take_sum(stream, summed, load);
    return found;
}

/* What following every message gives, for each second that sums give. It is 1 if the model cannot
 * be timed. Round a hub the model lacks only the shortest rounds, so its time is the real one. */
static double factor_on_scale_model(const struct load_stream *stream, double summed_s)
{
    struct scale_model model;
    struct load_fold fold = {0};
    struct link_load close = {0};
    struct link_load rough = {.time_s = summed_s};
    bool timed = scale_model_open(&model, stream, size_of_model(stream), 1) &&
                 load_fold_open(&fold, &model.stream, 1, NULL) &&
                 follow_fold(&fold, fold_work(&fold) / USUAL_WORK, INFINITY, &close, NULL) &&
                 (is_paced_by_hubs(&stream->instance.view->spec) ||
                  add_up_rounds(&model.stream, &model.view, &rough, NULL));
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
    if (busiest && has_scale_model(&stream->instance) && !instance_is_all_to_all(&stream->instance))
        load->time_s =
            launch_s + fmax((load->time_s - launch_s) * factor_on_scale_model(stream, load->time_s),
                            resource_busy_s(busiest));
    return true;
}
