/* What became of one job. */
#ifndef SIM_METRICS_JOB_RECORD_H
#define SIM_METRICS_JOB_RECORD_H

#include "sim/metrics/account.h"
#include "sim/workload/job_source.h"

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_COMPLETED, JOB_REJECTED };

struct metric_sum {
    double amount;
    double weight;
};

/* Times that never came are NaN. A run may keep millions, so it is packed. */
struct job_record {
    const struct job_source *source;
    const struct job_template *job_template;
    int serial;   /* within its stream, from 0 */
    int row;      /* among the run's jobs, from 0 */
    int chips;    /* that it last held, or else asked for */
    int restarts; /* times that it went back to the queue, evictions included */
    int preemptions;
    int resizes;
    /* Where it last ran; the first, if that was in several. For a job that never ran, where it
     * would have. */
    short pool;
    enum job_state state : 16;
    const double *pool_shares; /* of its last chips, by pool; NULL unless they were in several */
    double submit_s;
    double first_start_s;
    double finish_s;
    double wait_s;        /* all its time in the queue */
    double undisturbed_s; /* its work at its best pace, in the pools where it ran */
    double estimate_s;    /* as the queue first assumed; NaN if that needed none */

    double chip_s[HELD_ACCOUNTS];
    double cost_usd;     /* of all that */
    double asked_chip_s; /* the chips that it asked for, since its first start */
    double
        outage_chip_s; /* the part of that which it lacked: requeued, or short of slices or chips */
    double unsaved_chip_s;    /* the part of PRODUCTIVE that it had not saved at the run's end */
    double tokens;            /* in the work that it has kept */
    const char *reason;       /* why it was rejected, is unfinished, or last waited; "" if none */
    char *last_chips;         /* as in "0-3 8-11"; NULL unless details are kept */
    struct metric_sum sums[]; /* for each of its workload's metrics */
};

/* Records last to the end, and kept together they leave no gaps among what is soon freed. Start
 * from all zeroes. */
struct record_slabs {
    LIST(char *) all;
    char *next;
    size_t room; /* from there on */
};

void record_slabs_release(struct record_slabs *slabs);

/* It lasts as long as the slabs. */
struct job_record *job_record_create(struct record_slabs *slabs, const struct job_source *source,
                                     const struct job_template *job_template, long long serial);

/* As in job_services. */
void job_tally(struct job_record *job, const struct metric *metric, double amount, double weight);
/* Its value of a workload's metric; NaN if it has none. */
double job_metric(const struct job_record *job, const struct metric *metric);

/* Its row of its log; NULL if it comes from none. */
static inline const struct trace_job *logged_job(const struct job_record *job)
{
    return job->source->logged_jobs ? &job->source->logged_jobs[job->serial] : NULL;
}

/* A job's own name, or its stream's with "#" and its serial, or its trace's with "#" and its id. */
struct job_name {
    char text[320];
};

struct job_name job_name(const struct job_record *job);
void job_name_write(const struct job_record *job, struct job_name *name);

#endif
