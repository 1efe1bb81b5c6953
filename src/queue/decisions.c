/* Checks a policy's decisions. The first illegal one stands, whatever the policy does next. */
#include "algorithm_error.h"
#include "queue/backlog.h"
#include "queue/elastic.h"
#include "queue/preemption.h"
#include "select/space_internal.h"

#include <math.h>

/* `job` may be NULL. */
static bool refuse(struct podsim_scheduler *scheduler, const char *verb,
                   const struct podsim_job *job, const char *cause, struct podsim_error *err)
{
    struct podsim_error *refusal = &scheduler->refusal;
    if (refusal->status == PODSIM_OK)
        podsim_fail(refusal, PODSIM_ILLEGAL_DECISION, "cannot %s%s%s: %s", verb, job ? " job " : "",
                    job ? podsim_scheduler_job_name(scheduler, job) : "", cause);
    podsim_fail(err, refusal->status, "%s", refusal->message);
    return false;
}

static bool check_known(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                        const char *verb, struct podsim_error *err)
{
    return (job && podsim_entry_of(job)->self == podsim_entry_of(job)) ||
           refuse(scheduler, verb, NULL, "the job is unknown: it has finished, or is a copy", err);
}

bool podsim_scheduler_check_queued(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                                   const char *verb, struct podsim_error *err)
{
    return check_known(scheduler, job, verb, err) &&
           (job->allocation.count == 0 ||
            refuse(scheduler, verb, job, "it is already running", err));
}

bool podsim_scheduler_start(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                            struct podsim_allocation *allocation, struct podsim_error *err)
{
    if (!podsim_scheduler_check_queued(scheduler, job, "start", err))
        return false;
    struct podsim_error cause;
    const struct podsim_request request = podsim_request_sized(job->request, allocation->count);
    if (!podsim_space_check(scheduler->space, &request, allocation, &cause))
        return refuse(scheduler, "start", job, cause.message, err);
    if (!podsim_scheduler_has_quota(scheduler, job, allocation))
        return refuse(scheduler, "start", job, "its team would pass its quota", err);
    return podsim_scheduler_begin(scheduler, job, allocation, err);
}

static const char *eviction_problem(const struct podsim_scheduler *scheduler,
                                    const struct podsim_job *victim,
                                    const struct podsim_job *in_favour_of)
{
    if (victim->allocation.count == 0)
        return "only a running job can be evicted";
    if (in_favour_of->allocation.count > 0)
        return "an eviction must favour a queued job";
    if (victim->team != in_favour_of->team)
        return podsim_reclaim_problem(scheduler, victim, in_favour_of);
    const struct podsim_team *team = podsim_scheduler_team(scheduler, victim->team);
    if (team ? !team->preempts : !scheduler->settings.preemption)
        return "an eviction needs preemption, which is off";
    if (in_favour_of->priority < victim->priority)
        return "it has a higher priority than the job that it would make way for";
    /* This is why evictions cannot go round in a circle within one instant. */
    bool is_newer = team && team->preempts == PODSIM_VICTIMS_LOWER_OR_NEWER &&
                    victim->arrival > in_favour_of->arrival;
    if (in_favour_of->priority == victim->priority && victim->start_s == scheduler->now_s &&
        !is_newer)
        return "it has only just started, and so makes way only for a higher priority";
    return NULL;
}

bool podsim_scheduler_may_evict(const struct podsim_scheduler *scheduler,
                                const struct podsim_job *job, const struct podsim_job *in_favour_of)
{
    return !eviction_problem(scheduler, job, in_favour_of);
}

void podsim_scheduler_note_eviction(struct podsim_scheduler *scheduler,
                                    const struct podsim_job *job,
                                    const struct podsim_job *in_favour_of)
{
    scheduler->evictions++;
    if (job->team != in_favour_of->team) {
        podsim_entry_of(job)->was_reclaimed = true;
        podsim_entry_of(in_favour_of)->has_reclaimed = true;
    }
}

bool podsim_scheduler_evict(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                            const struct podsim_job *in_favour_of, struct podsim_error *err)
{
    if (!check_known(scheduler, job, "evict", err) ||
        !check_known(scheduler, in_favour_of, "make way", err))
        return false;
    const char *objection = eviction_problem(scheduler, job, in_favour_of);
    if (objection)
        return refuse(scheduler, "evict", job, objection, err);
    podsim_scheduler_note_eviction(scheduler, job, in_favour_of);
    if (scheduler->settings.evicted)
        scheduler->settings.evicted(scheduler->settings.context, job, in_favour_of);
    podsim_scheduler_requeue(scheduler, job);
    return true;
}

void podsim_scheduler_explain(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                              enum podsim_wait wait)
{
    if (!podsim_scheduler_check_queued(scheduler, job, "explain", NULL) || job->wait == wait)
        return;
    if ((unsigned)wait > PODSIM_WAIT_FOR_POWER) {
        refuse(scheduler, "explain", job, "there is no such reason to wait", NULL);
        return;
    }
    podsim_scheduler_set_wait(scheduler, job, wait);
    podsim_backlogs_note_wait(scheduler, job);
}

void podsim_scheduler_wake_at(struct podsim_scheduler *scheduler, double time_s)
{
    if (time_s > scheduler->now_s)
        scheduler->wake_s = fmin(scheduler->wake_s, time_s);
    else
        refuse(scheduler, "be woken", NULL, "the time is not later than now", NULL);
}

double podsim_scheduler_wake_s(const struct podsim_scheduler *scheduler)
{
    return scheduler->waiting.first[0].to ? scheduler->wake_s : INFINITY;
}

static bool run_policy(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    const struct podsim_policy *policy = scheduler->settings.policy;
    scheduler->wake_s = INFINITY;
    scheduler->open_pools = 0;
    if (!scheduler->waiting.first[0].to)
        return true;
    struct podsim_error own;
    own.status = PODSIM_ILLEGAL_DECISION;
    own.message[0] = '\0';
    bool ok = policy->schedule(scheduler, &own) && scheduler->refusal.status == PODSIM_OK;

    const struct podsim_error *bad_choice = &scheduler->space->shared->bad_choice;
    if (bad_choice->status != PODSIM_OK)
        return podsim_fail(err, bad_choice->status, "%s", bad_choice->message);
    return ok || podsim_fail_in(err, "queue policy", policy->name,
                                scheduler->refusal.status ? &scheduler->refusal : &own);
}

bool podsim_scheduler_run(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    return podsim_grow_elastic_jobs(scheduler, false, err) && run_policy(scheduler, err) &&
           podsim_grow_elastic_jobs(scheduler, true, err);
}
