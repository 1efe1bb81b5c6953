/* Follows each job and each fault through the log. */
#include "analysis/report/page/timeline.h"

#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>

struct page_timeline page_timeline_open(const struct pods *pods)
{
    return (struct page_timeline){pods, .sets.pods = pods};
}

void page_timeline_release(struct page_timeline *timeline)
{
    free(timeline->faults.items);
    free(timeline->repairs.items);

    string_table_release(&timeline->templates);
    unit_sets_release(&timeline->sets);
    free(timeline->jobs.items);
    free(timeline->attempts.items);
    free(timeline->waits.items);
    *timeline = (struct page_timeline){0};
}

double page_timeline_wait_s(const struct page_timeline *timeline, const struct job_history *job,
                            double end_s)
{
    const struct attempt_span *attempts = timeline->attempts.items;
    double wait_s = 0;
    for (int i = job->first_attempt; i >= 0 && attempts[i].ending != REJECTED; i = attempts[i].next)
        wait_s += fmin(attempts[i].start_s, end_s) - attempts[i].queued_s;
    return wait_s;
}

static struct attempt_span *current(const struct page_timeline *timeline,
                                    const struct log_line *line)
{
    return &timeline->attempts.items[timeline->jobs.items[line->row].last_attempt];
}

static void open_attempt(struct page_timeline *timeline, const struct log_line *line)
{
    struct job_history *job_history = &timeline->jobs.items[line->row];
    int index = (int)timeline->attempts.count;
    if (job_history->first_attempt != index)
        current(timeline, line)->next = index;
    job_history->last_attempt = index;
    APPEND(timeline->attempts,
           (struct attempt_span){line->row, .next = -1, .last_wait = -1, .queued_s = line->time_s,
                                 .start_s = INFINITY, .stop_s = INFINITY, .free_s = INFINITY});
}

static void submit(struct page_timeline *timeline, const struct log_line *line)
{
    struct job_history job_history = {.size = line->size, .priority = line->priority};
    job_history.name = text_ref_of(&timeline->templates, line->job);
    job_history.slice = text_ref_of(&timeline->templates, line->slice);
    job_history.user = text_ref_of(&timeline->templates, line->user);
    job_history.first_attempt = (int)timeline->attempts.count;
    APPEND(timeline->jobs, job_history);
    open_attempt(timeline, line);
}

static void note_wait(struct page_timeline *timeline, const struct log_line *line)
{
    struct attempt_span *attempt = current(timeline, line);
    const char *reason = log_lasting_reason(line, ++attempt->waits_logged);
    if (!reason)
        return;
    struct wait wait = {line->time_s, text_ref_of(&timeline->templates, reason),
                        attempt->last_wait};
    if (wait.earlier >= 0 && timeline->waits.items[wait.earlier].since_s == line->time_s) {
        timeline->waits.items[wait.earlier].reason = wait.reason;
        return;
    }
    attempt->last_wait = (int)timeline->waits.count;
    APPEND(timeline->waits, wait);
}

static bool start(struct page_timeline *timeline, const struct log_line *line,
                  struct podsim_error *err)
{
    struct attempt_span *attempt = current(timeline, line);
    const char *chips = line->chips ? line->chips : "";
    if (!unit_set_parse(&timeline->sets, chips, &attempt->chips))
        return podsim_fail(err, PODSIM_INVALID, "chips: \"%s\" are not chips of this fleet",
                           sanitize(chips).text);
    attempt->start_s = line->time_s;
    attempt->why_started = text_ref_of(&timeline->templates, line->reason);
    timeline->jobs.items[line->row].size = attempt->chips.count;
    return true;
}

static void stop(struct page_timeline *timeline, const struct log_line *line, enum ending ending)
{
    struct attempt_span *attempt = current(timeline, line);
    attempt->stop_s = line->time_s;
    attempt->lost_s = line->lost_s;
    attempt->ending = ending;
    attempt->why_stopped = text_ref_of(&timeline->templates, line->reason);
    if (ending == FINISHED || ending == REJECTED)
        attempt->free_s = line->time_s;
    timeline->finished += ending == FINISHED;
}

static void requeue(struct page_timeline *timeline, const struct log_line *line)
{
    current(timeline, line)->free_s = line->time_s;
    open_attempt(timeline, line);
}

static bool cannot_follow(const struct log_line *line, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_INVALID, "\"%s\" cannot come next for the job %s",
                       log_line_name(line), sanitize(line->job).text);
}

/* A replica that leaves the queue shows as a run of no time on no chips. */
static void withdraw(struct page_timeline *timeline, const struct log_line *line)
{
    stop(timeline, line, FINISHED);
    struct attempt_span *attempt = current(timeline, line);
    attempt->start_s = line->time_s;
    attempt->why_started = attempt->why_stopped;
}

static bool add_to_queued(struct page_timeline *timeline, const struct log_line *line,
                          struct podsim_error *err)
{
    if (line->kind == LOG_START)
        return start(timeline, line, err);
    if (line->kind == LOG_FINISH && line->reason)
        withdraw(timeline, line);
    else if (line->kind == LOG_WAIT)
        note_wait(timeline, line);
    else if (line->kind == LOG_REJECT)
        stop(timeline, line, REJECTED);
    else if (line->kind != LOG_REQUEUE) /* as follows an eviction */
        return cannot_follow(line, err);
    return true;
}

/* It shows as a run that ends, and another that starts at once. */
static bool resize(struct page_timeline *timeline, const struct log_line *line,
                   struct podsim_error *err)
{
    if (current(timeline, line)->ending != UNENDED)
        return cannot_follow(line, err);
    stop(timeline, line, RESIZED);
    requeue(timeline, line);
    return start(timeline, line, err);
}

static bool add_to_started(struct page_timeline *timeline, const struct log_line *line,
                           struct podsim_error *err)
{
    if (line->kind == LOG_RESIZE)
        return resize(timeline, line, err);
    static const enum ending endings[JOB_LOG_KINDS] = {
        [LOG_FINISH] = FINISHED, [LOG_BREAK] = BROKE, [LOG_EVICT] = EVICTED_BY, [LOG_MOVE] = MOVED};
    bool has_stopped = current(timeline, line)->ending != UNENDED;
    enum ending ending = endings[line->kind];
    if (has_stopped && ending == FINISHED && line->reason) { /* a replica, retired while broken */
        current(timeline, line)->free_s = line->time_s;
        timeline->finished++;
        return true;
    }

    /* An eviction requeues at once, since stored logs may have no line for that. */
    bool goes_back = ending == EVICTED_BY || (has_stopped && line->kind == LOG_REQUEUE);
    if (!goes_back && (has_stopped || ending == UNENDED))
        return cannot_follow(line, err);
    if (!has_stopped)
        stop(timeline, line, ending);
    if (goes_back)
        requeue(timeline, line);
    return true;
}

static void end_fault(struct page_timeline *timeline, uint64_t number)
{
    struct fault_span *span = &timeline->faults.items[number - 1];
    span->to_s = fmin(span->to_s, timeline->now_s);
}

static void begin_fault(struct page_timeline *timeline, const struct fault_record *record)
{
    const struct fault *fault = &record->fault;
    struct fault_span span = {timeline->now_s,
                              fault_is_recovery(fault) || fault_types[fault->kind].is_momentary
                                  ? timeline->now_s
                                  : INFINITY,
                              fault_types[fault->kind].value == VALUE_NONE ? 0 : fault->value,
                              fault->kind,
                              fault_scope_of(fault),
                              .last_repair = -1};
    span.name = text_ref_of(&timeline->templates, record->name);
    span.target = text_ref_of(&timeline->templates, show_target(&fault->target).text);
    struct unit_set units[FAULT_SCOPES];
    for (enum fault_scope scope = 0; scope < FAULT_SCOPES; scope++)
        units[scope] = unit_set_of(&timeline->sets, &record->units[scope], scope == ON_CHIPS);
    span.units = units[span.scope];
    span.held_units = span.units.count;

    for (size_t i = 0; i < record->end_count; i++) {
        const struct fault_end *end = &record->ends[i];
        struct fault_span *earlier = &timeline->faults.items[end->number - 1];
        earlier->held_units -= end->units;
        if (earlier->held_units == 0)
            end_fault(timeline, end->number);
        if (isfinite(earlier->to_s))
            continue;

        APPEND(timeline->repairs, (struct partial_repair){timeline->now_s, units[earlier->scope],
                                                          earlier->last_repair});
        earlier->last_repair = (int)timeline->repairs.count - 1;
    }
    APPEND(timeline->faults, span);
}

bool page_timeline_add(struct page_timeline *timeline, const struct log_line *line,
                       struct podsim_error *err)
{
    if (line->time_s < timeline->now_s)
        return podsim_fail(err, PODSIM_INVALID, "time_s: is before that of the line above");
    timeline->now_s = line->time_s;
    if (line->kind == LOG_FAULT)
        begin_fault(timeline, &line->fault);
    if (line->kind == LOG_UNDO)
        end_fault(timeline, line->fault.fault.number);
    if (line->kind >= JOB_LOG_KINDS)
        return true;
    if (line->kind == LOG_SUBMIT && (size_t)line->row == timeline->jobs.count) {
        submit(timeline, line);
        return true;
    }
    if ((size_t)line->row >= timeline->jobs.count || isfinite(current(timeline, line)->free_s))
        return cannot_follow(line, err);
    return isfinite(current(timeline, line)->start_s) ? add_to_started(timeline, line, err)
                                                      : add_to_queued(timeline, line, err);
}
