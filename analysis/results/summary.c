#include "analysis/results/summary.h"

#include "analysis/results/trace_document.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *job_state_name(enum job_state state)
{
    static const char *const names[] = {[JOB_QUEUED] = "queued",
                                        [JOB_RUNNING] = "running",
                                        [JOB_COMPLETED] = "completed",
                                        [JOB_REJECTED] = "rejected"};
    return names[state];
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double held_chip_s(const double chip_s[HELD_ACCOUNTS])
{
    double sum = 0;
    for (int account = 0; account < HELD_ACCOUNTS; account++)
        sum += chip_s[account];
    return sum;
}

static void find_not_completed(struct summary *summary)
{
    struct table reasons[JOB_REJECTED + 1] = {0};
    for (size_t i = 0; i < summary->outcome->jobs.count; i++) {
        const struct job_record *job = summary->outcome->jobs.items[i];
        if (job->state == JOB_COMPLETED)
            continue;
        void **place = table_place(&reasons[job->state], job->reason, strlen(job->reason));
        if (!*place) {
            *place =
                duplicate(&(struct not_completed){.first = job}, 1, sizeof(struct not_completed));
            APPEND(summary->not_completed, *place);
        }
        ((struct not_completed *)*place)->count++;
    }
    for (size_t i = 0; i < LENGTH(reasons); i++)
        table_release(&reasons[i], NULL);
}

struct summary summary_of(const struct scenario *scenario, const struct outcome *outcome)
{
    double total = scenario->pods.total[UNIT_CHIP] * outcome->end_s;
    double held = held_chip_s(outcome->chip_s);
    double productive = outcome->chip_s[PRODUCTIVE];
    struct summary summary = {
        .scenario = scenario,
        .outcome = outcome,
        .groups = groups_measure(scenario, outcome),
        .total_chip_s = total,
        .utilization = share(held, total),
        .runtime_goodput = share(productive, held),
        .fleet_goodput = share(productive, total),
        .cost_per_productive_chip_hour_usd = share(outcome->cost_usd, productive / 3600),
    };
    find_not_completed(&summary);
    return summary;
}

void summary_release(struct summary *summary)
{
    for (size_t i = 0; i < summary->not_completed.count; i++)
        free(summary->not_completed.items[i]);
    free(summary->not_completed.items);
    groups_release(&summary->groups);
    *summary = (struct summary){0};
}

static void put_count(json_t *object, const char *key, size_t count)
{
    put(object, key, json_integer((json_int_t)count));
}

static json_t *jobs_document(const struct group *group)
{
    json_t *object = checked(json_object());
    put_count(object, "submitted", group->submitted);
    put_count(object, "completed", group->completed);
    put_count(object, "rejected", group->rejected);
    put_count(object, "unfinished", group_unfinished(group));
    put_count(object, "restarts", group->restarts);
    put_count(object, "preemptions", group->preemptions);
    put_count(object, "max_preemptions", group->max_preemptions);
    for (int measure = 0; measure < MEASURES; measure++)
        put(object, measure_names[measure], statistic_document(&group->statistics[measure]));
    return object;
}

static json_t *ledger_document(double total, const double *chip_s, int accounts)
{
    json_t *object = checked(json_object());
    put(object, "total", json_figure(total));
    for (int account = 0; account < accounts; account++)
        put(object, account_names[account], json_figure(chip_s[account]));
    return object;
}

json_t *group_document(const struct group *group, enum grouping grouping)
{
    json_t *object = jobs_document(group);
    if (grouping == BY_JOB)
        put(object, "step_time_s", json_figure(group_step_s(group)));
    put(object, "cost_usd", json_figure(group->cost_usd));
    put(object, "chip_s",
        ledger_document(held_chip_s(group->chip_s), group->chip_s, HELD_ACCOUNTS));
    return object;
}

static json_t *grouping_document(const struct groups *groups, enum grouping grouping)
{
    json_t *object = checked(json_object());
    for (size_t i = 0; i < groups->by[grouping].count; i++) {
        const struct group *group = &groups->by[grouping].items[i];
        struct short_text number = show_format("%d", group->number);
        put(object, group->name ? group->name : number.text, group_document(group, grouping));
    }
    return object;
}

static json_t *not_completed_document(const struct summary *summary)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < summary->not_completed.count; i++) {
        const struct not_completed *entry = summary->not_completed.items[i];
        json_t *object = checked(json_object());
        put(object, "state", json_string(job_state_name(entry->first->state)));
        put(object, "reason", json_string_nocheck(entry->first->reason));
        put_count(object, "jobs", entry->count);
        put(object, "first_job", json_string_nocheck(job_name(entry->first).text));
        json_array_append_new(list, object);
    }
    return list;
}

static void put_header(json_t *object, const struct summary *summary)
{
    put_count(object, "format", SUMMARY_FORMAT);
    put(object, "name", json_string(summary->scenario->name));
    put(object, "seed", json_integer((json_int_t)summary->scenario->seed));
    put(object, "version", json_string(PODSIM_VERSION));
    put(object, "end_s", json_figure(summary->outcome->end_s));
    put(object, "end_reason", json_string(end_reason_names[summary->outcome->end_reason]));
    put_count(object, "chips", summary->scenario->pods.total[UNIT_CHIP]);
}

json_t *summary_document(const struct summary *summary)
{
    const struct outcome *outcome = summary->outcome;
    json_t *object = checked(json_object());
    put_header(object, summary);
    put(object, "jobs", jobs_document(&summary->groups.all));
    put(object, "chip_s", ledger_document(summary->total_chip_s, outcome->chip_s, ACCOUNTS));
    put(object, "utilization", json_figure(summary->utilization));
    put(object, "runtime_goodput", json_figure(summary->runtime_goodput));
    put(object, "fleet_goodput", json_figure(summary->fleet_goodput));
    put(object, "energy_j", json_figure(outcome->energy_j));
    put(object, "cost_usd", json_figure(outcome->cost_usd));
    put(object, "cost_per_productive_chip_hour_usd",
        json_figure(summary->cost_per_productive_chip_hour_usd));
    put(object, "not_completed", not_completed_document(summary));
    put(object, "traces", replays_document(summary->scenario, outcome));
    for (enum grouping grouping = BY_JOB; grouping < GROUPINGS; grouping++)
        put(object, grouping_names[grouping], grouping_document(&summary->groups, grouping));
    return object;
}
