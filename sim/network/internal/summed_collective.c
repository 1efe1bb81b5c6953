#include "sim/network/internal/summed_collective.h"

#include "collective/algorithms.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/scale_model.h"
#include "sim/network/internal/summed_rounds.h"

#include <math.h>

static const double rounds_summed = 32; /* of those that all differ, or are all alike */

/* Of a `torus` that is followed. */
static const double most_ranks_on_lines = 20000 * LINK_LOAD_DETAIL;
static const double most_ranks_with_a_root = 10000 * LINK_LOAD_DETAIL;
static const double most_ranks_in_few_rounds = 120000 * LINK_LOAD_DETAIL;

/* Of a `halving_doubling`, and of its model. */
static const double most_work_in_halvings = 2 * USUAL_WORK;
static const double halvings_in_a_model = 0.8 * USUAL_WORK;

/* Each rank has a plan of its own, and each message a route. */
static double work_of_halvings(const void *survey, double ranks, double hops)
{
    return ranks * ((const struct survey *)survey)->rounds * (3 + 0.3 * hops);
}

/* Halves that cut across the lines of a grid put ranks far out of step, in ways that differ from
 * size to size. A model can then be 17% off. */
static bool has_ragged_halves(const struct collective_instance *instance,
                              const struct survey *survey)
{
    return instance->layout->group.islands == 1 && survey->turning_share > 0.1;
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
        return !has_ragged_halves(instance, survey) &&
               work_of_halvings(survey, ranks, survey->mean_paths * survey->mean_hops) >
                   most_work_in_halvings;
    if (has_few_rounds(instance))
        return ranks > most_ranks_in_few_rounds;
    if (passes_along_lines(instance))
        return ranks > most_ranks_on_lines;
    return podsim_operation_has_root(instance->call->operation) && ranks > most_ranks_with_a_root;
}

static struct model_size size_of_model(const struct load_stream *stream)
{
    const struct podsim_topology_spec *spec =
        podsim_topology_spec(stream->instance.layout->topology);
    return stream->instance.algorithm == &podsim_torus
               ? model_size_of_grid(spec, stream->instance.call->axes)
               : model_size_within(spec, stream->survey, work_of_halvings, stream->survey,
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
    if (instance.algorithm == &podsim_torus && instance_is_all_to_all(&instance))
        instance.algorithm = &podsim_direct;
    struct summed_load summed = {0};
    bool found = summed_load_find(&instance, stream->survey, &load->resources, &summed, err);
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
    bool has_groups = instance_is_all_to_all(instance) ||
                      (instance->algorithm == &podsim_torus && !passes_along_lines(instance));
    bool found = round_groups_find(instance, (int)rounds, has_groups ? rounds / rounds_summed : 0,
                                   &groups, err) &&
                 summed_rounds_find(instance, stream->survey, &groups, sampled_as, &load->resources,
                                    &summed, err);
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
