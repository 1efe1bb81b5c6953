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

static void write_evalys_cells(struct csv *csv, const struct job_record *job)
{
    double execution_s = job->finish_s - job->first_start_s;
    double turnaround_s = job->finish_s - job->submit_s;
    csv_text(csv, job_name(job).text);
    csv_text(csv, job->source->name);
    csv_number(csv, job->submit_s);
    csv_number(csv, job->chips);
    csv_number(csv, job->estimate_s);
    csv_number(csv, job->state == JOB_COMPLETED);
    csv_text(csv, job_state_name(job->state));
    csv_number(csv, job->first_start_s);
    csv_number(csv, execution_s);
    csv_number(csv, job->finish_s);
    csv_number(csv, job->first_start_s - job->submit_s);
    csv_number(csv, turnaround_s);
    csv_number(csv, turnaround_s / execution_s);
    csv_text(csv, job->last_chips);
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

void write_job_table(const struct scenario *scenario, const struct outcome *outcome, FILE *stream)
{
    struct csv csv = {.stream = stream};
    csv_texts(&csv, evalys_columns);
    csv_texts(&csv, own_columns);
    for (int account = 0; account < HELD_ACCOUNTS; account++)
        csv_text(&csv, show_format("%s_chip_s", account_names[account]).text);
    csv_end_row(&csv);
    for (size_t i = 0; i < outcome->jobs.count; i++) {
        write_evalys_cells(&csv, outcome->jobs.items[i]);
        write_own_cells(&csv, scenario, outcome->jobs.items[i]);
        csv_end_row(&csv);
    }
}

void write_chip_table(const struct scenario *scenario, const struct outcome *outcome, FILE *stream)
{
    static const char *const columns[] = {"chip",   "pod",    "host", "utilization", "held_s",
                                          "down_s", "faults", "jobs", NULL};
    const struct pods *pods = &scenario->pods;
    struct csv csv = {.stream = stream};
    csv_texts(&csv, columns);
    csv_end_row(&csv);
    for (int id = 0; id < pods->total[UNIT_CHIP]; id++) {
        const struct chip_record *chip = &outcome->chips[id];
        csv_number(&csv, id);
        csv_number(&csv, pods_find(pods, UNIT_CHIP, id).pod);
        csv_number(&csv, pods_host_of(pods, id));
        csv_number(&csv, chip->held_s / outcome->end_s);
        csv_number(&csv, chip->held_s);
        csv_number(&csv, chip->down_s);
        csv_number(&csv, chip->faults);
        csv_number(&csv, chip->jobs);
        csv_end_row(&csv);
    }
}

const char *const timeline_columns[] = {
    "time_s", "queued_jobs", "running_jobs", "healthy_chips", "busy_chips", "largest_free_slice",
    NULL};

void write_timeline(const struct outcome *outcome, FILE *stream)
{
    struct csv csv = {.stream = stream};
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
        csv_end_row(&csv);
    }
}
