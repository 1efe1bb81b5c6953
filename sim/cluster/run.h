/* Runs a scenario. A process can do that once, since it has one engine. */
#ifndef SIM_CLUSTER_RUN_H
#define SIM_CLUSTER_RUN_H

#include "sim/network/step_timing.h"
#include "sim/scenario/scenario.h"

/* Where chip time goes. Those before HELD_ACCOUNTS are held by jobs. */
enum account {
    PRODUCTIVE,
    SLOWED,
    PADDING,
    STARTUP,
    CHECKPOINT,
    RESTORE,
    LOST,
    EVICTED,
    DETECT,
    HELD_ACCOUNTS,
    DOWN = HELD_ACCOUNTS,
    DRAINED,
    FRAGMENTED,
    RESERVED,
    IDLE,
    ACCOUNTS,
};

extern const char *const account_names[ACCOUNTS];

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_COMPLETED, JOB_REJECTED };

/* What became of one job. Times that never came are NaN. */
struct job_record {
    const struct job_source *source;
    const struct job_template *job_template;
    long long serial; /* within its stream, from 0 */
    int row;          /* among the run's jobs, from 0 */
    enum job_state state;
    int chips;    /* that it last held, or else asked for */
    int restarts; /* times that it went back to the queue, evictions included */
    int preemptions;
    double submit_s;
    double first_start_s;
    double finish_s;
    double wait_s;        /* all its time in the queue */
    double undisturbed_s; /* its work at full pace, on its last chips */
    double estimate_s;    /* as the queue first assumed; NaN if that needed none */
    double step_s;        /* its mean step; NaN for a job without steps */
    double chip_s[HELD_ACCOUNTS];
    double cost_usd;    /* of all that */
    const char *reason; /* why it was rejected, is unfinished, or last waited; "" if none */
    char *last_chips;   /* as in "0-3 8-11"; NULL unless details are kept */
};

/* Its row of its trace; NULL if it comes from none. */
static inline const struct trace_job *logged_job(const struct job_record *job)
{
    return job->source->trace ? &job->source->trace->jobs.items[job->serial] : NULL;
}

/* A job's own name, or its stream's with "#" and its serial, or its trace's with "#" and its id. */
struct job_name {
    char text[320];
};

struct job_name job_name(const struct job_record *job);

struct chip_record {
    double held_s;
    double down_s; /* failed, or too unhealthy to select */
    int faults;
    int jobs; /* starts */
};

/* The fleet from this time until the next moment's. A long run keeps an even sample. */
struct timeline_sample {
    double time_s;
    int queued_jobs;
    int running_jobs;
    int healthy_chips;
    int busy_chips;
    int largest_free_slice; /* in chips */
};

enum end_reason { END_COMPLETED, END_UNTIL, END_STUCK, END_HORIZON, END_REASONS };

extern const char *const end_reason_names[END_REASONS];

struct outcome {
    double end_s;
    enum end_reason end_reason;
    double chip_s[ACCOUNTS];
    double energy_j;
    double cost_usd;
    const char *warning;            /* the first, or NULL */
    LIST(struct job_record *) jobs; /* in order of submission */
    struct chip_record *chips;
    LIST(struct timeline_sample) timeline; /* empty unless details are kept */
    struct table reasons;                  /* owns the jobs' reasons */
};

void outcome_release(struct outcome *outcome);

/* Something that happened, or was decided. All is borrowed for the call. */
struct log_record {
    double time_s;
    /* submit, reject, wait, start, break, move, evict, requeue or finish for a job; for an event,
     * its verb or "undo". */
    const char *what;
    const struct job_record *job;   /* or NULL */
    const struct fault_spec *event; /* or NULL */
    struct target target;           /* of the event */
    const char *reason;             /* or NULL */
    const char *chips;              /* of a start; otherwise NULL */
    uint64_t occurrence;            /* joins an event to its undoing; 0 for one that lasts */
    double lost_s;                  /* the work that a break, a move or an eviction threw away */
};

/* In one wait, this many changes of reason are told, and then only reasons that are new to it. */
enum { TOLD_CHANGES = 6 };

/* What a job is doing with its chips. */
enum activity { STARTING, RESTORING, WORKING, SAVING, BROKEN };

/* Work at one pace, between two positions. It is told at its end. */
struct work_span {
    const struct job_record *job;
    const struct step_timing *timing;
    double from_s, to_s;
    double from, to;
};

struct run_options {
    bool exact;
    bool details; /* keep each job's chips, and the timeline */
    void *context;
    void (*record)(void *context, const struct log_record *record); /* optional */
    /* Optional, and called often. */
    void (*took_up)(void *context, const struct job_record *job, enum activity activity,
                    double time_s);
    void (*worked)(void *context, const struct work_span *span);
    void (*progress)(void *context, double time_s, size_t submitted, size_t ended);
};

/* Release `out` whether or not this succeeds. It borrows from the scenario. */
bool run_scenario(const struct scenario *scenario, const struct run_options *options,
                  struct outcome *out, struct podsim_error *err);

/* What selection sees of a chip. A failed chip is in error, and a drained one offline. */
struct chip_view {
    struct podsim_chip_state state;
    bool usable;
};

/* Plays the events up to and including `time_s`, without any job, and stores a view of every chip.
 */
bool run_events(const struct scenario *scenario, double time_s, struct chip_view *chips,
                struct podsim_error *err);

#endif
