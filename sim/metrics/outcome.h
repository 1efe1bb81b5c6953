/* What a run came to. */
#ifndef SIM_METRICS_OUTCOME_H
#define SIM_METRICS_OUTCOME_H

#include "sim/hardware/crews.h"
#include "sim/metrics/job_record.h"
#include "sim/network/timing_method.h"
#include "support/limits.h"
#include "support/series.h"

struct chip_record {
    double down_s; /* failed, or too unhealthy to select */
    int faults;
};

/* What was spent, and what happened, in some chips or by some jobs. */
struct usage {
    double chip_s[ACCOUNTS];
    double asked_chip_s; /* these three are as in job_record */
    double unsaved_chip_s;
    double tokens;
    size_t restarts;
    size_t preemptions;
    size_t resizes;
    double energy_j;
    double cost_usd;
};

/* Beside the usage of a team's jobs. */
struct team_usage {
    double borrowed_chip_s;
    double unused_quota_chip_s;
    double idle_cost_usd;    /* its part of the paid time that no job held */
    size_t reclaims;         /* times that its jobs made way for other teams' */
    double reclaimed_chip_s; /* the work that this undid */
};

/* The fleet from this time until the next sample's. A long run keeps an even sample. */
struct timeline_sample {
    double time_s;
    int queued_jobs;
    int running_jobs;
    int healthy_chips;
    int busy_chips;
    int largest_free_slice; /* in chips */
    int down_chips;
    int waiting_repairs;
    double energy_j; /* up to then */
};

struct service_outcome {
    const struct job_source *source;
    struct service_report report;
};

enum end_reason { END_COMPLETED, END_UNTIL, END_STUCK, END_HORIZON, END_REASONS };

extern const char *const end_reason_names[END_REASONS];

struct outcome {
    double end_s;
    enum end_reason end_reason;
    size_t timed[TIMING_METHODS];   /* collectives */
    LIST(struct job_record *) jobs; /* in order of submission */
    struct record_slabs slabs;      /* hold those */
    size_t ended_jobs;              /* completed or rejected */
    struct chip_record *chips;
    /* By chip, and kept only with details. Every job changes these, so they lie close together. */
    double *held_s;
    int *starts;
    struct usage *pools;
    LIST(struct usage) periods; /* by period, then pool; empty without a period */
    struct team_usage *teams;
    double peak_power_w[MAX_POD_KINDS + 1]; /* by pool, and last of the fleet */
    struct repair_stats repairs;
    LIST(struct service_outcome) services; /* that opened */
    struct table pool_shares;              /* owns those of the jobs */
    LIST(struct timeline_sample) timeline; /* empty unless details are kept */
    struct series_list series;             /* likewise */
    struct table reasons;                  /* owns the jobs' reasons */
};

void outcome_release(struct outcome *outcome);

/* A copy that lasts as long as the outcome. */
const char *outcome_text(struct outcome *outcome, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
