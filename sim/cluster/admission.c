/* What can be said of a job from the healthy, empty fleet: whether it fits, and how long it takes.
 */
#include "sim/cluster/fleet.h"

#include "sim/cluster/rejection.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* What it asks for, even if no pod would take it. */
static int chips_asked(const struct podsim_space *space, const struct podsim_request *request)
{
    struct podsim_request anywhere = *request;
    int least = podsim_space_least_chips(space, request);
    anywhere.barred_kinds = 0;
    return least < INT_MAX ? least : podsim_space_least_chips(space, &anywhere);
}

bool lacks_shape(const struct fleet *fleet, const struct podsim_request *request)
{
    bool needs_failed_network = request->slices > 1 && fleet->hardware->fleet.network_failed;
    return !needs_failed_network && !podsim_space_has_room(fleet->hardware->space, request);
}

struct demand *demand_for(struct fleet *fleet, const struct job_template *job_template)
{
    const struct podsim_request *request = job_template->request;
    /* Jobs that ask alike may yet be objected to for different reasons. */
    const void *key = job_template->objection ? (const void *)job_template : request;
    void **place = table_place(&fleet->demands, &key, sizeof key);
    if (!*place) {
        const struct podsim_space *space = fleet->pristine->space;
        struct podsim_error why;
        const struct demand demand = {
            .request = request,
            .rejection = is_admitted(fleet->pristine, job_template, &why)
                             ? NULL
                             : fleet_reason(fleet, "%s", why.message),
            .least_chips = chips_asked(space, request),
        };
        *place = duplicate(&demand, 1, sizeof demand);
    }
    return *place;
}

/* How a variant fares where the empty fleet would put it. */
struct reference {
    double step_s;
    double save_every_s;
};

static bool time_step(struct fleet *fleet, const struct job_template *job_template,
                      const struct podsim_allocation *allocation, double *step_s)
{
    struct placement placement = placement_open(fleet->pristine, job_template->request, allocation);
    const struct pod_kind *kind = placement.pod->kind;
    struct step_timing timing = step_timing_of(template_step(fleet->scenario, job_template, kind),
                                               job_template->steps, kind->model->flops);
    struct network_view view = placement_healthy_view(&placement);
    struct footprint footprint = {0};
    bool timed = pace_quote(&timing, &fleet->cache, &view, &footprint, fleet->err);
    *step_s = timing.undisturbed_step_s;
    free(footprint.items);
    network_view_release(&view);
    step_timing_release(&timing);
    placement_release(&placement);
    return timed;
}

static const struct reference *reference_for(struct fleet *fleet, const struct job *job)
{
    const struct job_template *job_template = job->job_template;
    void **place = table_place(&fleet->references, &job_template, sizeof(void *));
    if (*place)
        return *place;
    struct reference *reference = allocate(1, sizeof *reference);
    *place = reference;
    reference->save_every_s = job_template->checkpoint.every_s;
    if (job_template->step.count == 0 && !job_template->train &&
        !job_template->checkpoint.automatic)
        return reference;

    struct podsim_allocation allocation = {0};
    bool known =
        podsim_space_place(fleet->pristine->space, job_template->request, &allocation, fleet->err);
    if (known && allocation.count > 0) {
        const struct pod_kind *kind = hardware_pod_of(fleet->pristine, allocation.chips[0])->kind;
        reference->save_every_s =
            checkpoint_interval(fleet->scenario, &job_template->checkpoint, kind, allocation.count);
        known = time_step(fleet, job_template, &allocation, &reference->step_s);
    }
    if (!known)
        fleet_fail(fleet, job->record);
    podsim_allocation_release(&allocation);
    return reference;
}

double job_estimate(struct fleet *fleet, const struct job *job)
{
    const struct job_template *job_template = job->job_template;
    const struct checkpointing *checkpoint = &job_template->checkpoint;
    bool has_steps = job_template->steps > 0;
    double left = 1 - job->saved_progress / (has_steps ? job_template->steps : 1);
    double restore_s = job->has_checkpoint ? checkpoint->restore_s : 0;
    const struct trace_job *logged = logged_job(job->record);
    if (logged && !isnan(logged->estimate_s))
        return restore_s + left * logged->estimate_s;
    if (!isnan(job_template->estimate_s))
        return restore_s + left * job_template->estimate_s;
    if (!fleet->scenario->scheduling.queue->uses_estimates)
        return NAN;

    const struct reference *reference = reference_for(fleet, job);
    double work_s = left * (has_steps ? job_template->steps * reference->step_s : job->duration_s);
    double saves = fmax(0, ceil(work_s / reference->save_every_s * (1 - 1e-10)) - 1);
    return job_template->startup_s + restore_s + work_s + saves * checkpoint->save_s;
}
