/* Whether a run without `until` should go on. Events may repeat for ever, so an empty agenda is no
 * guide: what counts is whether any future state of the hardware would help a job. */
#include "sim/cluster/fleet.h"

#include <limits.h>

/* While no job arrives, saves or finishes, each restart counts ten, and each happening with nothing
 * running counts one. At this count, hope is only theory. */
static const double patience = 2e6;

void note_progress(struct fleet *fleet)
{
    fleet->fruitless = 0;
    fleet->fruitless_since_s = fleet_now(fleet);
}

static bool can_place(const struct hardware *hardware, const struct podsim_request *request)
{
    struct podsim_allocation allocation = {0};
    bool placed =
        podsim_space_place(hardware->space, request, &allocation, NULL) && allocation.count > 0;
    podsim_allocation_release(&allocation);
    return placed;
}

/* A job that has room now and still waits is held up by another, so only the others count. */
static bool can_ever_start(struct fleet *fleet, const struct hardware *best)
{
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(fleet->scheduler, &count);
    const struct podsim_job *head = podsim_queue_next(fleet->scheduler, NULL);
    int staying = head && fleet->scenario->scheduling.preemption ? head->priority : INT_MIN;
    for (int i = 0; i < count; i++)
        if (running[i]->priority >= staying)
            podsim_space_take(best->space, &running[i]->allocation);
    bool can = false;
    for (size_t i = 0; !can && i < fleet->demands_queued.count; i++) {
        const struct podsim_request *request = fleet->demands_queued.items[i]->request;
        can = !can_place(fleet->hardware, request) && can_place(best, request);
    }
    for (int i = 0; i < count; i++)
        if (running[i]->priority >= staying)
            podsim_space_give_back(best->space, &running[i]->allocation);
    return can;
}

static bool is_going_nowhere(const struct fleet *fleet)
{
    if (fleet->fruitless < patience)
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(fleet->scheduler, &count);
    for (int i = 0; i < count; i++) {
        const struct job *job = running[i]->context;
        bool is_undisturbed =
            2 * running[i]->start_s <= fleet->fruitless_since_s + fleet_now(fleet);
        if (is_undisturbed && !job->attempt->is_stalled)
            return false;
    }
    return true;
}

static bool can_get_going(const struct attempt *attempt, const struct prospects *forecast)
{
    for (int i = 0; i < attempt->chip_count; i++)
        if (forecast->will_be_cleared[attempt->chips[i]])
            return true;
    return tenancy_speed(attempt, forecast->best) > 0;
}

bool can_progress(struct fleet *fleet)
{
    if (fleet->sources_left > 0)
        return true;
    if (fleet->ended_jobs == fleet->outcome->jobs.count || is_going_nowhere(fleet))
        return false;
    if (fleet->attempts > fleet->stalled_attempts || fleet->policy.wake.timer)
        return true;

    const struct prospects *forecast = injector_forecast(fleet->injector);
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(fleet->scheduler, &count);
    for (int i = 0; i < count; i++)
        if (can_get_going(((const struct job *)running[i]->context)->attempt, forecast))
            return true;
    return can_ever_start(fleet, forecast->best);
}
