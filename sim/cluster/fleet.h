/* The state of a run, which the files of fleet/ share.
 *
 * At each instant, appointments and the scheduler change what jobs are doing. A job whose pace may
 * change is paused, and at the end of the instant all paused jobs are given their new pace. */
#ifndef SIM_CLUSTER_FLEET_H
#define SIM_CLUSTER_FLEET_H

#include "sim/cluster/run.h"
#include "sim/hardware/injector.h"
#include "sim/hardware/placement.h"
#include "sim/network/overlap_slack.h"

/* What is known of one kind of request. */
struct demand {
    const struct podsim_request *request;
    const char *rejection; /* NULL if the healthy, empty fleet has room */
    int least_chips;
    int queued;
    size_t place; /* in the fleet's `demands_queued` */
};

/* A job from its submission until it ends. */
struct job {
    struct job_record *record;
    const struct job_template *job_template;
    struct demand *demand;
    struct podsim_job *entry; /* the scheduler's */
    struct attempt *attempt;  /* NULL while it is queued */
    double duration_s;        /* as drawn, for a job without steps */
    double saved_progress;
    bool has_checkpoint;
    double queued_s;     /* when it last joined the queue */
    unsigned waits_told; /* a bit for each reason, since then */
    int changes_told;
    double worked_s; /* over all attempts, for the mean step */
    double worked_steps;
};

/* One job's hold on one chip. */
struct tenancy {
    struct attempt *attempt;
    struct tenancy *next;
};

/* Another attempt that uses some of the same links. */
struct rival {
    struct attempt *attempt;
    bool on_channels; /* and not only on pods' uplinks */
};

/* An attempt's relations with the links. Only one that communicates has them. */
struct presence {
    struct network_view view;
    bool is_stale; /* links have changed since the site was made */
    bool uses_pod_links;
    bool is_damaged;
    /* Both in the fleet's numbers. */
    struct footprint healthy_footprint; /* of a job that always roams */
    struct footprint footprint;         /* of an enclosed job, filled in only when needed */
    LIST(struct rival) rivals;
    bool reaches_out; /* it may use links that are not its own */
    size_t place;     /* in the fleet's `communicating` */

    /* For --exact. */
    struct compiled_collectives compiled;
    struct step_executor executor;
    uint64_t algorithms; /* a hash of those that it plays */
};

/* A job from one start until it gives up its chips. */
struct attempt {
    struct fleet *fleet;
    struct job *job;
    const int *chips;
    int chip_count;
    struct tenancy *tenancies;
    const struct device_model *model;
    struct placement placement; /* opened when first needed */
    struct presence *presence;

    enum activity activity;
    struct event next;
    struct step_timing timing;
    double progress;
    struct overlap_slack slack;
    double speed;
    bool is_moving; /* working, and neither paused nor stalled */
    bool is_paused;
    size_t paused_place; /* on the fleet's list */
    bool is_stalled;
    bool is_in_crowd;
    bool has_rough_pace; /* from a sketch of its crowd, which has not changed since */
    bool may_be_cut;
    bool saves_next; /* its appointment is for a save, not for its end */
    double save_every_s;
    double unsaved_s; /* worked since the last save */
    double told_s;    /* its work has been told up to this time and this position */
    double told_progress;

    double charged_s;  /* the time up to which the ledger is made up */
    double held_chips; /* a shared chip counts as a part */
    double unsaved_chip_s;
    double unsaved_work_chip_s; /* the same work at its undisturbed pace */
};

struct ledger {
    double charged_s;
    int unheld[AVAILABILITIES];
    int down_chips;            /* held or not */
    enum account free_account; /* that usable, unheld chips are charged to now */
    double busy_energy_j;      /* beyond what idle chips draw */
};

/* Keeps an even sample of moments. */
struct sampler {
    double gap_s;
    int samples;
    struct ladder *ladders; /* of slices for each kind of pod */
};

struct policy_state {
    struct event wake;
    int idle_wakes; /* since the progress made at this time */
    double idle_since_s;
    struct job_name named;     /* the last that it asked for */
    struct table option_texts; /* by value */
};

struct fleet {
    const struct scenario *scenario;
    const struct run_options *options;
    struct outcome *outcome;
    struct podsim_error *err;
    bool failed;
    bool ended;

    struct event_queue queue;
    struct event end;
    struct hardware *hardware;
    struct hardware *pristine;
    struct injector *injector;
    struct podsim_scheduler *scheduler;
    struct policy_state policy;
    bool needs_scheduling;
    struct arrivals *arrivals; /* for each source */
    size_t sources_left;

    struct table demands;    /* by request */
    struct table references; /* each variant's undisturbed step, by variant */
    LIST(struct demand *) demands_queued;
    LIST(struct job *) newly_queued;
    size_t queued_jobs;
    size_t ended_jobs;

    struct tenancy **tenants; /* by chip */
    int *sharers;             /* by chip: its tenants that share it */
    size_t attempts;
    size_t stalled_attempts;
    LIST(struct attempt *) paused;
    LIST(struct attempt *) communicating;
    size_t reaching_out;

    struct cost_cache cache;
    struct link_table network;
    struct ledger ledger;
    struct sampler sampler;
    double events_handled;
    double fruitless; /* see stuck.c */
    double fruitless_since_s;
};

static inline double fleet_now(const struct fleet *fleet)
{
    return fleet->queue.now_s;
}

/* run.c */

/* Ends the run with the error that is in `fleet->err`, naming the job. */
void fleet_fail(struct fleet *fleet, const struct job_record *job);
void fleet_tell(const struct fleet *fleet, struct log_record record);

/* A copy that lasts as long as the outcome. */
const char *fleet_reason(struct fleet *fleet, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* policy.c: each fails the fleet if the policy does. */
bool policy_open(struct fleet *fleet);
void policy_decide(struct fleet *fleet);
void policy_close(struct fleet *fleet);

/* The reason, if a user's own policy or placement is why a job never starts; otherwise NULL. */
const char *policy_neglect(struct fleet *fleet, const struct podsim_job *job);

/* arrivals.c */
void arrivals_start(struct fleet *fleet);

/* admission.c */
/* Whether there would be no room for the request even if every link worked. */
bool lacks_shape(const struct fleet *fleet, const struct podsim_request *request);

struct demand *demand_for(struct fleet *fleet, const struct job_template *job_template);

/* What the queue should assume of the job's next attempt. */
double job_estimate(struct fleet *fleet, const struct job *job);

/* job.c */
void job_submit(struct fleet *fleet, struct job_record *record, double duration_s);
struct podsim_scheduler_settings job_scheduler_settings(struct fleet *fleet);
void jobs_tell_new_waits(struct fleet *fleet);
void job_finish(struct fleet *fleet, struct job *job);

/* Each throws away the job's unsaved work. A broken job is requeued once that is detected. */
void job_break(struct fleet *fleet, struct job *job, const char *reason);
void job_move(struct fleet *fleet, struct job *job, const char *reason);
void job_drain(struct fleet *fleet, struct job *job, const char *reason);
void job_requeue(struct fleet *fleet, struct job *job);

/* Writes up and frees every job that has not ended. */
void jobs_close(struct fleet *fleet);

/* attempt.c */
void attempt_open(struct fleet *fleet, struct job *job);
void attempt_close(struct attempt *attempt);

/* Brings its position and its accounts up to now, and stops it until the end of the instant. */
void attempt_pause(struct attempt *attempt);

/* Lets a paused attempt go on at the pace that it has been given. */
void attempt_resume(struct attempt *attempt);

/* Stops it for good, charging its unsaved work to `account`. It keeps its chips until it is closed.
 */
void attempt_halt(struct attempt *attempt, enum account account);

/* Has a halted attempt requeued after this long. */
void attempt_await_detection(struct attempt *attempt, double detect_s);

/* Tells of its work up to this time, at which it has reached this position. */
void attempt_tell_work(struct attempt *attempt, double time_s, double progress);

bool attempt_is_done(const struct attempt *attempt);
const struct placement *attempt_placement(struct attempt *attempt);

/* tenancy.c */
void tenancy_begin(struct attempt *attempt);
void tenancy_end(struct attempt *attempt);
bool tenancy_is_shared(const struct attempt *attempt);

/* The speed of its slowest chip on this hardware, shared with any other tenants. */
double tenancy_speed(const struct attempt *attempt, const struct hardware *hardware);

/* checkpoint.c */
double checkpoint_interval(const struct scenario *scenario, const struct checkpointing *checkpoint,
                           const struct pod_kind *kind, int chips);

/* presence.c */
bool presence_open(struct attempt *attempt);
void presence_close(struct attempt *attempt);

/* Brings a stale site up to date, and with it the quotes and the rivals. */
bool presence_refresh(struct attempt *attempt);

const struct footprint *presence_footprint(struct attempt *attempt);
void presence_pause_rivals(const struct attempt *attempt);

/* exact.c: plays an attempt message by message. */
bool exact_start(struct attempt *attempt);
double exact_stop(struct attempt *attempt); /* returns the position */

/* pacing.c */
void pace_paused_attempts(struct fleet *fleet);

/* faults.c */
struct injector_hooks fault_hooks(struct fleet *fleet);

/* ledger.c */
void ledger_charge_unheld(struct fleet *fleet);
void ledger_classify_free(struct fleet *fleet);
void ledger_charge(struct attempt *attempt);
void ledger_keep_work(struct attempt *attempt);
void ledger_assign_work(struct attempt *attempt, enum account account);
void ledger_note_chip(struct fleet *fleet, const struct chip_change *change);
void ledger_close(struct fleet *fleet);

/* stuck.c */
bool can_progress(struct fleet *fleet);

/* A job has arrived, saved or finished. */
void note_progress(struct fleet *fleet);

/* timeline.c */
void timeline_sample(struct fleet *fleet, double since_s, double until_s);
void timeline_release(struct fleet *fleet);

#endif
