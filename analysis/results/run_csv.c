#include "analysis/results/run_csv.h"

#include "analysis/results/csv.h"
#include "analysis/results/summary.h"
#include "sim/workload/base/step_runner.h"

static const char *const evalys_columns[] = {"job_id",
                                             "workload_name",
                                             "submission_time",
                                             "requested_number_of_resources",
                                             "requested_time",
                                             "success",
                                             "final_state",
                                             "starting_time",
                                             "execution_time",
                                             "finish_time",
                                             "waiting_time",
                                             "turnaround_time",
                                             "stretch",
                                             "allocated_resources",
                                             NULL};

/* The cells in which a job and one of its attempts differ. */
struct evalys_row {
    const char *state;
    bool succeeded;
    double submit_s, start_s, finish_s;
    double waiting_s, execution_s;
};

static void write_evalys_cells(struct csv *csv, const struct job_record *job,
                               const struct evalys_row *row)
{
    double turnaround_s = row->finish_s - row->submit_s;
    struct job_name name;
    job_name_write(job, &name);
    csv_text(csv, name.text);
    csv_text(csv, job->source->name);
    csv_number(csv, row->submit_s);
    csv_number(csv, job->chips);
    csv_number(csv, job->estimate_s);
    csv_number(csv, row->succeeded);
    csv_text(csv, row->state);
    csv_number(csv, row->start_s);
    csv_number(csv, row->execution_s);
    csv_number(csv, row->finish_s);
    csv_number(csv, row->waiting_s);
    csv_number(csv, turnaround_s);
    csv_number(csv, turnaround_s / (row->finish_s - row->start_s));
    csv_text(csv, job->last_chips);
}

static void write_job_cells(struct csv *csv, const struct job_record *job)
{
    const struct evalys_row row = {.state = job_state_name(job->state),
                                   .succeeded = job->state == JOB_COMPLETED,
                                   .submit_s = job->submit_s,
                                   .start_s = job->first_start_s,
                                   .finish_s = job->finish_s,
                                   .waiting_s = job->first_start_s - job->submit_s,
                                   .execution_s = job->finish_s - job->first_start_s};
    write_evalys_cells(csv, job, &row);
}

/* The held accounts follow these. */
static const char *const own_columns[] = {"slice",       "restarts",     "step_time_s",
                                          "reason",      "priority",     "user",
                                          "preemptions", "total_wait_s", NULL};

static void write_own_cells(struct csv *csv, const struct scenario *scenario,
                            const struct job_record *job)
{
    const struct podsim_request *request = job->job_template->request;
    csv_text(csv, request->need == PODSIM_NEED_SLICE ? show_shape(&request->shape).text : NULL);
    csv_number(csv, job->restarts);
    csv_number(csv, job_metric(job, &step_time_metric));
    csv_text(csv, job->reason);
    csv_number(csv, job->job_template->priority);
    csv_text(csv, scenario->users.items[job->job_template->user]);
    csv_number(csv, job->preemptions);
    csv_number(csv, job->wait_s);
    for (int account = 0; account < HELD_ACCOUNTS; account++)
        csv_number(csv, job->chip_s[account]);
}

static void write_pool_cells(struct csv *csv, const struct scenario *scenario,
                             const struct job_record *job)
{
    const struct pod_kind *pool = &scenario->pods.kinds[job->pool];
    csv_text(csv, pool->name);
    csv_text(csv, pool->model->name);
}

void write_job_table(const struct scenario *scenario, const struct outcome *outcome, FILE *stream)
{
    struct csv csv = {.row.stream = stream};
    csv_texts(&csv, evalys_columns);
    csv_texts(&csv, own_columns);
    for (int account = 0; account < HELD_ACCOUNTS; account++)
        csv_text(&csv, show_format("%s_chip_s", account_names[account]).text);
    csv_texts(&csv, NAMES("pool", "device", "cost_usd", "team", "resizes"));
    csv_end_row(&csv);
    for (size_t i = 0; i < outcome->jobs.count; i++) {
        write_job_cells(&csv, outcome->jobs.items[i]);
        write_own_cells(&csv, scenario, outcome->jobs.items[i]);
        write_pool_cells(&csv, scenario, outcome->jobs.items[i]);
        csv_number(&csv, outcome->jobs.items[i]->cost_usd);
        csv_text(&csv, team_name(scenario, outcome->jobs.items[i]->job_template));
        csv_number(&csv, outcome->jobs.items[i]->resizes);
        csv_end_row(&csv);
    }
}

void write_attempt_headings(FILE *stream)
{
    struct csv csv = {.row.stream = stream};
    csv_texts(&csv, evalys_columns);
    csv_texts(&csv, NAMES("row", "attempt", "pool", "device"));
    csv_end_row(&csv);
}

static double to_microseconds(double time_s)
{
    return rint(time_s * 1e6) / 1e6;
}

/* evalys rounds every time to a microsecond, and then finds a start and a finish by adding these
 * two to the submission. Were they rounded outwards, an attempt would overlap the next one. */
static void round_inwards(const struct attempt_record *attempt, struct evalys_row *row)
{
    double queued_s = to_microseconds(attempt->queued_s);
    double start_s = to_microseconds(attempt->start_s);
    double end_s = to_microseconds(attempt->end_s);
    row->waiting_s = to_microseconds(start_s - queued_s);
    if (queued_s + row->waiting_s < start_s)
        row->waiting_s = to_microseconds(row->waiting_s + 1e-6);
    start_s = queued_s + row->waiting_s;
    row->execution_s = to_microseconds(end_s - start_s);
    if (start_s + row->execution_s > end_s)
        row->execution_s = to_microseconds(row->execution_s - 1e-6);
    row->execution_s = row->execution_s > 0 ? row->execution_s : 0;
}

void write_attempt(const struct scenario *scenario, const struct attempt_record *attempt,
                   FILE *stream)
{
    static const char *const states[JOB_LOG_KINDS] = {
        [LOG_START] = "running", [LOG_FINISH] = "completed", [LOG_BREAK] = "broken",
        [LOG_MOVE] = "moved",    [LOG_EVICT] = "evicted",    [LOG_RESIZE] = "resized"};
    struct evalys_row row = {states[attempt->ending], attempt->ending == LOG_FINISH,
                             attempt->queued_s, attempt->start_s, .finish_s = attempt->end_s};
    round_inwards(attempt, &row);
    struct csv csv = {.row.stream = stream};
    write_evalys_cells(&csv, attempt->job, &row);
    csv_number(&csv, attempt->job->row);
    csv_number(&csv, attempt->number);
    write_pool_cells(&csv, scenario, attempt->job);
    csv_end_row(&csv);
}

void write_chip_table(const struct scenario *scenario, const struct outcome *outcome, FILE *stream)
{
    static const char *const columns[] = {"chip",   "pod",    "host", "utilization", "held_s",
                                          "down_s", "faults", "jobs", NULL};
    const struct pods *pods = &scenario->pods;
    struct csv csv = {.row.stream = stream};
    csv_texts(&csv, columns);
    csv_end_row(&csv);
    for (int id = 0; id < pods->total[UNIT_CHIP]; id++) {
        const struct chip_record *chip = &outcome->chips[id];
        csv_number(&csv, id);
        csv_number(&csv, pods_find(pods, UNIT_CHIP, id).pod);
        csv_number(&csv, pods_host_of(pods, id));
        csv_number(&csv, outcome->held_s[id] / outcome->end_s);
        csv_number(&csv, outcome->held_s[id]);
        csv_number(&csv, chip->down_s);
        csv_number(&csv, chip->faults);
        csv_number(&csv, outcome->starts[id]);
        csv_end_row(&csv);
    }
}

const char *const timeline_columns[] = {"time_s",       "queued_jobs",
                                        "running_jobs", "healthy_chips",
                                        "busy_chips",   "largest_free_slice",
                                        "down_chips",   "waiting_repairs",
                                        "power_w",      NULL};

/* Until the next sample, to the watt, since both differences carry the rounding of long sums. */
static double mean_power_w(const struct timeline_sample *sample)
{
    return rint((sample[1].energy_j - sample->energy_j) / (sample[1].time_s - sample->time_s));
}

void write_timeline(const struct outcome *outcome, FILE *stream)
{
    struct csv csv = {.row.stream = stream};
    csv_texts(&csv, timeline_columns);
    csv_end_row(&csv);
    for (size_t i = 0; i < outcome->timeline.count; i++) {
        const struct timeline_sample *sample = &outcome->timeline.items[i];
        csv_number(&csv, sample->time_s);
        csv_number(&csv, sample->queued_jobs);
        csv_number(&csv, sample->running_jobs);
        csv_number(&csv, sample->healthy_chips);
        csv_number(&csv, sample->busy_chips);
        csv_number(&csv, sample->largest_free_slice);
        csv_number(&csv, sample->down_chips);
        csv_number(&csv, sample->waiting_repairs);
        csv_number(&csv, i + 1 < outcome->timeline.count ? mean_power_w(sample) : NAN);
        csv_end_row(&csv);
    }
}
