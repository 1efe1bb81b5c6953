#include "sim/cluster/termination.h"

#include <limits.h>

/* The counter adds ten for each restart, and one for each event while no job is moving. */
static const double livelock_limit = 2e6;

static bool can_place(const struct hardware *hardware, const struct podsim_request *request)
{
    struct podsim_allocation allocation = {0};
    bool placed =
        podsim_space_place(hardware->space, request, &allocation, NULL) && allocation.count > 0;
    podsim_allocation_release(&allocation);
    return placed;
}

/* A job that has room now and still waits is held up by another. That may end with a repair, if
 * backfill has reserved for it and the other then proves to be cut off. */
static bool can_ever_start(const struct run_context *run, const struct demands *demands,
                           const struct hardware *best)
{
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(run->scheduler, &count);
    const struct podsim_job *head = podsim_queue_next(run->scheduler, NULL);
    int staying = head && run->config.scheduling->preemption ? head->priority : INT_MIN;
    /* Once chips are back, a team may evict even a higher priority. */
    if (run->config.teams->have_quotas &&
        isfinite(podsim_space_next_repair_s(run->hardware->space)))
        staying = INT_MAX;
    for (int i = 0; i < count; i++)
        if (running[i]->priority >= staying)
            podsim_space_take(best->space, &running[i]->allocation);
    bool awaits_repair = run->config.scheduling->queue->uses_estimates &&
                         isfinite(podsim_space_next_repair_s(run->hardware->space));
    bool can = false;
    for (size_t i = 0; !can && i < demands->queued.count; i++) {
        const struct podsim_request *request = demands->queued.items[i]->request;
        can = can_place(run->hardware, request) ? awaits_repair : can_place(best, request);
    }
    for (int i = 0; i < count; i++)
        if (running[i]->priority >= staying)
            podsim_space_give_back(best->space, &running[i]->allocation);
    return can;
}

bool is_livelocked(const struct run_context *run)
{
    if (run->livelock.count < livelock_limit)
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(run->scheduler, &count);
    for (int i = 0; i < count; i++) {
        bool is_undisturbed = 2 * running[i]->start_s <= run->livelock.since_s + run_now(run);
        const struct attempt *attempt = job_attempt_of(running[i]);
        if (is_undisturbed && !attempt_is_stalled(attempt) && !attempt_awaits_repair(attempt))
            return false;
    }
    return true;
}

static bool can_be_repaired(const struct run_context *run, const struct podsim_job *job,
                            const struct hardware *best)
{
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(run->scheduler, &count);
    for (int i = 0; i < count; i++)
        if (running[i] != job)
            podsim_space_take(best->space, &running[i]->allocation);
    bool can = can_place(best, job->request);
    for (int i = 0; i < count; i++)
        if (running[i] != job)
            podsim_space_give_back(best->space, &running[i]->allocation);
    return can;
}

static bool can_move_again(struct occupancy *occupancy, const struct holding *holding,
                           const struct forecast *forecast)
{
    for (int i = 0; i < holding->count; i++)
        if (forecast->will_be_cleared[holding->chips[i]])
            return true;
    return occupancy_speed(occupancy, holding, forecast->best) > 0;
}

bool can_recover(const struct run_context *run, struct occupancy *occupancy,
                 const struct demands *demands, const struct forecast *forecast)
{
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(run->scheduler, &count);
    for (int i = 0; i < count; i++) {
        const struct attempt *attempt = job_attempt_of(running[i]);
        if (attempt_awaits_repair(attempt)
                ? can_be_repaired(run, running[i], forecast->best)
                : can_move_again(occupancy, attempt_holding(attempt), forecast))
            return true;
    }
    return can_ever_start(run, demands, forecast->best);
}
