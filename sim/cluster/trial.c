#include "sim/cluster/trial.h"

#include "sim/cluster/link_usage.h"

#include <stdlib.h>

struct trial {
    const struct job_template *job_template;
    struct comm_timer *timer;
    const struct placement *placement;
};

static bool place_in(const struct run_context *run, const struct podsim_placement *placement,
                     const struct podsim_request *request, uint64_t pools,
                     struct podsim_allocation *out)
{
    struct podsim_space *space = checked(podsim_space_clone(run->empty->space, NULL));
    podsim_space_keep_pools(space, pools);
    bool placed = podsim_space_place_by(space, placement, request, out, run->err);
    podsim_space_destroy(space);
    return placed;
}

bool trial_place(const struct run_context *run, const struct podsim_placement *placement,
                 const struct podsim_request *request, int pool, struct podsim_allocation *out)
{
    if (!place_in(run, placement, request, (uint64_t)1 << pool, out))
        return false;
    if (out->count > 0)
        return true;
    const struct podsim_pod *pods = run->empty->views;
    int kind = pods[run->config.pods->kinds[pool].first[UNIT_POD]].kind;
    uint64_t alike = 0;
    for (int pod = 0; pod < run->empty->fleet.pod_count; pod++)
        alike |= (uint64_t)(pods[pod].kind == kind) << pods[pod].pool;
    return place_in(run, placement, request, alike, out);
}

static bool time_on_healthy_links(void *context, struct step_timing *timing,
                                  struct playback_hooks hooks, struct playback **playback,
                                  struct podsim_error *err)
{
    (void)hooks;
    const struct trial *trial = context;
    if (!check_uses_links(trial->job_template, err))
        return false;
    struct network_view view = placement_healthy_view(trial->placement);
    struct footprint footprint = {0};
    bool timed = comm_timer_time_step(trial->timer, &view, timing, &footprint, err);
    free(footprint.channels.items);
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

bool trial_measure(struct run_context *run, const struct job_template *job_template,
                   const struct placement *placement, struct work_size *size,
                   struct podsim_error *err)
{
    const struct workload *workload = job_template->workload;
    struct trial trial = {job_template, run->timer, placement};
    const struct job_services services = {&run->events, &trial, time_on_healthy_links,
                                          ignore_finish, .tally = ignore_tally};
    const struct job_start start = {
        {placement->pod->kind->model, device_mesh_of(placement->request, placement->count)},
        NAN,
        .services = &services,
        .missing_slices = job_template->request->slices - placement->request->slices};
    void *state = workload->type->start(workload->spec, &start, size, err);
    if (state)
        workload->type->stop(state, false);
    return state;
}
