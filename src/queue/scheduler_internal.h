/* The scheduler's representation. */
#ifndef PODSIM_QUEUE_SCHEDULER_INTERNAL_H
#define PODSIM_QUEUE_SCHEDULER_INTERNAL_H

#include "queue/heap.h"
#include "queue/profile.h"
#include "queue/quota.h"
#include "queue/waiting.h"
#include "select/fleet.h"

struct podsim_account {
    struct podsim_usage usage;
    double since_s;
};

struct podsim_scheduler {
    struct podsim_scheduler_settings settings;
    struct podsim_rules rules;
    void *state; /* the policy's */
    bool is_closed;
    struct podsim_space *space;
    double now_s;
    double wake_s;
    uint64_t arrivals;
    struct podsim_waiting waiting;
    const struct podsim_job **running;
    int running_count;
    int running_capacity;
    struct podsim_account *accounts;
    int users;
    struct podsim_ranking *ranking; /* NULL until a policy asks for it */
    struct podsim_error refusal;    /* of the first illegal decision */

    struct podsim_quotas quotas;
    int first_pods[64];                    /* by pool */
    struct podsim_entry **running_by_team; /* the first of each list */
    struct podsim_lanes *lanes;            /* NULL until a policy asks for them */
    struct podsim_backlog *backlogs;       /* likewise */
    struct podsim_profile profile;         /* of conservative backfill */
    int team_count;                        /* 1 stands for none */
    uint64_t evictions;                    /* so far, shrinking included */
    uint64_t quota_changes;
    uint64_t open_pools; /* that the last pass of a built-in policy left without a blocked job */
    const struct podsim_job **undersized; /* the running elastic jobs that could use more slices */
    int undersized_count;
};

static inline int podsim_flavor_of(const struct podsim_scheduler *scheduler, int pool)
{
    return scheduler->settings.team_count > 0 ? scheduler->settings.pools[pool].flavor : -1;
}

/* How many chips the job would take in a pool that it could use. */
static inline int podsim_chips_in(const struct podsim_scheduler *scheduler,
                                  const struct podsim_job *job, int pool)
{
    return job->request->need == PODSIM_NEED_MEMORY
               ? podsim_chips_wanted(
                     podsim_space_pod(scheduler->space, scheduler->first_pods[pool]), job->request)
               : job->least_chips;
}

/* The owner's estimate is for all of an elastic job's slices, and backfill gives it the fewest. */
static inline double podsim_at_fewest_slices(const struct podsim_job *job, double estimate_s)
{
    const struct podsim_request *request = job->request;
    return request->most_slices > 0 ? estimate_s * request->most_slices / request->slices
                                    : estimate_s;
}

/* Its request, kept to these pools. */
static inline struct podsim_request podsim_request_in(const struct podsim_job *job, uint64_t pools)
{
    struct podsim_request request = *job->request;
    request.barred_pools |= job->pools & ~pools;
    return request;
}

/* The first of these pools, which are not none, in the job's order of preference. */
int podsim_preferred_pool(const struct podsim_scheduler *scheduler, const struct podsim_job *job,
                          uint64_t pools);

/* The pool of a running job's first chip. */
int podsim_pool_of(const struct podsim_scheduler *scheduler,
                   const struct podsim_allocation *allocation);

/* Takes the chips of an allocation in a space and against the job's quota, or with a `sign` of -1
 * gives them back. */
void podsim_scheduler_occupy(const struct podsim_scheduler *scheduler, struct podsim_space *space,
                             const struct podsim_job *job,
                             const struct podsim_allocation *allocation, int sign);

/* Gives a running job other chips, unchecked, and leaves `allocation` empty. With `is_restart`, it
 * counts as started now. */
void podsim_scheduler_reallocate(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                                 struct podsim_allocation *allocation,
                                 const struct podsim_job *in_favour_of, bool is_restart);

/* Gives a queued job a new reason, unchecked, and leaves the backlogs to the caller. */
static inline void podsim_scheduler_set_wait(const struct podsim_scheduler *scheduler,
                                             const struct podsim_job *job, enum podsim_wait wait)
{
    podsim_entry_of(job)->job.wait = wait;
    if (scheduler->settings.waits)
        scheduler->settings.waits(scheduler->settings.context, job);
}

/* False without memory. */
bool podsim_scheduler_open_account(struct podsim_scheduler *scheduler, int user);

/* From now on, the user holds so many more chips. */
void podsim_scheduler_charge(struct podsim_scheduler *scheduler, int user, int chips);

/* Moves a queued job to the running ones, unchecked. */
bool podsim_scheduler_begin(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                            struct podsim_allocation *allocation, struct podsim_error *err);

/* Counts a job that makes way for a queued one, wholly or in part. */
void podsim_scheduler_note_eviction(struct podsim_scheduler *scheduler,
                                    const struct podsim_job *job,
                                    const struct podsim_job *in_favour_of);

/* Refuses the decision unless `job` is in the queue. `verb` says what the policy would do. */
bool podsim_scheduler_check_queued(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                                   const char *verb, struct podsim_error *err);

#endif
