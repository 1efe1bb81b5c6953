/* What can be said of a job from the healthy, empty fleet: whether it fits, and how long it takes.
 */
#include "sim/fleet/fleet.h"

#include "sim/fleet/rejection.h"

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

struct demand *demand_for(struct fleet *fleet, const struct variant *variant)
{
    const struct podsim_request *request = variant->request;
    /* Jobs that ask alike may yet be objected to for different reasons. */
    const void *key = variant->objection ? (const void *)variant : request;
    void **place = table_place(&fleet->demands, &key, sizeof key);
    if (!*place) {
        const struct podsim_space *space = fleet->pristine->space;
        struct podsim_error why;
        const struct demand demand = {
            .request = request,
            .rejection = is_admitted(fleet->pristine, variant, &why)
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

static bool time_step(struct fleet *fleet, const struct variant *variant,
                      const struct podsim_allocation *allocation, double *step_s)
{
    struct berth berth = berth_open(fleet->pristine, variant->request, allocation);
    const struct pod_kind *kind = berth.pod->kind;
    struct pace pace = pace_of_steps(variant_step(fleet->scenario, variant, kind), variant->steps,
                                     kind->model->flops);
    struct site site = berth_healthy_site(&berth);
    struct footprint footprint = {0};
    bool timed = pace_quote(&pace, &fleet->quotes, &site, &footprint, fleet->err);
    *step_s = pace.undisturbed_step_s;
    free(footprint.items);
    site_release(&site);
    pace_release(&pace);
    berth_release(&berth);
    return timed;
}

static const struct reference *reference_for(struct fleet *fleet, const struct job *job)
{
    const struct variant *variant = job->variant;
    void **place = table_place(&fleet->references, &variant, sizeof(void *));
    if (*place)
        return *place;
    struct reference *reference = allocate(1, sizeof *reference);
    *place = reference;
    reference->save_every_s = variant->checkpoint.every_s;
    if (variant->step.count == 0 && !variant->train && !variant->checkpoint.automatic)
        return reference;

    struct podsim_allocation allocation = {0};
    bool known =
        podsim_space_place(fleet->pristine->space, variant->request, &allocation, fleet->err);
    if (known && allocation.count > 0) {
        const struct pod_kind *kind = hardware_pod_of(fleet->pristine, allocation.chips[0])->kind;
        reference->save_every_s =
            checkpoint_interval(fleet->scenario, &variant->checkpoint, kind, allocation.count);
        known = time_step(fleet, variant, &allocation, &reference->step_s);
    }
    if (!known)
        fleet_fail(fleet, job->record);
    podsim_allocation_release(&allocation);
    return reference;
}

double job_estimate(struct fleet *fleet, const struct job *job)
{
    const struct variant *variant = job->variant;
    const struct checkpointing *checkpoint = &variant->checkpoint;
    bool has_steps = variant->steps > 0;
    double left = 1 - job->saved_position / (has_steps ? variant->steps : 1);
    double restore_s = job->has_checkpoint ? checkpoint->restore_s : 0;
    const struct trace_job *logged = logged_job(job->record);
    if (logged && !isnan(logged->estimate_s))
        return restore_s + left * logged->estimate_s;
    if (!isnan(variant->estimate_s))
        return restore_s + left * variant->estimate_s;
    if (!fleet->scenario->scheduling.queue->uses_estimates)
        return NAN;

    const struct reference *reference = reference_for(fleet, job);
    double work_s = left * (has_steps ? variant->steps * reference->step_s : job->duration_s);
    double saves = fmax(0, ceil(work_s / reference->save_every_s * (1 - 1e-10)) - 1);
    return variant->startup_s + restore_s + work_s + saves * checkpoint->save_s;
}
