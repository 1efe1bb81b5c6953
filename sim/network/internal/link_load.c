/* Chooses how closely to follow a collective, by its size alone. */
#include "sim/network/internal/link_load.h"

#include "collective/algorithms.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/leader_model.h"
#include "sim/network/internal/pairwise_load.h"
#include "sim/network/internal/pairwise_model.h"
#include "sim/network/internal/summed_collective.h"

#include <math.h>

/* The work past which less detail is kept. */
static const double work_of_one_round = 3e5;
static const double work_of_a_pipeline = 1e6;
static const double work_of_pairwise_graphs = 2.3e6;
static const double recurring_work = 3e4;

/* The most that a correction by the healthy slice is likely to take off. */
static const double largest_correction = 0.1;

static bool lanes_drift(const struct load_fold *fold)
{
    return fold->count > 1 || fold->streams->survey->lanes_drift;
}

/* Takes the longest periods that leave little enough work. Lanes that drift are sensitive to how
 * far a delay spreads, so a run's haste does not shorten theirs. */
static bool repeat_faults(struct load_fold *fold, struct podsim_error *err)
{
    bool hurries = fold->streams->instance.recurs && !lanes_drift(fold);
    double wanted = hurries ? recurring_work : USUAL_WORK;
    static const double scales[] = {4, 3, 2, 1.5, 1};
    for (size_t i = 0; i < LENGTH(scales); i++)
        if (fold_work(fold) > wanted && !load_fold_repeat_faults(fold, scales[i], err))
            return false;
    return fold_work(fold) <= 2 * USUAL_WORK || load_fold_repeat_faults(fold, 0.5, err);
}

/* How a collective was timed, so that the same can be done on healthy links. */
struct shortcut {
    enum { GROUPED, SAMPLED, MODELLED, SUMMED } way;
    double excess; /* infinite for the last two */
};

static bool time_roughly(const struct load_fold *fold, const struct network_view *sampled_as,
                         struct shortcut shortcut, struct link_load *load, struct podsim_error *err)
{
    if (shortcut.way == GROUPED)
        return follow_fold(fold, shortcut.excess, INFINITY, load, err);
    if (shortcut.way == SAMPLED)
        return follow_pairwise(fold, shortcut.excess, INFINITY, load, err);
    return shortcut.way == MODELLED ? follow_pairwise_model(fold->streams, INFINITY, load, err)
                                    : sum_rounds(fold->streams, sampled_as, load, err);
}

/* The most work that following healthy links closely may leave out. */
static double most_close_excess(const struct load_fold *healthy, struct shortcut shortcut)
{
    const struct collective_instance *instance = &healthy->streams->instance;
    bool needs_every_rank = healthy->ranks > instance_ranks(instance) / 8 &&
                            (shortcut.way == MODELLED || has_few_rounds(instance));
    return needs_every_rank || passes_along_lines(instance) ||
                   instance_is_all_to_all_by_axes(instance)
               ? 1
               : fmax(1, shortcut.excess / 8);
}

/* The time on healthy links, followed closely and again by the shortcut. NAN unless they fold
 * enough to make the first much the closer. */
static bool time_healthy(const struct load_stream *stream, struct shortcut shortcut,
                         double *close_s, double *rough_s, struct podsim_error *err)
{
    struct network_view view = *stream->instance.view;
    view.impairments.count = 0;
    struct podsim_layout layout;
    struct load_stream healthy = *stream;
    healthy.instance.view = &view;
    healthy.instance.layout = &layout;
    struct load_fold fold = {0};
    struct link_load close = {.time_s = NAN};
    struct link_load rough = {.time_s = NAN};
    bool found =
        network_view_layout(&view, &layout, err) && load_fold_open(&fold, &healthy, 1, err);
    double close_excess = fold_work(&fold) / (isinf(shortcut.excess) ? USUAL_WORK : USUAL_WORK / 4);
    if (found && close_excess <= most_close_excess(&fold, shortcut) &&
        !is_better_summed(&healthy.instance, healthy.survey, fold.ranks))
        found = follow_fold(&fold, close_excess > 1 ? close_excess : 0, INFINITY, &close, err);
    if (found && !isnan(close.time_s))
        found = time_roughly(&fold, stream->instance.view, shortcut, &rough, err);
    *close_s = close.time_s;
    *rough_s = rough.time_s;
    link_load_release(&close);
    link_load_release(&rough);
    load_fold_release(&fold);
    network_layout_release(&layout);
    return found;
}

/* What is left out for speed errs about as much on healthy links, where the error can be measured.
 * Taking it off lets a small fault make a small difference, and never for the better. */
static bool correct_by_healthy(const struct load_stream *stream, struct shortcut shortcut,
                               struct link_load *load, struct podsim_error *err)
{
    double close_s;
    double rough_s;
    if (stream->instance.view->impairments.count == 0 || isinf(load->time_s))
        return true;
    if (!time_healthy(stream, shortcut, &close_s, &rough_s, err))
        return false;
    const struct resource *busiest = link_load_busiest(load);
    if (!isnan(rough_s))
        load->time_s = fmax(close_s + fmax(0, load->time_s - rough_s),
                            busiest ? stream_launch_s(stream) + resource_busy_s(busiest) : 0);
    return true;
}

static bool follow_rounds(const struct load_stream *stream, struct load_fold *fold,
                          double give_up_s, struct link_load *load, struct podsim_error *err)
{
    int exact_ranks = fold->ranks;
    if (!repeat_faults(fold, err))
        return false;
    double excess = fold_work(fold) / USUAL_WORK;
    if (is_better_summed(&stream->instance, stream->survey, fold->ranks) ||
        (excess > 1 && instance_is_all_to_all_by_axes(&stream->instance)))
        return true;
    bool is_rough = excess > 1 || (fold->ranks < exact_ranks && lanes_drift(fold));
    if (!follow_fold(fold, excess, give_up_s * (1 + (excess > 1) * largest_correction), load, err))
        return false;
    const struct resource *busiest = link_load_busiest(load);
    if (busiest) {
        /* Between batches, rates can add up to more than a link has. */
        double least_s = stream_launch_s(stream) + resource_busy_s(busiest);
        load->time_s = load->time_s < least_s ? least_s : load->time_s;
        load_fold_name(fold, &load->resources.list.items[busiest - load->resources.list.items]);
    }
    return !(is_rough || load->is_grouped) || isnan(load->time_s) ||
           correct_by_healthy(stream, (struct shortcut){GROUPED, excess}, load, err);
}

static bool time_pairwise(const struct load_stream *stream, const struct load_fold *fold,
                          double give_up_s, struct link_load *load, struct podsim_error *err)
{
    give_up_s *= 1 + largest_correction;
    if (pairwise_needs_model(fold) && !follow_pairwise_model(stream, give_up_s, load, err))
        return false;
    if (!isnan(load->time_s))
        return correct_by_healthy(stream, (struct shortcut){MODELLED, INFINITY}, load, err);
    link_load_release(load);
    const struct shortcut sample = {SAMPLED, pairwise_excess(stream->survey, fold->ranks)};
    return follow_pairwise(fold, sample.excess, give_up_s, load, err) &&
           (isnan(load->time_s) || correct_by_healthy(stream, sample, load, err));
}

static bool is_pipeline(const struct collective_instance *instance)
{
    return instance->algorithm == &podsim_ring &&
           podsim_operation_has_root(instance->call->operation);
}

/* Leaves the time NAN if the rounds are too many to follow. */
static bool time_fold(const struct load_stream *stream, struct load_fold *fold, double give_up_s,
                      struct link_load *load, struct podsim_error *err)
{
    if (stream->survey->stages == 1 && fold_work(fold) > work_of_one_round)
        return sum_round(stream, load, err);
    if (needs_leader_model(stream))
        return sum_rounds(stream, stream->instance.view, load, err) &&
               follow_leader_model(stream, load, err);
    if (stream->instance.algorithm == &podsim_pairwise && fold_work(fold) > work_of_pairwise_graphs)
        return time_pairwise(stream, fold, give_up_s, load, err);
    return is_pipeline(&stream->instance) && fold_work(fold) > work_of_a_pipeline
               ? follow_pipeline(fold, work_of_a_pipeline, give_up_s, load, err)
               : follow_rounds(stream, fold, give_up_s, load, err);
}

bool link_load_find(const struct collective_instance *instance, const struct survey *survey,
                    double give_up_s, struct link_load *out, struct podsim_error *err)
{
    const struct load_stream stream = {*instance, survey, .repeat = 1};
    *out = (struct link_load){.time_s = NAN};
    struct load_fold fold;
    bool found =
        load_fold_open(&fold, &stream, 1, err) && time_fold(&stream, &fold, give_up_s, out, err);
    load_fold_release(&fold);
    return found && (!isnan(out->time_s) ||
                     (sum_rounds(&stream, instance->view, out, err) &&
                      correct_by_healthy(&stream, (struct shortcut){SUMMED, INFINITY}, out, err)));
}

bool link_load_time_together(const struct load_stream *streams, int count, double *time_s,
                             struct podsim_error *err)
{
    struct load_fold fold;
    struct link_load load = {.time_s = NAN};
    bool found = load_fold_open(&fold, streams, count, err) && repeat_faults(&fold, err) &&
                 follow_fold(&fold, fold_work(&fold) / USUAL_WORK, INFINITY, &load, err);
    *time_s = load.time_s;
    load_fold_release(&fold);
    link_load_release(&load);
    return found;
}
