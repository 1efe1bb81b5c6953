/* The built-in policies. They decide through the same calls as a user's own, and use private
 * functions only to read. */
#ifndef PODSIM_QUEUE_POLICIES_H
#define PODSIM_QUEUE_POLICIES_H

#include "queue/scheduler.h"

/* Starts jobs from the head of the queue until one must wait. */
bool podsim_schedule_in_order(struct podsim_scheduler *scheduler, struct podsim_error *err);
bool podsim_schedule_easy(struct podsim_scheduler *scheduler, struct podsim_error *err);
bool podsim_schedule_conservative(struct podsim_scheduler *scheduler, struct podsim_error *err);

/* Gives back in `trial` the chips of as many of the `running` jobs, from the first on, as would
 * surely still leave no room for `job`. Returns how many, after few searches. */
int podsim_release_insufficient(struct podsim_space *trial, const struct podsim_job *const *running,
                                int count, const struct podsim_job *job);

/* Why a job finds no room now. */
static inline enum podsim_wait podsim_wait_reason(const struct podsim_space *space,
                                                  const struct podsim_job *job)
{
    if (job->request->need == PODSIM_NEED_THESE)
        return PODSIM_WAIT_FOR_OWN_CHIPS;
    return job->least_chips > podsim_space_free_chips(space) ? PODSIM_WAIT_FOR_CHIPS
                                                             : PODSIM_WAIT_FOR_SHAPE;
}

/* A quick no, by counting. A job that asks for memory may yet share chips that are not free. */
static inline bool podsim_is_too_large(const struct podsim_space *space,
                                       const struct podsim_job *job)
{
    return job->request->need != PODSIM_NEED_MEMORY &&
           job->least_chips > podsim_space_free_chips(space);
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
