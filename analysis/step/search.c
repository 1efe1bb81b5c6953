/* Candidates are simulated in the order of their lower bounds, until no other could rank. */
#include "analysis/step/search.h"

#include "sim/workload/training/memory.h"
#include "sim/workload/training/step_graph.h"

#include <math.h>
#include <stdlib.h>

/* Some seconds' worth for ten places, which only slices that cannot be folded use up. */
static const double messages_a_place = 100000;

struct search {
    const struct train_job *job;
    struct device_mesh mesh;
    const struct trial *chips;
    struct podsim_layout layout;
    struct table bounds; /* by collective */
    LIST(struct candidate) candidates;
    struct ranking *ranking;
};

static double collective_bound_s(struct search *search, const struct collective *collective)
{
    void **place = table_place(&search->bounds, collective, sizeof *collective);
    if (!*place) {
        struct podsim_call call = collective_call(collective, &search->layout.group);
        double bound_s =
            search->chips->view->launch_overhead_s + podsim_lower_bound(&call, &search->layout);
        *place = duplicate(&bound_s, 1, sizeof bound_s);
        collective_call_release(&call);
    }
    return *(double *)*place;
}

static struct step step_of(struct search *search, const struct candidate *candidate)
{
    return training_step(&candidate->training, &candidate->sharding, search->chips->device);
}

/* Of all its repeats. */
static double phase_bound_s(struct search *search, const struct phase *phase)
{
    double longest_s = phase->compute_s / search->chips->speed;
    for (int i = 0; i < phase->stream_count; i++)
        longest_s = fmax(longest_s, collective_bound_s(search, phase->streams[i].collective));
    return phase->repeat * longest_s;
}

static double step_bound_s(struct search *search, const struct candidate *candidate)
{
    struct step step = step_of(search, candidate);
    double total_s = 0;
    for (int i = 0; i < step.count; i++)
        total_s += phase_bound_s(search, &step.phases[i]);
    step_release(&step);
    return total_s;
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
    *best = it.bound_s < best->bound_s ? it : *best;
    return true;
}

/* Only a pipeline gains by more of them than it takes to fit. */
static void evaluate_microbatches(struct search *search, struct training training,
                                  struct candidate *best)
{
    const int *degrees = training.degrees;
    int sequences = (training.batch - 1) / batch_shards(degrees) + 1;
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
    struct candidate best = {.bound_s = INFINITY};
    if (!sharding_find(&training, &search->mesh, &best.sharding, NULL))
        return;
    search->ranking->shardings++;
    for (training.remat = 0; training.remat < REMATS; training.remat++) {
        if (search->job->gives_remat && training.remat != search->job->training.remat)
            continue;
        if (training.microbatches > 0)
            evaluate(search, &training, &best);
        else
            evaluate_microbatches(search, training, &best);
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
    return compare(((const struct candidate *)a)->bound_s, ((const struct candidate *)b)->bound_s,
                   a, b);
}

static int by_time(const void *a, const void *b)
{
    return compare(((const struct candidate *)a)->step_s, ((const struct candidate *)b)->step_s, a,
                   b);
}

/* Puts simulated times in place of bounds, the longest phases first, until the step is known to
 * take over `limit_s`. Those times are remembered, so nothing is lost if it does not. */
static bool is_slower_than(struct search *search, const struct candidate *it, double limit_s)
{
    struct step step = step_of(search, it);
    double least_s = it->bound_s;
    for (int left = step.count; left > 0 && least_s <= limit_s; left--) {
        struct phase *next = step.phases;
        for (struct phase *other = next; other < step.phases + left; other++)
            next = phase_bound_s(search, other) > phase_bound_s(search, next) ? other : next;
        struct phase phase = *next;
        *next = step.phases[left - 1];
        step.phases[left - 1] = phase;
        struct trial trial = *search->chips;
        trial.step = &(struct step){&phase, .count = 1};
        struct podsim_error failure;
        double time_s = 0;
        if (!time_trial(&trial, &time_s, &failure))
            break; /* simulating it will say why */
        least_s += time_s - phase_bound_s(search, &phase);
    }
    step_release(&step);
    return least_s > limit_s * (1 + 1e-9);
}

static bool simulate(struct search *search, struct candidate *it, size_t places,
                     struct podsim_error *err)
{
    struct ranking *ranking = search->ranking;
    struct step step = step_of(search, it);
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

bool rank_shardings(const struct train_job *job, struct device_mesh mesh, const struct trial *chips,
                    int places, struct ranking *out, struct podsim_error *err)
{
    *out = (struct ranking){0};
    struct search search = {job, mesh, chips, .ranking = out};
    bool sound = network_view_layout(chips->view, &search.layout, err);
    struct training training = job->training;
    if (sound)
        share_out(&search, &training, 0, device_mesh_chips(&mesh));
    out->fitting = (int)search.candidates.count;
    if (out->fitting > 0)
        qsort(search.candidates.items, search.candidates.count, sizeof(struct candidate), by_bound);
    double last_message = comm_timer_messages(chips->timer) + messages_a_place * fmax(places, 10);
    for (int i = 0; sound && i < out->fitting; i++) {
        struct candidate *it = &search.candidates.items[i];
        double to_beat_s =
            out->best.count == (size_t)places ? out->best.items[places - 1].step_s : INFINITY;
        if (it->bound_s >= to_beat_s)
            break;
        if (comm_timer_messages(chips->timer) > last_message && out->best.count > 0)
            out->left_out++;
        else if (isinf(to_beat_s) || !is_slower_than(&search, it, to_beat_s))
            sound = simulate(&search, it, places, err);
    }
    free(search.candidates.items);
    table_release(&search.bounds, free);

    network_layout_release(&search.layout);
    return sound;
}
