/* The state of jobs, for the two files that change it: jobs.c and recovery.c. */
#ifndef SIM_CLUSTER_JOB_H
#define SIM_CLUSTER_JOB_H

#include "sim/cluster/estimate.h"
#include "sim/cluster/jobs.h"

/* What faults have done to a job, and is not yet dealt with. */
struct damage {
    struct event corruption; /* its detection */
    double corruption_s;
    int corrupt_chip;
    bool *lost_slices;          /* NULL unless an elastic job is about to go on without them */
    struct short_text cause;    /* of that */
    struct int_list copy_chips; /* on which it has left copies that a failure could take */
    uint64_t hardware_changes;  /* as of which it holds its usable chips */
};

/* From its submission until it ends. */
struct job {
    /* These come first, where the scheduler looks ahead when many reasons change. */
    const char *reason; /* of its wait, which its record gets when it leaves the queue */
    /* A bit for each reason, since it last joined the queue or had its wait reviewed. */
    unsigned waits_logged;
    int changes_logged;

    struct jobs *jobs;
    struct job_record *record;
    struct demand *demand;
    struct podsim_job *entry;
    struct attempt *attempt;
    double duration_s;
    void *replica;

    struct saved_work *saved; /* NULL before its first start */
    struct damage *damage;    /* NULL until it has any */
    struct event
        timer; /* while it is queued, for when it may burst; once it breaks, for detection */

    double queued_s; /* when it last joined the queue */
    int attempts;
    bool has_resized;     /* since it last started */
    double started_s;     /* of its attempt */
    enum log_kind ending; /* of that, as in attempt_record */
};

struct job_list {
    struct job **items;
    size_t count;
    size_t capacity;
};

struct jobs {
    struct run_context *run;
    struct demands *demands;
    struct attempts *attempts;
    struct estimator estimator;
    struct job_list newly_queued; /* or with a wait to review */
    struct job_list holding;      /* that await a repair, in the order in which they began to */
    struct job_list with_copies;  /* that have `copy_chips` */
    size_t awaiting_burst;
};

/* Ends a job whose attempt has done all its work, unless that is corrupt. */
void job_finish(void *owner);

/* Throws away the work since its newest copy. Returns that work's time. */
double job_roll_back(struct job *job, enum account account);

/* The same for a job that stops, and the log says why. */
void job_stop(struct job *job, enum log_kind how, const char *reason);

void job_requeue(struct job *job);

#endif
