/* What a run did with each job, compact enough to hold two of and compare. */
#ifndef ANALYSIS_STUDY_DECISION_LOG_H
#define ANALYSIS_STUDY_DECISION_LOG_H

#include "sim/cluster/run.h"
#include "sim/scenario/scenario.h"
#include "support/byte_buffer.h"
#include "support/metric.h"

/* Reasons are left out, since they name the policy even where it decides as another would. */
struct decision {
    double time_s;
    uint64_t job;    /* a hash of its name */
    uint64_t action; /* a hash of what happened to it, and on which chips */
};

/* The queue's length from this time on. */
struct queue_sample {
    double time_s;
    long long jobs;
};

enum job_stat {
    STAT_FINISH,
    STAT_BREAKS,
    STAT_RESTARTS,
    STAT_WAIT,
    STAT_DETECT,
    STAT_RESTORE,
    STAT_LOST,
    STAT_SLOWED,
    JOB_STATS,
};

/* As in a comparison's `replay`. */
extern const struct metric job_stat_specs[JOB_STATS];

struct job_stats {
    size_t name;              /* an offset into the log's `names` */
    double values[JOB_STATS]; /* on the clock, not in chip time; NaN if it never finished */
    bool is_queued;           /* while the run goes on */
};

struct decision_log {
    LIST(struct decision) decisions;
    LIST(struct queue_sample) queue;
    LIST(struct job_stats) jobs;
    LIST(char) names;
};

/* Runs the scenario, which uses up this process's engine, and packs its log. */
bool decision_log_record(const struct scenario *scenario, bool exact, struct byte_buffer *out,
                         struct podsim_error *err);

struct decision_log decision_log_unpack(struct byte_buffer *buffer);
void decision_log_release(struct decision_log *log);

/* Likewise runs it, but only to the end of a decision's instant. Returns what was then done with
 * that job and why, and the state of the fleet. */
json_t *explain_decision(struct scenario *scenario, bool exact, struct decision decision,
                         struct podsim_error *err);

#endif
