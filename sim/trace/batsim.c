/* Batsim's workloads: a list of jobs, each naming a profile that gives its run time. */
#include "sim/trace/reading.h"

#include "sim/trace/json_member.h"
#include "support/json_walk.h"
#include "support/limits.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The profiles may come after the jobs, which must then wait for them. */
struct waiting_job {
    char *id;
    const double *delay_s; /* NaN unless its profile gives one */
    const char *user;
    double submit_s;
    double estimate_s;
    double size;
    long line;
};

struct batsim_workload {
    struct reading *reading;
    bool has_jobs;
    LIST(struct waiting_job) jobs;
    bool has_delays;
    struct table delays; /* by profile */
};

/* NaN until the profile is read. */
static double *delay_of(struct batsim_workload *workload, const char *profile)
{
    void **place = table_place(&workload->delays, profile, strlen(profile));
    if (!*place)
        *place = duplicate(&(double){NAN}, 1, sizeof(double));
    return *place;
}

static void read_jobs(struct batsim_workload *workload)
{
    struct text_file *file = workload->reading->file;
    struct trace *trace = workload->reading->trace;
    workload->has_jobs = true;
    for (struct walk jobs = walk_enter(file, '['); walk_next(&jobs);) {
        long line = text_line(file);
        json_auto_t *job = walk_value(file);
        /* member_name cuts a long name short, which could confuse two profiles. */
        const char *profile = json_string_value(member(job, "profile"));
        const struct waiting_job waiting = {
            .id = duplicate_text(member_name(job, "id").text),
            .delay_s = delay_of(workload, profile ? profile : member_name(job, "profile").text),
            .user = intern(trace, member_name(job, "user").text),
            .submit_s = member_number(job, "subtime"),
            .estimate_s = member_number(job, "walltime"),
            .size = member_number(job, "res"),
            .line = line,
        };
        APPEND(workload->jobs, waiting);
        if (jobs.count > MAX_JOBS)
            text_fail(file, line, "there are more jobs than the limit of %s",
                      show_count(MAX_JOBS).text);
    }
}

/* Only a profile of the type delay, or DelayProfile, has a delay. */
static void read_profiles(struct batsim_workload *workload)
{
    struct text_file *file = workload->reading->file;
    for (struct walk profiles = walk_enter(file, '{'); walk_next(&profiles);) {
        json_auto_t *key = walk_key(file);
        json_auto_t *profile = walk_value(file);
        double delay_s = member_number(profile, "delay");
        if (key && !isnan(delay_s)) {
            *delay_of(workload, json_string_value(key)) = delay_s;
            workload->has_delays = true;
        }
    }
}

static double in_seconds(const struct trace_options *options, enum role role, double time)
{
    return options->unit_s[role] > 0 ? time * options->unit_s[role] : time;
}

static void collect(const struct batsim_workload *workload, const struct waiting_job *job)
{
    const struct trace_options *options = workload->reading->options;
    const struct column_choice *choices = options->columns;
    if (isnan(*job->delay_s)) {
        note(workload->reading, SKIP_NO_DELAY, job->line);
        return;
    }
    const struct job_entry entry = {
        .id = choices[ROLE_NAME].is_ignored ? "" : job->id,
        .submit_s = in_seconds(options, ROLE_SUBMIT, job->submit_s),
        .duration_s = in_seconds(options, ROLE_DURATION, *job->delay_s),
        .estimate_s = choices[ROLE_ESTIMATE].is_ignored
                          ? NAN
                          : in_seconds(options, ROLE_ESTIMATE, job->estimate_s),
        .wait_s = NAN,
        .class = {.size = job->size,
                  .texts[ROLE_USER] = choices[ROLE_USER].is_ignored ? NULL : job->user,
                  .line = job->line},
    };
    collect_job(workload->reading, &entry);
}

void read_batsim(struct reading *reading)
{
    struct text_file *file = reading->file;
    struct batsim_workload workload = {.reading = reading};
    reading->trace->format = TRACE_BATSIM;
    reading->trace->subject = SUBJECT_JOBS;
    for (struct walk top = walk_enter(file, '{'); walk_next(&top);) {
        json_auto_t *key = walk_key(file);
        if (key && same_name(json_string_value(key), "jobs"))
            read_jobs(&workload);
        else if (key && same_name(json_string_value(key), "profiles"))
            read_profiles(&workload);
        else
            json_decref(walk_value(file));
    }
    if (!workload.has_jobs || !workload.has_delays)
        text_fail(file, 0, "a JSON object must be a Batsim workload, with jobs and delay profiles");
    walk_finish(file);

    for (size_t i = 0; i < workload.jobs.count; i++) {
        collect(&workload, &workload.jobs.items[i]);
        free(workload.jobs.items[i].id);
    }
    free(workload.jobs.items);
    table_release(&workload.delays, free);
}
