/* Candidates are simulated in the order of their lower bounds, until no other could rank. */
#include "analysis/step/search.h"

#include "analysis/step/expected_error.h"
#include "collective/team.h"
#include "sim/workload/training/memory.h"
#include "sim/workload/training/step_graph.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Some seconds' worth for ten places, which only slices that cannot be folded use up. */
static const double messages_a_place = 100000;

/* Shardings whose teams have no more chips are quick to simulate. They have an allowance of their
 * own, so that a few with large teams cannot use it up. */
enum { SMALL_TEAM = 32 };

/* Lower bounds on the times of collectives. */
struct bounds {
    struct trial chips;
    struct podsim_layout layout;
    struct table known; /* by collective */
};

struct search {
    const struct train_job *job;
    struct device_mesh mesh;
    const struct trial *chips;
    struct bounds for_all_chips;
    struct bounds for_stages; /* without faults or slow chips, which slow only their own stage */
    LIST(struct candidate) candidates;
    struct ranking *ranking;
};

static double collective_bound_s(void *context, const struct collective *collective)
{
    struct bounds *bounds = context;
    void **place = table_place(&bounds->known, collective, sizeof *collective);
    if (!*place) {
        struct podsim_call call = collective_call(collective, &bounds->layout.group);
        double bound_s =
            bounds->chips.view->launch_overhead_s + podsim_lower_bound(&call, &bounds->layout);
        *place = duplicate(&bound_s, 1, sizeof bound_s);
        collective_call_release(&call);
    }
    return *(double *)*place;
}

static bool is_pipeline(const struct candidate *it)
{
    return it->sharding.degrees[PARALLEL_PIPELINE] > 1;
}

static struct estimator bounds_of(struct search *search, const struct candidate *it)
{
    struct bounds *bounds = is_pipeline(it) ? &search->for_stages : &search->for_all_chips;
    return (struct estimator){collective_bound_s, bounds, bounds->chips.speed};
}

static double step_bound_s(struct search *search, const struct candidate *it)
{
    const struct estimator bounds = bounds_of(search, it);
    return training_bound_s(&it->training, &it->sharding, search->chips->device, &bounds);
}

/* A device whose memory costs nothing stands for no real chip, so it has nothing to doubt. */
static double handicap_of(const struct search *search, const struct candidate *it)
{
    const struct device_model *device = search->chips->device;
    bool is_doubted = is_pipeline(it) && device->hbm_bandwidth > 0 &&
                      !is_checked(&it->training, &it->sharding, device);
    return is_doubted ? 1 + UNCHECKED_PERCENT / 100.0 : 1;
}

/* Keeps the training in `best` if it fits and promises more. Returns whether it fits. */
static bool evaluate(struct search *search, const struct training *training, struct candidate *best)
{
    struct candidate it = {.training = *training};
    if (!sharding_find(training, &search->mesh, &it.sharding, NULL))
        return false;
    it.memory_bytes = memory_use_of(training, &it.sharding).total;
    if (it.memory_bytes > (double)search->chips->device->hbm)
        return false;
    it.bound_s = step_bound_s(search, &it);
    it.handicap = handicap_of(search, &it);
    *best = it.bound_s < best->bound_s ? it : *best;
    return true;
}

/* Only a pipeline gains by more of them than it takes to fit. */
static void evaluate_microbatches(struct search *search, struct training training, int sequences,
                                  struct candidate *best)
{
    const int *degrees = training.degrees;
    for (int count = 1; count <= sequences && count <= MAX_MICROBATCHES; count++) {
        training.microbatches = count;
        if (sequences % count == 0 && evaluate(search, &training, best) &&
            degrees[PARALLEL_PIPELINE] == 1)
            return;
    }
}

/* A set of degrees enters once, with the remat and the microbatches that promise most. */
static void consider(struct search *search, struct training training)
{
    if (training.expert_layout == EXPERTS_OVER_TENSOR)
        training.degrees[PARALLEL_EXPERT] *= training.degrees[PARALLEL_TENSOR];
    struct candidate best = {.bound_s = INFINITY};
    if (!sharding_find(&training, &search->mesh, &best.sharding, NULL))
        return;
    search->ranking->shardings++;
    int shards = batch_shards(&best.sharding) / MAX(training.degrees[PARALLEL_CONTEXT], 1);
    for (int remat = 0; remat < (search->job->gives_remat ? 1 : NAMED_REMATS); remat++) {
        if (!search->job->gives_remat)
            training.remat = named_remats[remat];
        if (training.microbatches > 0)
            evaluate(search, &training, &best);
        else
            evaluate_microbatches(search, training, (training.batch - 1) / shards + 1, &best);
    }
    if (isfinite(best.bound_s))
        APPEND(search->candidates, best);
}

static void share_out(struct search *search, struct training *training,
                      enum parallelism_axis parallelism, int chips)
{
    if (parallelism == PARALLELISM_AXES - 1) {
        training->degrees[parallelism] = chips;
        consider(search, *training);
        return;
    }
    for (int degree = 1; degree <= chips; degree++) {
        training->degrees[parallelism] = degree;
        if (chips % degree == 0)
            share_out(search, training, parallelism + 1, chips / degree);
    }
}

/* Ties go to the smaller memory, and then by degrees, so that the order is always the same. */
static int compare(double first_s, double second_s, const struct candidate *first,
                   const struct candidate *second)
{
    if (first_s != second_s)
        return first_s < second_s ? -1 : 1;
    if (first->memory_bytes != second->memory_bytes)
        return first->memory_bytes < second->memory_bytes ? -1 : 1;
    int order = 0;
    for (int parallelism = 0; order == 0 && parallelism < PARALLELISM_AXES; parallelism++)
        order = compare_ints(&first->sharding.degrees[parallelism],
                             &second->sharding.degrees[parallelism]);
    return order;
}

static int by_bound(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    return compare(first->bound_s * first->handicap, second->bound_s * second->handicap, a, b);
}

static double ranked_s(const struct candidate *it)
{
    return it->step_s * it->handicap;
}

static int by_time(const void *a, const void *b)
{
    return compare(ranked_s(a), ranked_s(b), a, b);
}

/* Puts the collective's simulated time in place of its bound, from now on. */
static bool tighten(struct bounds *bounds, const struct collective *collective)
{
    const struct comm_stream stream = {collective, .repeat = 1};
    struct phase phase = {.repeat = 1, .streams = &stream, .stream_count = 1};
    struct trial trial = bounds->chips;
    trial.step = &(struct step){&phase, .count = 1};
    struct podsim_error failure;
    double time_s = 0;
    bool timed = time_trial(&trial, &time_s, &failure);
    if (timed)
        *(double *)*table_place(&bounds->known, collective, sizeof *collective) = time_s;
    return timed;
}

struct weighed_collective {
    const struct collective *collective;
    double bound_s; /* of all its repeats in one routine */
};

static int longest_first(const void *a, const void *b)
{
    const struct weighed_collective *first = a;
    const struct weighed_collective *second = b;
    if (first->bound_s != second->bound_s)
        return first->bound_s > second->bound_s ? -1 : 1;
    return (first->collective > second->collective) - (first->collective < second->collective);
}

/* A stage may be quicker than all would be together if it meets the others: by sends, by teams that
 * lie wider apart than the stages, on uplinks, on scattered chips or if it is no box. */
static bool is_timed_for_all_chips(const struct search *search, const struct candidate *it,
                                   const struct collective *collective)
{
    const struct network_view *view = search->chips->view;
    const struct podsim_call stages = {.axes = it->sharding.teams[PARALLEL_PIPELINE].axes,
                                       .part = it->sharding.teams[PARALLEL_PIPELINE].part};
    struct podsim_part spacing[TEAM_AXES];
    return !is_pipeline(it) ||
           (collective->operation != PODSIM_PERMUTE && view->chips.count == 0 &&
            view->island_pods.count == 0 && collective->part.stride <= stages.part.stride &&
            podsim_team_spacing(&search->for_stages.layout.group, &stages, spacing));
}

/* Simulates collectives, the longest first, until the step is known to take over `limit_s`. Their
 * times are remembered, so nothing is lost if it does not. */
static bool is_slower_than(struct search *search, const struct candidate *it, double limit_s)
{
    struct graph graph = training_graph(&it->training, &it->sharding, search->chips->device);
    g_autofree struct weighed_collective *list = allocate(graph.ops.count, sizeof *list);
    size_t count = 0;
    const struct estimator bounds = bounds_of(search, it);
    for (const struct op *op = graph.ops.items; op < graph.ops.items + graph.ops.count; op++)
        if (op->kind == OP_COLLECTIVE && is_timed_for_all_chips(search, it, &op->collective))
            list[count++] = (struct weighed_collective){
                &op->collective, graph.ops.items[op->loop].repeat *
                                     collective_bound_s(bounds.context, &op->collective)};
    qsort(list, count, sizeof *list, longest_first);
    bool is_slower;
    size_t next = 0;
    do
        is_slower = graph_estimate_s(&graph, &bounds, NULL) > limit_s * (1 + 1e-9);
    while (!is_slower && next < count && tighten(bounds.context, list[next++].collective));
    graph_release(&graph);
    return is_slower;
}

static bool simulate(struct search *search, struct candidate *it, size_t places,
                     struct podsim_error *err)
{
    struct ranking *ranking = search->ranking;
    struct step step = training_step(&it->training, &it->sharding, search->chips->device);
    struct trial trial = *search->chips;
    trial.step = &step;
    struct podsim_error failure;
    bool timed = time_trial(&trial, &it->step_s, &failure);
    step_release(&step);
    if (!timed && failure.status != PODSIM_INVALID) {
        *err = failure;
        return false;
    }
    ranking->left_out += !timed;
    if (timed) {
        APPEND(ranking->best, *it);
        qsort(ranking->best.items, ranking->best.count, sizeof *it, by_time);
        ranking->best.count -= ranking->best.count > places;
    }
    return true;
}

static bool has_small_teams(const struct sharding *sharding)
{
    int largest = sharding->expert_chips;
    for (int axis = 0; axis < PARALLELISM_AXES; axis++)
        largest = MAX(largest, sharding->degrees[axis]);
    return largest <= SMALL_TEAM;
}

static bool simulate_candidates(struct search *search, int places, struct podsim_error *err)
{
    struct ranking *ranking = search->ranking;
    double messages[2] = {0}; /* spent on large teams, and on small ones */
    for (int i = 0; i < ranking->fitting; i++) {
        struct candidate *it = &search->candidates.items[i];
        double to_beat_s = ranking->best.count == (size_t)places
                               ? ranked_s(&ranking->best.items[places - 1]) / it->handicap
                               : INFINITY;
        if (it->bound_s >= to_beat_s)
            break;
        double *spent = &messages[has_small_teams(&it->sharding)];
        double before = comm_timer_messages(search->chips->timer);
        if (*spent > messages_a_place * fmax(places, 10) && ranking->best.count > 0)
            ranking->left_out++;
        else if ((isinf(to_beat_s) || !is_slower_than(search, it, to_beat_s)) &&
                 !simulate(search, it, places, err))
            return false;
        *spent += comm_timer_messages(search->chips->timer) - before;
    }
    return true;
}

static void bounds_release(struct bounds *bounds)
{
    table_release(&bounds->known, free);
    network_layout_release(&bounds->layout);
}

bool rank_shardings(const struct train_job *job, struct device_mesh mesh, const struct trial *chips,
                    int places, struct ranking *out, struct podsim_error *err)
{
    *out = (struct ranking){0};
    struct network_view healthy = *chips->view;
    healthy.impairments.count = 0;
    struct search search = {job, mesh, chips, {.chips = *chips}, {.chips = *chips}, .ranking = out};
    search.for_stages.chips.view = &healthy;
    search.for_stages.chips.speed = fmax(chips->speed, 1);
    bool sound = network_view_layout(chips->view, &search.for_all_chips.layout, err) &&
                 network_view_layout(&healthy, &search.for_stages.layout, err);
    struct training training = job->training;
    struct sharding own;
    if (sharding_find(&training, &mesh, &own, NULL)) /* so that only the layouts differ */
        training.stack = stack_of(&training, &own, chips->device);
    if (sound)
        share_out(&search, &training, 0,
                  device_mesh_chips(&mesh) / MAX(training.degrees[PARALLEL_CONTEXT], 1));
    out->fitting = (int)search.candidates.count;
    if (out->fitting > 0)
        qsort(search.candidates.items, search.candidates.count, sizeof(struct candidate), by_bound);
    sound = sound && simulate_candidates(&search, places, err);
    free(search.candidates.items);
    bounds_release(&search.for_all_chips);
    bounds_release(&search.for_stages);
    return sound;
}
