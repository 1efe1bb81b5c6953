#include "analysis/results/metric_table.h"

#include "sim/workload/workload_types.h"
#include "support/names.h"

#include <math.h>
#include <string.h>

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static const double *ledger(const struct metric_input *in)
{
    return in->group->usage.chip_s;
}

static double sum_before(const struct metric_input *in, int end)
{
    double sum = 0;
    for (int account = 0; account < end; account++)
        sum += ledger(in)[account];
    return sum;
}

static double held(const struct metric_input *in)
{
    return sum_before(in, HELD_ACCOUNTS);
}

#define GETTER(name, value)                                                                        \
    static double name(const struct metric_input *in)                                              \
    {                                                                                              \
        return (double)(value);                                                                    \
    }

GETTER(end, in->outcome->end_s)
GETTER(chips, in->group->chips)
GETTER(submitted, in->group->submitted)
GETTER(completed, in->group->completed)
GETTER(rejected, in->group->rejected)
GETTER(unfinished, group_unfinished(in->group))
GETTER(restarts, in->group->usage.restarts)
GETTER(preemptions, in->group->usage.preemptions)
GETTER(resizes, in->group->usage.resizes)
GETTER(max_preemptions, in->group->max_preemptions)
GETTER(mean, in->group->statistics[in->index].mean)
GETTER(p50, in->group->statistics[in->index].p50)
GETTER(p95, in->group->statistics[in->index].p95)
GETTER(p99, in->group->statistics[in->index].p99)
GETTER(max, in->group->statistics[in->index].max)
GETTER(workload_mean, group_mean(in->group, workload_metric_at(in->index)))
GETTER(total, chips(in) > 0 ? chips(in) * in->group->span_s : held(in))
GETTER(account, ledger(in)[in->index])
GETTER(present, ledger(in)[ABSENT] > 0 ? sum_before(in, ABSENT) : total(in))
GETTER(utilization, share(held(in), present(in)))
GETTER(runtime_goodput, share(ledger(in)[PRODUCTIVE], held(in)))
GETTER(fleet_goodput, share(ledger(in)[PRODUCTIVE], present(in)))
GETTER(job_goodput, group_goodput(in->group))
GETTER(saved_goodput, group_saved_goodput(in->group))
GETTER(unsaved, in->group->usage.unsaved_chip_s)
GETTER(tokens, in->group->has_tokens ? in->group->usage.tokens : NAN)
GETTER(energy, in->group->usage.energy_j)
GETTER(cost, in->group->usage.cost_usd)
GETTER(job_cost, share(cost(in), completed(in)))
GETTER(token_cost, share(cost(in), tokens(in) / 1e6))
GETTER(productive_cost, share(cost(in), ledger(in)[PRODUCTIVE] / 3600))

GETTER(peak_power,
       in->outcome->peak_power_w[in->grouping == WHOLE_RUN ? MAX_POD_KINDS : in->group->number])

GETTER(asked, in->group->usage.asked_chip_s)
GETTER(badput, share(ledger(in)[in->index], asked(in)))
GETTER(wasted, share(ledger(in)[LOST] + ledger(in)[EVICTED], asked(in)))
GETTER(recovery, share(ledger(in)[DETECT] + ledger(in)[RESIZE] + ledger(in)[RECOVERING] +
                           in->group->outage_chip_s,
                       asked(in)))

/* What slows a job, and the time that others take of the chips that it shares. */
static double other_badput(const struct metric_input *in)
{
    double chip_s = asked(in) - in->group->outage_chip_s -
                    (held(in) - ledger(in)[PADDING] - ledger(in)[SLOWED]);
    return share(chip_s > 1e-12 * asked(in) ? chip_s : 0, asked(in));
}

#define TEAM_GETTER(name, value)                                                                   \
    GETTER(name, in->group->team ? (double)in->group->team->value : NAN)
TEAM_GETTER(borrowed, borrowed_chip_s)
TEAM_GETTER(unused_quota, unused_quota_chip_s)
TEAM_GETTER(reclaims, reclaims)
TEAM_GETTER(reclaimed, reclaimed_chip_s)
TEAM_GETTER(idle_cost, idle_cost_usd)
GETTER(chargeback, cost(in) + idle_cost(in))

#define REPAIR_GETTER(name, value)                                                                 \
    GETTER(name, in->outcome->repairs.crews > 0 ? (double)(value) : NAN)
REPAIR_GETTER(failures, in->outcome->repairs.failures)
REPAIR_GETTER(repair_wait, share(in->outcome->repairs.wait_s, failures(in)))
REPAIR_GETTER(longest_repair_wait, in->outcome->repairs.longest_wait_s)
REPAIR_GETTER(most_waiting, in->outcome->repairs.most_waiting)
REPAIR_GETTER(crew_use, share(in->outcome->repairs.work_s, in->outcome->repairs.crews *end(in)))

/* The index is an offset into the report. */
GETTER(served,
       in->group->service ? *(const double *)((const char *)in->group->service + in->index) : NAN)
GETTER(served_token_cost, share(cost(in), served(in) / 1e6))

// clang-format off
#define SERVING(path, member, unit, better, help) \
    {{"serving." path, help, METRIC_##unit, BETTER_##better}, served, IN(BY_JOB), \
     offsetof(struct service_report, member)}
#define LATENCY(path, latency, help) \
    SERVING(path ".mean", latencies[latency].mean, SECONDS, LOWER, "the mean " help), \
    SERVING(path ".p50", latencies[latency].p50, SECONDS, LOWER, "the median " help), \
    SERVING(path ".p95", latencies[latency].p95, SECONDS, LOWER, "the 95th percentile of the " help), \
    SERVING(path ".p99", latencies[latency].p99, SECONDS, LOWER, "the 99th percentile of the " help), \
    SERVING(path ".max", latencies[latency].max, SECONDS, LOWER, "the greatest " help)

#define BADPUT(name, get, index, help) \
    {{"badput." name, help, METRIC_FRACTION, BETTER_LOWER}, get, \
     IN_RUN | IN(BY_JOB) | IN(BY_TEAM), index}
#define ROW(path, unit, better, scopes, get, help) \
    {{path, help, METRIC_##unit, BETTER_##better}, get, scopes, 0}

#define ACCOUNT(name, index, better, help) \
    {{"chip_s." name, help, METRIC_CHIP_SECONDS, BETTER_##better}, \
     account, (index) < HELD_ACCOUNTS ? EVERYWHERE : IN_HARDWARE, index}

#define STATISTIC(path, unit, measure, get, help) \
    {{path "." #get, help, METRIC_##unit, BETTER_LOWER}, get, EVERYWHERE, measure}

#define STATISTICS(path, unit, measure, help) \
    STATISTIC(path, unit, measure, mean, "the mean " help), \
    STATISTIC(path, unit, measure, p50, "the median " help), \
    STATISTIC(path, unit, measure, p95, "the 95th percentile of the " help), \
    STATISTIC(path, unit, measure, p99, "the 99th percentile of the " help), \
    STATISTIC(path, unit, measure, max, "the greatest " help)

static const struct metric_row table[] = {
    ROW("format", NUMBER, LOWER, IN_RUN, NULL, "the version of the summary's format"),
    ROW("seed", NUMBER, LOWER, IN_RUN, NULL, "the run's seed"),
    ROW("timing.simgrid", NUMBER, LOWER, IN_RUN, NULL, "how many collectives SimGrid timed"),
    ROW("timing.link_load", NUMBER, LOWER, IN_RUN, NULL, "how many were timed by link loads"),
    ROW("end_s", SECONDS, LOWER, IN_RUN, end, "when the run ended"),
    ROW("chips", NUMBER, NEITHER, IN_HARDWARE, chips, "how many chips there are"),

    ROW("jobs.submitted", NUMBER, NEITHER, EVERYWHERE, submitted, "jobs that arrived"),
    ROW("jobs.completed", NUMBER, HIGHER, EVERYWHERE, completed, "jobs that finished their work"),
    ROW("jobs.rejected", NUMBER, LOWER, EVERYWHERE, rejected, "jobs that no pod could ever hold"),
    ROW("jobs.unfinished", NUMBER, LOWER, EVERYWHERE, unfinished,
        "jobs still queued or running at the end"),
    ROW("jobs.restarts", NUMBER, LOWER, EVERYWHERE, restarts, "how often jobs started again"),
    ROW("jobs.preemptions", NUMBER, LOWER, EVERYWHERE, preemptions,
        "how often jobs were preempted"),
    ROW("jobs.resizes", NUMBER, LOWER, EVERYWHERE, resizes,
        "how often elastic jobs changed their slices"),
    ROW("jobs.max_preemptions", NUMBER, LOWER, EVERYWHERE, max_preemptions,
        "the most that any one job was preempted"),
    STATISTICS("jobs.wait_s", SECONDS, WAIT, "time that a job spent queued, requeues included"),
    STATISTICS("jobs.first_wait_s", SECONDS, FIRST_WAIT, "wait for a job's first start"),
    STATISTICS("jobs.turnaround_s", SECONDS, TURNAROUND, "time from a job's arrival to its end"),
    STATISTICS("jobs.slowdown", NUMBER, SLOWDOWN, "turnaround over undisturbed run time"),
    {.scopes = IN(BY_JOB), .get = workload_mean}, /* each metric that a workload declares */
    ROW("cost_usd", DOLLARS, LOWER, EVERYWHERE & ~IN_HARDWARE, cost, "what the held chip time cost"),

    ROW("chip_s.total", CHIP_SECONDS, NEITHER, EVERYWHERE, total, "the sum of the accounts"),
    ACCOUNT("productive", PRODUCTIVE, HIGHER, "work that was kept"),
    ACCOUNT("slowed", SLOWED, LOWER, "added by placement, faults, load"),
    ACCOUNT("padding", PADDING, LOWER, "rounding up to a slice"),
    ACCOUNT("startup", STARTUP, LOWER, "starting jobs"),
    ACCOUNT("checkpoint", CHECKPOINT, LOWER, "saving checkpoints"),
    ACCOUNT("restore", RESTORE, LOWER, "restoring checkpoints"),
    ACCOUNT("lost", LOST, LOWER, "work undone by faults"),
    ACCOUNT("evicted", EVICTED, LOWER, "work undone by evictions"),
    ACCOUNT("detect", DETECT, LOWER, "held by broken jobs"),
    ACCOUNT("resize", RESIZE, LOWER, "elastic jobs changing size"),
    ACCOUNT("recovering", RECOVERING, LOWER, "held through a repair"),
    ACCOUNT("down", DOWN, LOWER, "failed, or too unhealthy"),
    ACCOUNT("drained", DRAINED, LOWER, "closed to new jobs"),
    ACCOUNT("fragmented", FRAGMENTED, LOWER, "free, but in the wrong shape"),
    ACCOUNT("reserved", RESERVED, LOWER, "free while jobs wait"),
    ACCOUNT("idle", IDLE, NEITHER, "free, and not wanted"),
    ACCOUNT("absent", ABSENT, NEITHER, "out of service, or not rented"),
    ROW("unsaved_chip_s", CHIP_SECONDS, LOWER, EVERYWHERE, unsaved,
        "productive, but not saved by unfinished jobs at the end"),

    ROW("job_goodput", FRACTION, HIGHER, EVERYWHERE, job_goodput,
        "productive chip time, over that which jobs asked for since they first started"),
    ROW("saved_job_goodput", FRACTION, HIGHER, EVERYWHERE, saved_goodput,
        "job_goodput without the work that was not saved at the end"),
    BADPUT("program_startup", badput, STARTUP, "the share of asked chip time spent starting"),
    BADPUT("unproductive_checkpoint_save_time", badput, CHECKPOINT, "the share spent saving"),
    BADPUT("unproductive_checkpoint_restore_time", badput, RESTORE, "the share spent restoring"),
    BADPUT("wasted_progress_from_disruption", wasted, 0, "the share spent on work that was undone"),
    BADPUT("infrastructure_recovery_from_disruption", recovery, 0,
           "the share spent broken, requeued, resizing or short of chips"),
    BADPUT("other", other_badput, 0, "the share lost to slow or shared chips and links"),
    ROW("utilization", FRACTION, HIGHER, IN_HARDWARE, utilization,
        "chip time held by jobs, over all that is not absent"),
    ROW("runtime_goodput", FRACTION, HIGHER, IN_HARDWARE, runtime_goodput,
        "productive chip time, over that held by jobs"),
    ROW("fleet_goodput", FRACTION, HIGHER, IN_HARDWARE, fleet_goodput,
        "productive chip time, over all that is not absent"),
    ROW("tokens", NUMBER, HIGHER, EVERYWHERE, tokens, "tokens in the work that was kept"),
    ROW("energy_j", JOULES, LOWER, IN_HARDWARE, energy, "what all the chips drew, busy or not"),
    ROW("peak_power_w", WATTS, LOWER, IN_RUN | IN(BY_POOL), peak_power,
        "the most that the chips drew at once"),
    ROW("cost_usd", DOLLARS, LOWER, IN_HARDWARE, cost, "what all the chips cost, busy or not"),
    ROW("cost_per_productive_chip_hour_usd", DOLLARS, LOWER, IN_HARDWARE, productive_cost,
        "cost_usd over the productive chip-hours"),
    ROW("cost_per_completed_job_usd", DOLLARS, LOWER, EVERYWHERE, job_cost,
        "cost_usd over the completed jobs"),
    ROW("cost_per_million_tokens_usd", DOLLARS, LOWER, EVERYWHERE, token_cost,
        "cost_usd over the millions of tokens"),
    ROW("borrowed_chip_s", CHIP_SECONDS, NEITHER, IN(BY_TEAM), borrowed, "held above its quota"),
    ROW("unused_quota_chip_s", CHIP_SECONDS, NEITHER, IN(BY_TEAM), unused_quota,
        "its quota that it did not hold"),
    ROW("reclaims", NUMBER, LOWER, IN(BY_TEAM), reclaims,
        "how often its jobs made way for other teams"),
    ROW("reclaimed_chip_s", CHIP_SECONDS, LOWER, IN(BY_TEAM), reclaimed, "the work that this undid"),
    ROW("idle_cost_usd", DOLLARS, LOWER, IN(BY_TEAM), idle_cost,
        "its part of the paid time that no job held"),
    ROW("chargeback_usd", DOLLARS, LOWER, IN(BY_TEAM), chargeback, "cost_usd and idle_cost_usd"),
    ROW("repairs.failures", NUMBER, NEITHER, IN_RUN, failures, "failures that needed a crew"),
    ROW("repairs.wait_s.mean", SECONDS, LOWER, IN_RUN, repair_wait, "their mean wait for one"),
    ROW("repairs.wait_s.max", SECONDS, LOWER, IN_RUN, longest_repair_wait, "their longest wait"),
    ROW("repairs.max_waiting", NUMBER, LOWER, IN_RUN, most_waiting, "the most that waited at once"),
    ROW("repairs.utilization", FRACTION, NEITHER, IN_RUN, crew_use,
                "the share of their time that the crews worked"),

    SERVING("requests.submitted", submitted, NUMBER, NEITHER, "requests that arrived"),
    SERVING("requests.completed", completed, NUMBER, HIGHER, "requests that got all their tokens"),
    SERVING("requests.dropped", dropped, NUMBER, LOWER, "requests that timed out or could not fit"),
    SERVING("requests.unfinished", unfinished, NUMBER, LOWER, "requests in flight at the end"),
    LATENCY("ttft_s", TTFT, "time to the first token"),
    LATENCY("tpot_s", TPOT, "time for each later token"),
    LATENCY("latency_s", END_TO_END, "time of a whole request"),
    SERVING("output_tokens_per_s", output_tokens_per_s, NUMBER, HIGHER, "tokens made in a second"),
    SERVING("within_targets", within_targets, FRACTION, HIGHER, "the share of requests that met "
     "the targets"),
    SERVING("replicas.mean", mean_replicas, NUMBER, LOWER, "replicas that served, on average"),
    SERVING("replicas.max", max_replicas, NUMBER, LOWER, "the most that served at once"),
    {{"serving.cost_per_million_tokens_usd", "the replicas' cost for a million output tokens",
      METRIC_DOLLARS, BETTER_LOWER}, served_token_cost, IN(BY_JOB),
     offsetof(struct service_report, output_tokens)},
    SERVING("played", played, FRACTION, NEITHER, "the share of requests that were played one by "
     "one"),

};
// clang-format on

/* The table with the workloads' rows written in, up to one without scopes. */
static const struct metric_row *all_rows(void)
{
    static LIST(struct metric_row) rows;
    if (rows.capacity > 0)
        return rows.items;
    for (const struct metric_row *row = table; row < table + LENGTH(table); row++) {
        if (row->metric.path)
            APPEND(rows, *row);
        for (int i = 0; !row->metric.path && workload_metric_at(i); i++)
            APPEND(rows, (struct metric_row){*workload_metric_at(i), row->get, row->scopes, i});
    }
    APPEND(rows, (struct metric_row){0});
    return rows.items;
}

const struct metric_row *metric_next(const struct metric_row *row, unsigned scopes)
{
    for (row = row ? row + 1 : all_rows(); row->scopes; row++)
        if (row->scopes & scopes)
            return row;
    return NULL;
}

const char *metric_key(const struct metric *metric, enum grouping grouping)
{
    bool is_relative = grouping != WHOLE_RUN && starts_with(metric->path, "jobs.");
    return metric->path + (is_relative ? strlen("jobs.") : 0);
}

const struct metric_row *metric_find(const char *key, enum grouping grouping)
{
    FOR_EACH_METRIC (row, IN(grouping))
        if (strcmp(metric_key(&row->metric, grouping), key) == 0)
            return row;
    return NULL;
}

/* A group's name may hold dots, so the key is the longest ending that the table has. */
const struct metric_row *metric_at_path(const char *path)
{
    const struct metric_row *row = metric_find(path, WHOLE_RUN);
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++)
        for (const char *dot = path;
             !row && starts_with(path, grouping_names[grouping]) && (dot = strchr(dot + 1, '.'));)
            row = metric_find(dot + 1, grouping);
    return row;
}

const char *const service_headlines[] = {"serving.within_targets", "serving.ttft_s.p99",
                                         "serving.tpot_s.p99",
                                         "serving.cost_per_million_tokens_usd", NULL};

bool metric_is_of_services(const struct metric_row *row)
{
    return row->get == served || row->get == served_token_cost;
}

double metric_compute(const struct metric_row *row, struct metric_input in)
{
    in.index = row->index;
    return row->get(&in);
}
