/* A job's life: queued, started, perhaps sent back, and ended. */
#include "sim/cluster/fleet.h"

#include "sim/plugin/watchdog.h"

#include <math.h>
#include <stdio_ext.h>
#include <stdlib.h>

static const char *const wait_reasons[] = {
    [PODSIM_WAIT_ITS_TURN] = "queue: other jobs are ahead of it",
    [PODSIM_WAIT_FOR_CHIPS] = "capacity: too few chips are free",
    [PODSIM_WAIT_FOR_SHAPE] = "fragmentation: enough chips are free, but not in the shape it needs",
    [PODSIM_WAIT_FOR_OWN_CHIPS] = "capacity: the chips it names are taken, down or cut apart",
    [PODSIM_WAIT_ON_RESERVATION] = "reservation: starting now would delay an earlier job",
    [PODSIM_WAIT_ON_POLICY] = "policy: the queue policy holds it back",
};

struct job_name job_name(const struct job_record *job)
{
    struct job_name name;
    const char *own = job->job_template->name ? job->job_template->name : job->source->name;
    const struct trace_job *logged = logged_job(job);
    if (logged && logged->id)
        snprintf(name.text, sizeof name.text, logged->repeat ? "%s#%s#%d" : "%s#%s", own,
                 trace_job_id(job->source->trace, logged), logged->repeat + 1);
    else
        snprintf(name.text, sizeof name.text, job->source->is_stream ? "%s#%lld" : "%s", own,
                 job->serial);
    return name;
}

static void tell(const struct fleet *fleet, const struct job *job, const char *what,
                 const char *reason)
{
    bool is_halted = job->attempt && job->attempt->activity == BROKEN;
    fleet_tell(fleet, (struct log_record){.what = what,
                                          .job = job->record,
                                          .reason = reason,
                                          .lost_s = is_halted ? job->attempt->unsaved_s : 0});
}

static void count_demand(struct fleet *fleet, struct demand *demand, int change)
{
    fleet->queued_jobs += change;
    demand->queued += change;
    if (change > 0 && demand->queued == 1) {
        demand->place = fleet->demands_queued.count;
        APPEND(fleet->demands_queued, demand);
    } else if (demand->queued == 0) {
        struct demand *last = fleet->demands_queued.items[--fleet->demands_queued.count];
        fleet->demands_queued.items[demand->place] = last;
        last->place = demand->place;
    }
}

static void join_queue(struct fleet *fleet, struct job *job)
{
    job->record->state = JOB_QUEUED;
    job->queued_s = fleet_now(fleet);
    job->waits_told = 0;
    job->changes_told = 0;
    count_demand(fleet, job->demand, 1);
    APPEND(fleet->newly_queued, job);
    fleet->needs_scheduling = true;
}

void job_submit(struct fleet *fleet, struct job_record *record, double duration_s)
{
    const struct job_template *job_template = record->job_template;
    struct job job = {record, job_template, demand_for(fleet, job_template),
                      .duration_s = duration_s};
    record->chips = job.demand->least_chips;
    note_progress(fleet);
    tell(fleet, &job, "submit", NULL);
    if (job.demand->rejection) {
        record->state = JOB_REJECTED;
        record->reason = job.demand->rejection;
        fleet->ended_jobs++;
        tell(fleet, &job, "reject", record->reason);
        return;
    }
    record->estimate_s = job_estimate(fleet, &job);
    struct job *kept = duplicate(&job, 1, sizeof job);
    const struct podsim_job entry = {job_template->request, job_template->priority,
                                     job_template->user, fmax(record->estimate_s, 0),
                                     .context = kept};
    kept->entry = checked(podsim_scheduler_submit(fleet->scheduler, &entry, NULL));
    join_queue(fleet, kept);
}

static const char *wait_reason(const struct fleet *fleet, const struct podsim_job *entry)
{
    if (entry->wait == PODSIM_WAIT_FOR_SHAPE &&
        (fleet->hardware->links || fleet->hardware->dcn.impaired) &&
        !lacks_shape(fleet, entry->request))
        return "links: enough chips are free, but failed links cut them apart";
    return wait_reasons[entry->wait];
}

/* Reasons may come and go with every pass, so only the first few changes are told. */
static void on_wait(void *context, const struct podsim_job *entry)
{
    struct job *job = entry->context;
    job->record->reason = wait_reason(context, entry);
    if (job->changes_told < TOLD_CHANGES || !(job->waits_told & 1U << entry->wait)) {
        job->changes_told++;
        tell(context, job, "wait", job->record->reason);
    }
    job->waits_told |= 1U << entry->wait;
}

void jobs_tell_new_waits(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->newly_queued.count; i++) {
        struct job *job = fleet->newly_queued.items[i];
        if (!job->attempt && !job->waits_told)
            on_wait(fleet, job->entry);
    }
    fleet->newly_queued.count = 0;
}

/* As evalys reads them: "0-3 8-11". */
static char *show_chips(const struct podsim_allocation *allocation)
{
    struct int_list sorted = {duplicate(allocation->chips, allocation->count, sizeof(int)),
                              allocation->count, allocation->count};
    sort_unique(&sorted);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = checked(open_memstream(&text, &size));
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    for (size_t first = 0, last = 0; first < sorted.count; first = ++last) {
        while (last + 1 < sorted.count && sorted.items[last + 1] == sorted.items[last] + 1)
            last++;
        fputs(first > 0 ? " " : "", stream);
        fputs(show_exact(sorted.items[first]).text, stream);
        if (last > first) {
            fputc('-', stream);
            fputs(show_exact(sorted.items[last]).text, stream);
        }
    }
    fclose(stream);
    free(sorted.items);
    return checked(text);
}

static void tell_start(const struct fleet *fleet, const struct job *job)
{
    const struct scheduling *scheduling = &fleet->scenario->scheduling;
    const struct podsim_job *entry = job->entry;
    const struct podsim_job *head = podsim_queue_next(fleet->scheduler, NULL);
    bool overtakes = head && (head->priority != entry->priority ? head->priority > entry->priority
                                                                : head->arrival < entry->arrival);
    const char *chooser = entry->request->need == PODSIM_NEED_SLICE ? scheduling->placement->name
                                                                    : scheduling->selection->name;
    if (!podsim_allocation_was_placed(&entry->allocation))
        chooser = scheduling->queue->name;
    char reason[sizeof(struct job_name) + 128];
    snprintf(reason, sizeof reason, "%s: %s%s; chips by %s", scheduling->queue->name,
             overtakes ? "goes ahead of " : "its turn",
             overtakes ? job_name(((const struct job *)head->context)->record).text : "",
             entry->request->need == PODSIM_NEED_THESE ? "name" : chooser);
    fleet_tell(fleet, (struct log_record){.what = "start",
                                          .job = job->record,
                                          .reason = reason,
                                          .chips = job->record->last_chips});
}

static void on_start(void *context, const struct podsim_job *entry)
{
    struct fleet *fleet = context;
    struct job *job = entry->context;
    struct job_record *record = job->record;
    count_demand(fleet, job->demand, -1);
    record->state = JOB_RUNNING;
    record->wait_s += fleet_now(fleet) - job->queued_s;
    record->first_start_s = fmin(record->first_start_s, fleet_now(fleet));
    record->chips = entry->allocation.count;
    if (fleet->options->details || fleet->options->record) {
        free(record->last_chips);
        record->last_chips = show_chips(&entry->allocation);
    }
    if (fleet->options->record)
        tell_start(fleet, job);
    struct watchdog_scope policy = watchdog_begin(NULL);
    attempt_open(fleet, job);
    watchdog_end(policy);
}

/* The scheduler requeues its own entry afterwards. */
static void send_back(struct fleet *fleet, struct job *job)
{
    attempt_close(job->attempt);
    job->record->restarts++;
    job->entry->estimate_s = fmax(job_estimate(fleet, job), 0);
    fleet->fruitless += 10;
    join_queue(fleet, job);
}

void job_requeue(struct fleet *fleet, struct job *job)
{
    send_back(fleet, job);
    podsim_scheduler_requeue(fleet->scheduler, job->entry);
    tell(fleet, job, "requeue", NULL);
}

static void evict(struct fleet *fleet, struct job *job, const char *reason)
{
    attempt_halt(job->attempt, EVICTED);
    job->record->preemptions++;
    tell(fleet, job, "evict", reason);
}

static void on_evict(void *context, const struct podsim_job *entry,
                     const struct podsim_job *in_favour_of)
{
    char reason[sizeof(struct job_name) + 32];
    const struct job *winner = in_favour_of->context;
    snprintf(reason, sizeof reason, "preempted by %s", job_name(winner->record).text);
    struct watchdog_scope policy = watchdog_begin(NULL);
    evict(context, entry->context, reason);
    send_back(context, entry->context);
    watchdog_end(policy);
}

struct podsim_scheduler_settings job_scheduler_settings(struct fleet *fleet)
{
    const struct scheduling *scheduling = &fleet->scenario->scheduling;
    return (struct podsim_scheduler_settings){
        .policy = scheduling->queue,
        .preemption = scheduling->preemption,
        .backfill_depth = scheduling->backfill_depth,
        .half_life_s = scheduling->half_life_s,
        .context = fleet,
        .started = on_start,
        .evicted = on_evict,
        .waits = on_wait,
    };
}

static void write_up(struct job *job)
{
    if (job->job_template->steps > 0 && job->worked_steps > 0)
        job->record->step_s = job->worked_s / job->worked_steps;
    free(job);
}

void job_finish(struct fleet *fleet, struct job *job)
{
    attempt_halt(job->attempt, PRODUCTIVE);
    attempt_close(job->attempt);
    job->record->state = JOB_COMPLETED;
    job->record->finish_s = fleet_now(fleet);
    podsim_scheduler_finish(fleet->scheduler, job->entry);
    fleet->ended_jobs++;
    note_progress(fleet);
    fleet->needs_scheduling = true;
    tell(fleet, job, "finish", NULL);
    write_up(job);
}

/* False if there is nothing to interrupt: it is broken already, or within rounding of its end. */
static bool interrupt(struct fleet *fleet, struct job *job)
{
    if (job->attempt->activity == BROKEN)
        return false;
    attempt_pause(job->attempt);
    if (!attempt_is_done(job->attempt))
        return true;
    job_finish(fleet, job);
    return false;
}

void job_break(struct fleet *fleet, struct job *job, const char *reason)
{
    if (!interrupt(fleet, job))
        return;
    attempt_halt(job->attempt, LOST);
    tell(fleet, job, "break", reason);
    attempt_await_detection(job->attempt, fleet->scenario->scheduling.detect_s);
}

void job_move(struct fleet *fleet, struct job *job, const char *reason)
{
    if (!interrupt(fleet, job))
        return;
    attempt_halt(job->attempt, LOST);
    tell(fleet, job, "move", reason);
    job_requeue(fleet, job);
}

void job_drain(struct fleet *fleet, struct job *job, const char *reason)
{
    if (!interrupt(fleet, job))
        return;
    evict(fleet, job, reason);
    job_requeue(fleet, job);
}

static const char *why_unfinished(struct fleet *fleet, const struct job *job)
{
    bool stuck = fleet->outcome->end_reason == END_STUCK;
    if (job->attempt && job->attempt->is_stalled)
        return "stalled: health or load leaves one of its chips no speed";
    if (stuck && job->record->restarts >= 1000)
        return "it keeps being interrupted before it can finish or save";
    if (job->attempt)
        return job->attempt->activity == BROKEN ? "broken, and not yet detected at the end"
                                                : "still running at the end";
    const char *neglect = stuck ? policy_neglect(fleet, job->entry) : NULL;
    if (neglect)
        return neglect;
    const int *unheld = fleet->ledger.unheld;
    const char *reason = wait_reason(fleet, job->entry);
    if (!stuck || job->entry->wait == PODSIM_WAIT_ITS_TURN ||
        unheld[CHIP_DOWN] + unheld[CHIP_DRAINED] == 0)
        return reason;
    return fleet_reason(fleet,
                        "%s; %d of the fleet's chips are down or too unhealthy, and %d drained",
                        reason, unheld[CHIP_DOWN], unheld[CHIP_DRAINED]);
}

void jobs_close(struct fleet *fleet)
{
    for (const struct podsim_job *entry = NULL;
         (entry = podsim_queue_next(fleet->scheduler, entry));) {
        struct job *job = entry->context;
        job->record->wait_s += fleet_now(fleet) - job->queued_s;
        job->record->reason = why_unfinished(fleet, job);
        write_up(job);
    }
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(fleet->scheduler, &count);
    for (int i = 0; i < count; i++) {
        struct job *job = running[i]->context;
        job->record->reason = why_unfinished(fleet, job);
    }
    /* Only now, since closing one attempt disturbs others. */
    for (int i = 0; i < count; i++) {
        struct job *job = running[i]->context;
        attempt_halt(job->attempt, PRODUCTIVE);
        attempt_close(job->attempt);
        write_up(job);
    }
}
