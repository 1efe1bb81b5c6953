/* The table of policies, and those that only order the queue. */
#include "queue/policies.h"
#include "select/space_internal.h"

bool podsim_schedule_in_order(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    for (const struct podsim_job *head; (head = podsim_queue_next(scheduler, NULL));) {
        if (!podsim_scheduler_try(scheduler, head, err))
            return false;
        if (head->allocation.count == 0)
            break;
    }
    return true;
}

int podsim_release_insufficient(struct podsim_space *trial, const struct podsim_job *const *running,
                                int count, const struct podsim_job *job)
{
    int cleared = 0;
    /* The answer is often small, so steps double until one goes too far, and only then halve. */
    for (int step = 1, most = count; cleared < most;) {
        int half = (most - cleared + 1) / 2;
        int end = cleared + (step < half ? step : half);
        for (int i = cleared; i < end; i++)
            podsim_space_give_back(trial, &running[i]->allocation);
        if (podsim_is_too_large(trial, job) || !podsim_space_may_have_room(trial, job->request)) {
            step = 2 * (end - cleared);
            cleared = end;
            continue;
        }
        for (int i = cleared; i < end; i++)
            podsim_space_take(trial, &running[i]->allocation);
        most = end - 1;
    }
    return cleared;
}

static double by_estimate(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    (void)scheduler;
    return job->estimate_s;
}

static double by_user(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    (void)scheduler;
    return job->user;
}

static bool has_less_usage(const struct podsim_scheduler *scheduler, const struct podsim_job *a,
                           const struct podsim_job *b)
{
    struct podsim_usage first = podsim_scheduler_usage(scheduler, a->user);
    struct podsim_usage second = podsim_scheduler_usage(scheduler, b->user);
    if (first.chip_s != second.chip_s)
        return first.chip_s < second.chip_s;
    return first.chips != second.chips ? first.chips < second.chips : a->arrival < b->arrival;
}

/* Of each user's oldest job at the top priority, that of the user with the least usage. */
static const struct podsim_job *least_served(const struct podsim_scheduler *scheduler)
{
    const struct podsim_job *best = podsim_queue_next(scheduler, NULL);
    for (const struct podsim_job *job = best; job && job->priority == best->priority;
         job = podsim_queue_next_key(scheduler, job))
        if (has_less_usage(scheduler, job, best))
            best = job;
    return best;
}

static bool schedule_fairly(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    for (const struct podsim_job *job; (job = least_served(scheduler));) {
        if (!podsim_scheduler_try(scheduler, job, err))
            return false;
        if (job->allocation.count == 0)
            break;
    }
    return true;
}

static const struct podsim_policy policies[] = {
    {"fifo", "in order of arrival; the head blocks the rest", .schedule = podsim_schedule_in_order},
    {"easy", "later jobs may start if they do not delay the head", .schedule = podsim_schedule_easy,
     .uses_estimates = true},
    {"conservative", "later jobs may start if they delay no earlier one",
     .schedule = podsim_schedule_conservative, .uses_estimates = true},
    {"shortest_first", "in order of estimate; the head blocks the rest", .key = by_estimate,
     .schedule = podsim_schedule_in_order, .uses_estimates = true},
    {"fair_share", "the user who has had the least chip time lately goes first", .key = by_user,
     .schedule = schedule_fairly},
};

const struct podsim_policy *podsim_policy_at(size_t index)
{
    return index < sizeof policies / sizeof *policies ? &policies[index] : NULL;
}
