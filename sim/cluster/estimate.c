#include "sim/cluster/estimate.h"

#include "sim/cluster/checkpoint.h"

#include <stdlib.h>

/* How a template's jobs fare where the empty fleet would put them. */
struct reference {
    double work_s;
    struct checkpoint_times checkpoint;
};

struct trial {
    const struct job_template *job_template;
    struct comm_timer *timer;
    struct placement placement;
};

void estimator_release(struct estimator *estimator)
{
    table_release(&estimator->references, free);
}

static bool time_on_healthy_links(void *context, struct step_timing *timing,
                                  struct playback_hooks hooks, struct playback **playback,
                                  struct podsim_error *err)
{
    (void)hooks;
    const struct trial *trial = context;
    if (!check_uses_links(trial->job_template, err))
        return false;
    struct network_view view = placement_healthy_view(&trial->placement);
    struct footprint footprint = {0};
    bool timed = comm_timer_time_step(trial->timer, &view, timing, &footprint, err);
    free(footprint.items);
    network_view_release(&view);
    *playback = NULL;
    return timed;
}

static void ignore_finish(void *context)
{
    (void)context;
}

static void ignore_tally(void *context, const struct metric *metric, double amount, double weight)
{
    (void)context;
    (void)metric;
    (void)amount;
    (void)weight;
}

static bool time_work(struct run_context *run, const struct job_template *job_template,
                      const struct podsim_allocation *allocation, double *work_s)
{
    const struct workload *workload = job_template->workload;
    struct trial trial = {job_template, run->timer,
                          placement_open(run->empty, job_template->request, allocation)};
    const struct job_services services = {&run->events,  &trial,       time_on_healthy_links,
                                          ignore_finish, ignore_tally, NULL};
    const struct job_start start = {{trial.placement.pod->kind->model,
                                     device_mesh_of(job_template->request, allocation->count)},
                                    NAN,
                                    .services = &services};
    struct work_size size = {0};
    void *state = workload->type->start(workload->spec, &start, &size, run->err);
    if (state)
        workload->type->stop(state, false);
    *work_s = size.units * size.unit_s;
    placement_release(&trial.placement);
    return state;
}

static bool find_reference(struct run_context *run, const struct job_template *job_template,
                           struct reference *out)
{
    const struct checkpoint_spec *checkpoint = &job_template->checkpoint;
    bool needs_timing = !job_template->workload->type->draw_duration;
    struct podsim_allocation allocation = {0};
    bool known =
        !(needs_timing || checkpoint->automatic) ||
        podsim_space_place(run->empty->space, job_template->request, &allocation, run->err);
    bool is_placed = known && allocation.count > 0;
    out->checkpoint = checkpoint_times_of(
        &run->config, checkpoint,
        is_placed ? hardware_pod_of(run->empty, allocation.chips[0])->kind : NULL,
        allocation.count);
    if (is_placed && needs_timing)
        known = time_work(run, job_template, &allocation, &out->work_s);
    podsim_allocation_release(&allocation);
    return known;
}

static const struct reference *reference_for(struct estimator *estimator,
                                             const struct job_record *job)
{
    void **place = table_place(&estimator->references, &job->job_template, sizeof(void *));
    if (!*place) {
        *place = allocate(1, sizeof(struct reference));
        if (!find_reference(estimator->run, job->job_template, *place))
            run_fail(estimator->run, job);
    }
    return *place;
}

double estimate_run_time(struct estimator *estimator, const struct job_record *job,
                         double duration_s, const struct saved_work *saved)
{
    const struct job_template *job_template = job->job_template;
    double left = 1 - saved->share_done;
    const struct trace_job *logged = logged_job(job);
    if (logged && !isnan(logged->estimate_s))
        return saved->restore_s + left * logged->estimate_s;
    if (!isnan(job_template->estimate_s))
        return saved->restore_s + left * job_template->estimate_s;
    if (!estimator->run->config.scheduling->queue->uses_estimates)
        return NAN;

    const struct reference *reference = reference_for(estimator, job);
    double work_s = left * (isnan(duration_s) ? reference->work_s : duration_s);
    double saves = fmax(0, ceil(work_s / reference->checkpoint.every_s * (1 - 1e-10)) - 1);
    return job_template->startup_s + saved->restore_s + work_s +
           saves * reference->checkpoint.save_s;
}
