#include "analysis/study/replay.h"

#include "analysis/study/decision_log.h"
#include "analysis/study/queue_gap.h"
#include "analysis/study/workers.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDES = 2, MAX_LISTED_JOBS = 100 };

struct replay {
    struct study *study;
    size_t replication;
    int side; /* of the worker that is being started */
    struct decision divergent;
    struct decision_log logs[SIDES];
};

/* A job whose statistics differ between the sides. */
struct affected_job {
    const char *name;
    const struct job_stats *jobs[SIDES];
};

static struct scenario *own_scenario(const struct replay *replay)
{
    return point_seeded_scenario(&replay->study->points.items[replay->side], replay->replication);
}

static bool record_side(void *context, struct byte_buffer *reply, struct podsim_error *err)
{
    const struct replay *replay = context;
    return decision_log_record(own_scenario(replay), replay->study->options.exact, reply, err);
}

static bool explain_side(void *context, struct byte_buffer *reply, struct podsim_error *err)
{
    const struct replay *replay = context;
    json_t *choice = explain_decision(own_scenario(replay), replay->study->options.exact,
                                      replay->divergent, err);
    if (choice)
        reply_with_document(reply, choice);
    return choice;
}

/* The caller frees the replies, even after a failure. */
static bool ask_both_sides(struct replay *replay, task_function *task,
                           struct byte_buffer replies[SIDES], struct podsim_error *err)
{
    struct study *study = replay->study;
    struct workers workers = {0};
    bool going = true;
    for (replay->side = 0; going && (replay->side < SIDES || workers.busy.count > 0);) {
        struct task_result result;
        study->progress(study->context);
        if (replay->side < SIDES && workers.busy.count < (size_t)study->options.workers) {
            going = study_scenario(study, &study->points.items[replay->side], err) &&
                    workers_start(&workers, task, replay, replay->side, err);
            replay->side++;
        } else if (workers_await(&workers, &result)) {
            replies[result.tag] = result.reply;
            going = result.err.status == PODSIM_OK ||
                    podsim_fail(err, result.err.status, "replaying replication %zu: %s",
                                replay->replication, result.err.message);
        }
    }
    workers_release(&workers);
    return going;
}

/* The first decision that `other` lacks, or NULL. */
static const struct decision *first_unmatched(const struct decision *decisions, size_t count,
                                              const struct decision *other, size_t other_count)
{
    struct table made = {0};
    for (size_t i = 0; i < other_count; i++)
        *table_place(&made, &other[i], sizeof *other) = &made;
    size_t i = 0;
    while (i < count && table_find(&made, &decisions[i], sizeof *decisions))
        i++;
    table_release(&made, NULL);
    return i < count ? &decisions[i] : NULL;
}

static double time_at(const struct decision_log *log, size_t index)
{
    return index < log->decisions.count ? log->decisions.items[index].time_s : INFINITY;
}

/* The order within an instant does not count. If both sides have a decision that the other lacks,
 * it takes the one that comes sooner in its instant, since that may have caused the other. */
static const struct decision *find_divergence(const struct decision_log logs[SIDES])
{
    size_t next[SIDES] = {0};
    for (;;) {
        double now_s = fmin(time_at(&logs[0], next[0]), time_at(&logs[1], next[1]));
        if (isinf(now_s))
            return NULL;
        const struct decision *made[SIDES] = {0};
        size_t counts[SIDES] = {0};
        for (int side = 0; side < SIDES; side++)
            for (; time_at(&logs[side], next[side]) == now_s; next[side]++)
                if (counts[side]++ == 0)
                    made[side] = &logs[side].decisions.items[next[side]];
        const struct decision *a = first_unmatched(made[0], counts[0], made[1], counts[1]);
        const struct decision *b = first_unmatched(made[1], counts[1], made[0], counts[0]);
        if (a || b)
            return !b || (a && a - made[0] < b - made[1]) ? a : b;
    }
}

static bool put_divergence(struct replay *replay, json_t *document, struct podsim_error *err)
{
    const struct decision *divergent = find_divergence(replay->logs);
    if (!divergent)
        return true;
    replay->divergent = *divergent;
    struct byte_buffer replies[SIDES] = {0};
    bool explained = ask_both_sides(replay, explain_side, replies, err);
    json_t *divergence = checked(json_pack("{s:f, s:I, s:n}", "time_s", divergent->time_s,
                                           "replication", (json_int_t)replay->replication, "job"));
    for (int side = 0; side < SIDES; side++) {
        json_t *choice = explained ? checked(document_in_reply(&replies[side])) : json_null();
        json_object_set(divergence, "job", json_object_get(choice, "job"));
        json_object_del(choice, "job");
        put(divergence, side == 0 ? "a" : "b", choice);
        free(replies[side].bytes);
    }
    put(document, "first_divergence", divergence);
    return explained;
}

static bool differ(double a, double b)
{
    return isnan(a) != isnan(b) || fabs(a - b) > METRIC_ROUNDING * fmax(1, fmax(a, b));
}

static double change_in(const struct affected_job *it, enum job_stat stat)
{
    return fabs(it->jobs[1]->values[stat] - it->jobs[0]->values[stat]);
}

static double impact(const struct affected_job *it)
{
    double waiting =
        change_in(it, STAT_WAIT) + change_in(it, STAT_SLOWED) + change_in(it, STAT_LOST);
    return fmax(change_in(it, STAT_FINISH), waiting);
}

/* Those that a fault broke come before those that it only delayed. */
static int by_impact(const void *a, const void *b)
{
    const struct affected_job *x = a;
    const struct affected_job *y = b;
    int broke = (change_in(y, STAT_BREAKS) > 0) - (change_in(x, STAT_BREAKS) > 0);
    int worse = (impact(y) > impact(x)) - (impact(y) < impact(x));
    if (broke || worse)
        return broke ? broke : worse;
    return (x->name > y->name) - (x->name < y->name);
}

static json_t *job_stats_document(const struct job_stats *stats)
{
    json_t *object = checked(json_object());
    for (int i = 0; i < JOB_STATS; i++)
        put(object, job_stat_specs[i].path, json_finite(stats->values[i]));
    return object;
}

static void put_affected_jobs(const struct decision_log logs[SIDES], json_t *object)
{
    struct table by_name = {0};
    for (size_t i = 0; i < logs[0].jobs.count; i++) {
        const char *name = logs[0].names.items + logs[0].jobs.items[i].name;
        *table_place(&by_name, name, strlen(name)) = &logs[0].jobs.items[i];
    }
    LIST(struct affected_job) affected = {0};
    for (size_t i = 0; i < logs[1].jobs.count; i++) {
        const struct job_stats *b = &logs[1].jobs.items[i];
        const char *name = logs[1].names.items + b->name;
        const struct job_stats *a = table_find(&by_name, name, strlen(name));
        bool differs = false;
        for (int stat = 0; a && stat < JOB_STATS; stat++)
            differs |= differ(a->values[stat], b->values[stat]);
        if (differs)
            APPEND(affected, (struct affected_job){name, {a, b}});
    }
    if (affected.count > 0)
        qsort(affected.items, affected.count, sizeof *affected.items, by_impact);
    json_t *list = checked(json_array());
    for (size_t i = 0; i < affected.count && i < MAX_LISTED_JOBS; i++)
        json_array_append_new(list, json_pack("{s:o, s:o, s:o}", "job",
                                              json_string_nocheck(affected.items[i].name), "a",
                                              job_stats_document(affected.items[i].jobs[0]), "b",
                                              job_stats_document(affected.items[i].jobs[1])));
    put(object, "jobs_affected", json_integer((json_int_t)affected.count));
    put(object, "jobs", list);
    free(affected.items);
    table_release(&by_name, NULL);
}

/* The hashes leave out chips, so if they all agree it takes the first. False if none ran twice. */
static bool choose_replication(const struct study *study, size_t *out)
{
    const struct replication *a = study->points.items[0].runs.items;
    const struct replication *b = study->points.items[1].runs.items;
    bool found = false;
    for (size_t i = 0; i < study->points.items[0].runs.count; i++) {
        if (!a[i].has_results || !b[i].has_results || (found && a[i].decisions == b[i].decisions))
            continue;
        *out = i;
        found = true;
        if (a[i].decisions != b[i].decisions)
            break;
    }
    return found;
}

bool replay_comparison(struct study *study, json_t *document, struct podsim_error *err)
{
    struct replay replay = {.study = study};
    put(document, "first_divergence", json_null());
    put(document, "replay", json_null());
    if (!choose_replication(study, &replay.replication))
        return true;
    struct byte_buffer replies[SIDES] = {0};
    bool done = ask_both_sides(&replay, record_side, replies, err);
    for (int side = 0; side < SIDES; side++) {
        if (done)
            replay.logs[side] = decision_log_unpack(&replies[side]);
        free(replies[side].bytes);
    }
    if (!done)
        return false;
    json_t *replayed = checked(json_pack("{s:I}", "replication", (json_int_t)replay.replication));
    put_queue_gaps(replay.logs, replayed);
    put_affected_jobs(replay.logs, replayed);
    put(document, "replay", replayed);
    done = put_divergence(&replay, document, err);
    for (int side = 0; side < SIDES; side++)
        decision_log_release(&replay.logs[side]);
    return done;
}
