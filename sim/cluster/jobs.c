#include "sim/cluster/jobs.h"

#include "sim/cluster/job.h"
#include "sim/cluster/reasons.h"
#include "support/limits.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

struct attempts *jobs_attempts(const struct jobs *jobs)
{
    return jobs->attempts;
}

const struct job_record *job_record_of(const struct podsim_job *entry)
{
    return ((const struct job *)entry->context)->record;
}

struct attempt *job_attempt_of(const struct podsim_job *entry)
{
    return ((const struct job *)entry->context)->attempt;
}

static void emit(const struct jobs *jobs, enum log_kind kind, const struct job_record *record,
                 const char *reason, double lost_s)
{
    run_emit(jobs->run,
             (struct log_record){kind, .job = record, .reason = reason, .lost_s = lost_s});
}

static double estimate(struct jobs *jobs, const struct job *job, uint64_t pools)
{
    return estimate_run_time(&jobs->estimator, job->record, pools, job->duration_s, job->saved);
}

double jobs_estimate_in(struct jobs *jobs, const struct podsim_job *entry, uint64_t pools)
{
    return fmax(estimate(jobs, entry->context, pools), 0);
}

bool jobs_await_burst(const struct jobs *jobs)
{
    return jobs->awaiting_burst > 0;
}

/* It may have another reason to wait now, even if the policy's stays the same. */
static void review_wait(struct job *job)
{
    if (job->waits_logged)
        APPEND(job->jobs->newly_queued, job);
    job->waits_logged = 0;
}

void jobs_review_waits(struct jobs *jobs)
{
    for (const struct podsim_job *entry = NULL;
         (entry = podsim_queue_next(jobs->run->scheduler, entry));)
        review_wait(entry->context);
}

static void allow_burst(void *context)
{
    struct job *job = context;
    struct jobs *jobs = job->jobs;
    jobs->awaiting_burst--;
    job->entry->estimate_s = jobs_estimate_in(jobs, job->entry, job->demand->pools);
    podsim_scheduler_amend(jobs->run->scheduler, job->entry, job->demand->request,
                           job->demand->pools);
    jobs->run->needs_scheduling = true;
    review_wait(job);
}

/* Gives its entry what it asks for at first. Returns its estimate, as estimate_run_time has it. */
static double fill_request(struct job *job, struct podsim_job *entry)
{
    const struct demand *demand = job->demand;
    entry->request = demand->reserved_request ? demand->reserved_request : demand->request;
    uint64_t pools = demand->pools & ~entry->request->barred_pools;
    entry->pools = pools ? pools : demand->pools;
    double estimate_s = estimate(job->jobs, job, entry->pools);
    entry->estimate_s = fmax(estimate_s, 0);
    return estimate_s;
}

static void join_queue(struct jobs *jobs, struct job *job)
{
    struct run_context *run = jobs->run;
    job->record->state = JOB_QUEUED;
    job->queued_s = run_now(run);
    job->waits_logged = 0;
    job->changes_logged = 0;
    demand_count(jobs->demands, job->demand, 1);
    APPEND(jobs->newly_queued, job);
    run->needs_scheduling = true;
    if (job->demand->reserved_request) {
        jobs->awaiting_burst++;
        job->timer =
            (struct event){allow_burst, job, PRIORITY_ARRIVALS, .order = job->entry->arrival};
        event_schedule(&run->events, &job->timer,
                       run_now(run) + run->config.scheduling->burst_after_s);
    }
}

struct job_record *jobs_add_record(struct jobs *jobs, const struct job_source *source,
                                   const struct job_template *job_template, long long serial)
{
    struct run_context *run = jobs->run;
    if (run->outcome->jobs.count == MAX_JOBS) {
        podsim_fail(run->err, PODSIM_INVALID, "there are more jobs than the limit of %s",
                    show_count(MAX_JOBS).text);
        run_fail(run, NULL);
        return NULL;
    }
    struct job_record *record =
        job_record_create(&run->outcome->slabs, source, job_template, serial);
    record->row = (int)run->outcome->jobs.count;
    record->submit_s = run_now(run);
    APPEND(run->outcome->jobs, record);
    return record;
}

struct job *jobs_submit(struct jobs *jobs, struct job_record *record, double duration_s,
                        void *replica)
{
    const struct job_template *job_template = record->job_template;
    struct demand *demand = demand_for(jobs->demands, job_template);
    record->chips = demand->asked_chips;
    run_note_progress(jobs->run);
    emit(jobs, LOG_SUBMIT, record, NULL, 0);
    if (demand->rejection) {
        record->state = JOB_REJECTED;
        record->reason = demand->rejection;
        jobs->run->outcome->ended_jobs++;
        emit(jobs, LOG_REJECT, record, record->reason, 0);
        return NULL;
    }

    struct job *job = duplicate(&(struct job){.jobs = jobs,
                                              .record = record,
                                              .demand = demand,
                                              .duration_s = duration_s,
                                              .replica = replica,
                                              .reason = ""},
                                1, sizeof *job);
    struct podsim_job entry = {.priority = job_template->priority,
                               .user = job_template->user,
                               .context = job,
                               .team = demand->team};
    record->estimate_s = fill_request(job, &entry);
    job->entry = checked(podsim_scheduler_submit(jobs->run->scheduler, &entry, NULL));
    join_queue(jobs, job);
    return job;
}

/* Reasons may come and go with every pass, so only the first few changes are logged. The policy's
 * may change while the job's does not, as before it may burst. */
void jobs_note_wait(struct jobs *jobs, const struct podsim_job *entry)
{
    struct job *job = entry->context;
    const char *reason = wait_reason(jobs->run, entry);
    bool is_change = job->changes_logged == 0 || reason != job->reason;
    bool is_new = !(job->waits_logged & 1U << entry->wait);
    if (is_change && (job->changes_logged < LOGGED_WAIT_CHANGES || is_new)) {
        job->changes_logged++;
        emit(jobs, LOG_WAIT, job->record, reason, 0);
    }
    job->reason = reason;
    job->waits_logged |= 1U << entry->wait;
}

void jobs_note_new_waits(struct jobs *jobs)
{
    for (size_t i = 0; i < jobs->newly_queued.count; i++) {
        const struct job *job = jobs->newly_queued.items[i];
        if (!job->attempt && !job->waits_logged)
            jobs_note_wait(jobs, job->entry);
    }
    jobs->newly_queued.count = 0;
}

static void emit_start(const struct run_context *run, const struct job *job)
{
    const struct podsim_job *entry = job->entry;
    const struct podsim_space *space = run->hardware->space;
    int pool =
        podsim_space_pod(space, podsim_space_pod_of(space, entry->allocation.chips[0]))->pool;
    const struct podsim_job *head = podsim_queue_next_in(run->scheduler, NULL, (uint64_t)1 << pool);
    bool overtakes = head && (head->priority != entry->priority ? head->priority > entry->priority
                                                                : head->arrival < entry->arrival);
    g_autofree char *reason =
        start_reason(run->config.scheduling, entry, overtakes ? job_record_of(head) : NULL);
    run_emit(run, (struct log_record){LOG_START, .job = job->record, .reason = reason,
                                      .chips = job->record->last_chips});
}

static void leave_queue(const struct run_context *run, struct job *job)
{
    struct job_record *record = job->record;
    record->wait_s += run_now(run) - job->queued_s;
    record->reason = job->reason;
    if (record->restarts > 0)
        meter_note_outage(&run->ledger, record, full_chips_of(record->job_template, record->chips),
                          job->queued_s);

    job->jobs->awaiting_burst -= job->entry->request != job->demand->request;
    event_cancel(&job->timer);
}

static void unlist(struct job_list *list, const struct job *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != job)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void forget_copy_chips(struct job *job)
{
    if (job->damage && job->damage->copy_chips.count > 0) {
        job->damage->copy_chips.count = 0;
        unlist(&job->jobs->with_copies, job);
    }
}

static void note_chips(const struct run_context *run, struct job *job)
{
    job->started_s = run_now(run);
    job->ending = LOG_START;
    job->record->chips = job->entry->allocation.count;
    if (run->options->details || run->options->record) {
        free(job->record->last_chips);
        job->record->last_chips = show_chips(&job->entry->allocation, run->hardware->space);
    }
}

static void open_attempt(struct job *job, double resize_s)
{
    job->attempt = attempt_open(job->jobs->attempts,
                                (struct attempt_spec){job, job->record, job->entry, job->duration_s,
                                                      job->saved, resize_s, job->replica});
}

/* It starts up, and restores its newest copy. */
static void start_afresh(struct job *job)
{
    forget_copy_chips(job);
    job->has_resized = false;
    job->saved->startup_s = job->record->job_template->startup_s;
    job->saved->needs_restore = true;
    open_attempt(job, 0);
}

void jobs_start(struct jobs *jobs, const struct podsim_job *entry)
{
    const struct run_context *run = jobs->run;
    struct job *job = entry->context;
    struct job_record *record = job->record;
    demand_count(jobs->demands, job->demand, -1);
    record->state = JOB_RUNNING;
    leave_queue(run, job);
    record->first_start_s = fmin(record->first_start_s, run_now(run));
    note_chips(run, job);
    if (run->options->record)
        emit_start(run, job);
    if (!job->saved)
        job->saved = saved_work_create(&run->ledger, record);
    start_afresh(job);
}

static void close_attempt(const struct run_context *run, struct job *job)
{
    if (attempt_awaits_repair(job->attempt))
        unlist(&job->jobs->holding, job);
    attempt_close(job->attempt);
    job->attempt = NULL;
    event_cancel(&job->timer);
    if (job->damage)
        g_clear_pointer(&job->damage->lost_slices, free);
    if (run->options->attempted)
        run->options->attempted(run->options->context,
                                &(struct attempt_record){job->record, job->attempts, job->queued_s,
                                                         job->started_s, run_now(run),
                                                         job->ending});
    job->attempts++;
}

static void count_restart(struct job *job)
{
    struct run_context *run = job->jobs->run;
    job->record->restarts++;
    run->outcome->pools[job->record->pool].restarts++;
    run->livelock.count += 10;
}

/* The scheduler's own entry is requeued afterwards. */
static void send_back(struct job *job)
{
    close_attempt(job->jobs->run, job);
    count_restart(job);
    fill_request(job, job->entry);
    join_queue(job->jobs, job);
    emit(job->jobs, LOG_REQUEUE, job->record, NULL, 0);
}

void job_requeue(struct job *job)
{
    send_back(job);
    podsim_scheduler_requeue(job->jobs->run->scheduler, job->entry);
}

double job_roll_back(struct job *job, enum account account)
{
    double lost_s = saved_work_roll_back(job->saved, account);
    if (job->damage && !job->saved->is_corrupt)
        event_cancel(&job->damage->corruption);
    return lost_s;
}

void job_stop(struct job *job, enum log_kind how, const char *reason)
{
    attempt_halt(job->attempt);
    double lost_s = job_roll_back(job, how == LOG_EVICT ? EVICTED : LOST);
    job->ending = how;
    job->record->preemptions += how == LOG_EVICT;
    job->jobs->run->outcome->pools[job->record->pool].preemptions += how == LOG_EVICT;
    emit(job->jobs, how, job->record, reason, lost_s);
}

struct eviction_reason {
    char text[sizeof(struct job_name) + 32];
};

/* Also counts a reclaim, and drops the copies that an eviction does not leave. */
static struct eviction_reason make_way(struct job *job, const struct podsim_job *in_favour_of)
{
    bool is_reclaim = job->entry->team != in_favour_of->team;
    struct eviction_reason reason;
    snprintf(reason.text, sizeof reason.text, "%s by %s", is_reclaim ? "reclaimed" : "preempted",
             job_name(job_record_of(in_favour_of)).text);
    if (is_reclaim)
        job->jobs->run->outcome->teams[job->entry->team].reclaims++;
    saved_work_lose(job->saved, DOMAIN_ANYTHING);
    return reason;
}

void jobs_preempt(struct jobs *jobs, const struct podsim_job *entry,
                  const struct podsim_job *in_favour_of)
{
    struct job *job = entry->context;
    double evicted_chip_s = job->record->chip_s[EVICTED];
    attempt_note_unforeseen_stop(job->attempt);
    job_stop(job, LOG_EVICT, make_way(job, in_favour_of).text);
    if (entry->team != in_favour_of->team)
        jobs->run->outcome->teams[entry->team].reclaimed_chip_s +=
            job->record->chip_s[EVICTED] - evicted_chip_s;
    send_back(job);
}

/* For a job that has held its chips through a repair. */
static void restart(struct job *job)
{
    const struct run_context *run = job->jobs->run;
    close_attempt(run, job);
    count_restart(job);
    emit(job->jobs, LOG_REQUEUE, job->record, NULL, 0);
    job->queued_s = run_now(run);
    note_chips(run, job);
    run_emit(run, (struct log_record){LOG_START, .job = job->record,
                                      .reason = "recovery: its shape is whole again",
                                      .chips = job->record->last_chips});
    start_afresh(job);
}

void jobs_resize(struct jobs *jobs, const struct podsim_job *entry,
                 const struct podsim_job *in_favour_of)
{
    struct run_context *run = jobs->run;
    struct job *job = entry->context;
    if (attempt_awaits_repair(job->attempt)) {
        restart(job);
        return;
    }

    struct eviction_reason reason = {"slices are free"};
    if (in_favour_of)
        reason = make_way(job, in_favour_of);
    else if (job->damage && job->damage->lost_slices)
        snprintf(reason.text, sizeof reason.text, "%s", job->damage->cause.text);
    /* One that has only just been given its chips has not begun to use them. */
    bool counts = job->started_s < run_now(run);
    job->has_resized |= counts;

    attempt_halt(job->attempt);
    job->ending = LOG_RESIZE;
    close_attempt(run, job);
    double lost_s =
        job->saved->needs_restore ? job_roll_back(job, LOST) : 0; /* its copy may be gone */
    job->record->resizes += counts;
    run->outcome->pools[job->record->pool].resizes += counts;
    run->livelock.count += 10;
    run->needs_scheduling |= job->record->chips > entry->allocation.count && !in_favour_of;

    job->queued_s = run_now(run);
    note_chips(run, job);
    run_emit(run, (struct log_record){LOG_RESIZE, .job = job->record, .reason = reason.text,
                                      .chips = job->record->last_chips, .lost_s = lost_s});
    open_attempt(job, job->has_resized ? job->record->job_template->resize_s : 0);
}

static void destroy_job(struct job *job, bool is_finished)
{
    saved_work_close(job->saved, is_finished);
    forget_copy_chips(job);
    if (job->damage) {
        event_cancel(&job->damage->corruption);
        free(job->damage->copy_chips.items);
    }
    free(job->damage);
    free(job);
}

/* `reason` is NULL if its work is done. */
static void end_job(struct job *job, const char *reason)
{
    struct run_context *run = job->jobs->run;
    if (job->attempt) {
        attempt_halt(job->attempt);
        job->ending = LOG_FINISH;
        close_attempt(run, job);
    }
    job->record->state = JOB_COMPLETED;
    job->record->finish_s = run_now(run);
    podsim_scheduler_finish(run->scheduler, job->entry);
    run->outcome->ended_jobs++;
    run_note_progress(run);
    run->needs_scheduling = true;
    emit(job->jobs, LOG_FINISH, job->record, reason, 0);
    destroy_job(job, true);
}

void jobs_retire(struct job *job)
{
    struct jobs *jobs = job->jobs;
    if (!job->attempt) {
        demand_count(jobs->demands, job->demand, -1);
        leave_queue(jobs->run, job);
        unlist(&jobs->newly_queued, job);
        job->record->reason = "withdrawn from the queue: its service no longer needs it";
    }
    if (job->attempts == 0 && !job->attempt)
        job->record->pool = (short)demand_next_pool(jobs->run, job->demand, job->record->submit_s);
    end_job(job, job->attempt ? "its service no longer needs it" : job->record->reason);
}

void job_finish(void *owner)
{
    struct job *job = owner;
    struct run_context *run = job->jobs->run;
    if (job->saved->is_corrupt) {
        /* Its result is checked, and so the corruption shows at the latest now. */
        event_schedule(&run->events, &job->damage->corruption, run_now(run));
        return;
    }
    end_job(job, NULL);
}

struct jobs *jobs_create(struct run_context *run, struct occupancy *occupancy,
                         struct link_users *links, struct demands *demands)
{
    const struct jobs jobs = {run, demands, attempts_create(run, occupancy, links, job_finish),
                              .estimator.run = run};
    return duplicate(&jobs, 1, sizeof jobs);
}

static const char *why_unfinished(const struct run_context *run, const struct job *job)
{
    if (job->attempt && attempt_is_stalled(job->attempt))
        return "stalled: health or load leaves one of its chips no speed";
    if (run->outcome->end_reason == END_STUCK && job->record->restarts >= 1000)
        return "it keeps being interrupted before it can finish or save";
    if (!job->attempt)
        return never_started_reason(run, job->entry);
    if (attempt_awaits_repair(job->attempt))
        return "recovery: it holds its chips, and no repair or free chips have completed its shape";
    return attempt_is_halted(job->attempt) ? "broken, and not yet detected at the end"
           : job->replica                  ? "still serving at the end"
                                           : "still running at the end";
}

void jobs_close(struct jobs *jobs)
{
    const struct run_context *run = jobs->run;
    for (const struct podsim_job *entry = NULL;
         (entry = podsim_queue_next(run->scheduler, entry));) {
        struct job *job = entry->context;
        leave_queue(run, job);
        if (job->record->restarts == 0)
            job->record->pool = (short)demand_next_pool(run, job->demand, job->record->submit_s);
        job->record->reason = why_unfinished(run, job);
        destroy_job(job, false);
    }
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(run->scheduler, &count);
    for (int i = 0; i < count; i++) {
        struct job *job = running[i]->context;
        job->record->reason = why_unfinished(run, job);
    }
    /* Only now, since closing one attempt disturbs others. */
    for (int i = 0; i < count; i++) {
        struct job *job = running[i]->context;
        attempt_halt(job->attempt);
        close_attempt(run, job);
        destroy_job(job, false);
    }
}

void jobs_destroy(struct jobs *jobs)
{
    attempts_destroy(jobs->attempts);
    estimator_release(&jobs->estimator);
    free(jobs->newly_queued.items);
    free(jobs->holding.items);
    free(jobs->with_copies.items);
    free(jobs);
}
