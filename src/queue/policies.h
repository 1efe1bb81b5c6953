/* The built-in policies. They decide through the same calls as a user's own, and use private
 * functions only to read. */
#ifndef PODSIM_QUEUE_POLICIES_H
#define PODSIM_QUEUE_POLICIES_H

#include "queue/scheduler.h"
#include "select/space_internal.h"

/* As podsim_scheduler_try, in these pools only. */
bool podsim_scheduler_try_in(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                             uint64_t pools, struct podsim_error *err);

/* Starts later jobs in `pools`, where `head` is the first that must wait for chips. */
typedef bool podsim_backfill(struct podsim_scheduler *scheduler, const struct podsim_job *head,
                             uint64_t pools, struct podsim_error *err);

struct podsim_order {
    /* Optional: whose turn it is among a team's jobs that could use these pools. By default, the
     * first in the queue. */
    const struct podsim_job *(*first)(const struct podsim_scheduler *scheduler, int team,
                                      uint64_t pools);
    podsim_backfill *backfill; /* optional */
    bool is_best_effort;       /* a job that cannot start blocks nobody */
};

/* Starts jobs in order. One that must wait blocks the pools that it could use, and the rest go on
 * in the others. One that waits for quota blocks only its own team. */
bool podsim_start_in_order(struct podsim_scheduler *scheduler, struct podsim_order order,
                           struct podsim_error *err);

bool podsim_schedule_easy(struct podsim_scheduler *scheduler, struct podsim_error *err);
bool podsim_schedule_conservative(struct podsim_scheduler *scheduler, struct podsim_error *err);

/* Gives back in `trial` the chips of as many of the `running` jobs, from the first on, as would
 * surely still leave no room for `job`. Returns how many, after few searches. */
int podsim_release_insufficient(struct podsim_space *trial, const struct podsim_job *const *running,
                                int count, const struct podsim_job *job);

/* Why a job cannot start now in those of its pools that are among these. */
enum podsim_wait podsim_wait_reason(const struct podsim_scheduler *scheduler,
                                    const struct podsim_job *job, uint64_t pools);

/* A quick no, by counting. A job that asks for memory may yet share chips that are not free. */
static inline bool podsim_is_too_much(const struct podsim_space *space,
                                      const struct podsim_request *request, int least_chips)
{
    return least_chips > space->free_chips && request->need != PODSIM_NEED_MEMORY;
}

static inline bool podsim_is_too_large(const struct podsim_space *space,
                                       const struct podsim_job *job)
{
    return podsim_is_too_much(space, job->request, job->least_chips);
}

/* A job that overruns its estimate is expected to end at any moment. */
static inline double podsim_expected_end(const struct podsim_scheduler *scheduler,
                                         const struct podsim_job *job)
{
    double end_s = job->start_s + job->estimate_s;
    double now_s = podsim_scheduler_now(scheduler);
    return end_s > now_s ? end_s : now_s;
}

#endif
