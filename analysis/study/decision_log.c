#include "analysis/study/decision_log.h"

#include "analysis/results/summary.h"
#include "analysis/study/replication.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct metric job_stat_specs[JOB_STATS] = {
    [STAT_FINISH] = {"finish_s", .unit = METRIC_SECONDS},
    [STAT_BREAKS] = {"breaks", .unit = METRIC_NUMBER},
    [STAT_RESTARTS] = {"restarts", .unit = METRIC_NUMBER},
    [STAT_WAIT] = {"wait_s", .unit = METRIC_SECONDS},
    [STAT_DETECT] = {"detect_s", .unit = METRIC_SECONDS},
    [STAT_RESTORE] = {"restore_s", .unit = METRIC_SECONDS},
    [STAT_LOST] = {"lost_s", .unit = METRIC_SECONDS},
    [STAT_SLOWED] = {"slowed_s", .unit = METRIC_SECONDS},
};

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, text ? strlen(text) : 0);
}

static struct decision decision_of(const struct log_record *record)
{
    return (struct decision){record->time_s, hash_text(0, job_name(record->job).text),
                             hash_text(hash_text(0, job_log_names[record->kind]), record->chips)};
}

static void count_queue(struct decision_log *log, const struct log_record *record)
{
    if (!record->job || record->kind == LOG_WAIT)
        return;
    /* A replica may finish straight from the queue. */
    bool *was_queued = &log->jobs.items[record->job->row].is_queued;
    bool is_queued = record->kind == LOG_SUBMIT || record->kind == LOG_REQUEUE;
    int change = is_queued - *was_queued;
    *was_queued = is_queued;
    struct queue_sample last = log->queue.items[log->queue.count - 1];
    if (change == 0)
        return;
    if (last.time_s == record->time_s)
        log->queue.count--;
    APPEND(log->queue, (struct queue_sample){record->time_s, last.jobs + change});
}

static void log_decision(void *context, const struct log_record *record)
{
    struct decision_log *log = context;
    if (record->kind == LOG_SUBMIT)
        APPEND(log->jobs, (struct job_stats){0});
    count_queue(log, record);
    if (record->kind == LOG_BREAK)
        log->jobs.items[record->job->row].values[STAT_BREAKS]++;
    if (is_decision(record))
        APPEND(log->decisions, decision_of(record));
}

static void fill_job_stats(struct decision_log *log, const struct job_record *job)
{
    struct job_stats *stats = &log->jobs.items[job->row];
    double chips = job->chips > 0 ? job->chips : 1;
    stats->values[STAT_FINISH] = job->finish_s;
    stats->values[STAT_RESTARTS] = job->restarts;
    stats->values[STAT_WAIT] = job->wait_s;
    stats->values[STAT_DETECT] = job->chip_s[DETECT] / chips;
    stats->values[STAT_RESTORE] = job->chip_s[RESTORE] / chips;
    stats->values[STAT_LOST] = (job->chip_s[LOST] + job->chip_s[EVICTED]) / chips;
    stats->values[STAT_SLOWED] = job->chip_s[SLOWED] / chips;
    stats->name = log->names.count;
    struct job_name name = job_name(job);
    for (size_t i = 0, length = strlen(name.text); i <= length; i++)
        APPEND(log->names, name.text[i]);
}

bool decision_log_record(const struct scenario *scenario, bool exact, struct byte_buffer *out,
                         struct podsim_error *err)
{
    struct decision_log log = {0};
    APPEND(log.queue, (struct queue_sample){0});
    const struct run_options options = {
        .exact = exact, .details = true, .context = &log, .record = log_decision};
    struct outcome outcome;
    bool ran = run_cluster(scenario_cluster(scenario), &options, &outcome, err);
    for (size_t i = 0; ran && i < outcome.jobs.count; i++)
        fill_job_stats(&log, outcome.jobs.items[i]);
    outcome_release(&outcome);
    PUT_LIST(out, log.decisions);
    PUT_LIST(out, log.queue);
    PUT_LIST(out, log.jobs);
    PUT_LIST(out, log.names);
    decision_log_release(&log);
    return ran;
}

struct decision_log decision_log_unpack(struct byte_buffer *buffer)
{
    struct decision_log log = {0};
    TAKE_LIST(buffer, log.decisions);
    TAKE_LIST(buffer, log.queue);
    TAKE_LIST(buffer, log.jobs);
    TAKE_LIST(buffer, log.names);
    return log;
}

void decision_log_release(struct decision_log *log)
{
    free(log->decisions.items);
    free(log->queue.items);
    free(log->jobs.items);
    free(log->names.items);
    *log = (struct decision_log){0};
}

/* Follows the job that a decision is about. */
struct watcher {
    struct decision decision;
    const struct job_record *job; /* once it has been submitted */
    json_t *choice;               /* made at that instant, or NULL */
    bool is_the_one;              /* which differs, and not another about the same job */
};

static json_t *choice_document(const char *what, const char *chips, const char *reason)
{
    return checked(json_pack("{s:s, s:s?, s:o}", "what", what, "chips", chips, "reason",
                             json_string_nocheck(reason && *reason ? reason : "its work is done")));
}

static void watch_job(void *context, const struct log_record *record)
{
    struct watcher *watcher = context;
    if (!record->job || (watcher->job && watcher->job != record->job))
        return;
    struct decision decision = decision_of(record);
    if (decision.job != watcher->decision.job)
        return;
    watcher->job = record->job;
    if (!is_decision(record) || decision.time_s != watcher->decision.time_s || watcher->is_the_one)
        return;
    watcher->is_the_one = decision.action == watcher->decision.action;
    json_decref(watcher->choice);
    watcher->choice =
        choice_document(job_log_names[record->kind], record->chips,
                        (record->kind == LOG_REQUEUE) ? "its fault is detected" : record->reason);
}

/* For a job about which this side decided nothing, or which it left waiting after all. */
static json_t *state_document(const struct job_record *job)
{
    if (!job)
        return choice_document("absent", NULL, "no such job has been submitted");
    if (job->state == JOB_QUEUED)
        return choice_document("wait", NULL, job->reason);
    if (job->state == JOB_RUNNING)
        return choice_document("run", job->last_chips, "it keeps its chips");
    return choice_document(job_state_name(job->state), NULL, job->reason);
}

static void put_fleet(json_t *object, const struct outcome *outcome)
{
    const struct timeline_sample *last = &outcome->timeline.items[outcome->timeline.count - 1];
    put(object, "queued_jobs", json_integer(last->queued_jobs));
    put(object, "healthy_chips", json_integer(last->healthy_chips));
    put(object, "busy_chips", json_integer(last->busy_chips));
    put(object, "largest_free_slice", json_integer(last->largest_free_slice));
}

json_t *explain_decision(struct scenario *scenario, bool exact, struct decision decision,
                         struct podsim_error *err)
{
    /* Far enough to be another instant, and too near for anything else to happen. */
    scenario->until_s = fmin(scenario->until_s, decision.time_s * (1 + 1e-12) + 1e-12);
    struct watcher watcher = {.decision = decision};
    const struct run_options options = {
        .exact = exact, .details = true, .context = &watcher, .record = watch_job};
    struct outcome outcome;
    json_t *choice = NULL;
    if (run_cluster(scenario_cluster(scenario), &options, &outcome, err)) {
        bool waits = watcher.job && watcher.job->state == JOB_QUEUED && !watcher.is_the_one;
        choice =
            watcher.choice && !waits ? json_incref(watcher.choice) : state_document(watcher.job);
        put_fleet(choice, &outcome);
        if (watcher.job)
            put(choice, "job", json_string_nocheck(job_name(watcher.job).text));
    }
    json_decref(watcher.choice);
    outcome_release(&outcome);
    return choice;
}
