/* EASY backfill (Lifka, 1995), with shapes. The head's reservation is at the shadow time: the
 * earliest at which the running jobs and the expected repairs leave room for it. A later job may
 * start if it ends by then, or if the head would still find room beside it. Pools that different
 * jobs wait for have a head each. */
#include "queue/policies.h"
#include "queue/quota_wait.h"
#include "queue/waiting.h"

#include <math.h>
#include <stdlib.h>

enum { CACHE_SIZE = 32 };

/* What is known of a request. Free space only shrinks during a pass, so a no stays true. */
struct fit_result {
    const struct podsim_request *request;
    enum { HAS_ROOM, ONLY_IF_SHORT, NO_ROOM } fit;
};

struct backfill {
    struct podsim_scheduler *scheduler;
    const struct podsim_space *space; /* the scheduler's, or else the next */
    struct podsim_space *narrowed;    /* a copy, if the head has only some of the pools */
    const struct podsim_job *head;    /* NULL if jobs wait only for quota */
    double shadow_s;
    struct podsim_space *at_shadow; /* at the shadow time; NULL until a job could start */
    struct fit_result *cache;       /* with room for CACHE_SIZE */
    int cache_count;
    struct podsim_error *err;
    struct podsim_quota_waits quota_waits;
};

static bool head_has_room(const struct backfill *pass)
{
    return !podsim_is_too_large(pass->at_shadow, pass->head) &&
           podsim_space_fits(pass->at_shadow, pass->head->request);
}

/* Sets `at_shadow` to a time at which the head surely has no room yet, and `released` to the
 * running jobs that have ended by then. */
static bool skip_hopeless_times(struct backfill *pass, const struct podsim_job *const *running,
                                int count, int *released)
{
    struct podsim_space *space = pass->at_shadow = podsim_space_clone(pass->space, pass->err);
    if (!space)
        return false;
    bool expects_repairs = isfinite(podsim_space_next_repair_s(space));
    if (expects_repairs)
        podsim_space_repair(space, INFINITY);
    *released = podsim_release_insufficient(space, running, count, pass->head);
    if (!expects_repairs)
        return true;
    podsim_space_copy(space, pass->space);
    for (int i = 0; i < *released; i++)
        podsim_space_give_back(space, &running[i]->allocation);
    if (*released > 0)
        podsim_space_repair(space, podsim_expected_end(pass->scheduler, running[*released - 1]));
    return true;
}

static bool find_shadow_time(struct backfill *pass)
{
    const struct podsim_scheduler *scheduler = pass->scheduler;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(scheduler, &count);
    int next;
    if (!skip_hopeless_times(pass, running, count, &next))
        return false;
    do {
        double end_s = next < count ? podsim_expected_end(scheduler, running[next]) : INFINITY;
        double repair_s = podsim_space_next_repair_s(pass->at_shadow);
        pass->shadow_s = fmin(end_s, fmax(repair_s, podsim_scheduler_now(scheduler)));
        for (; next < count && podsim_expected_end(scheduler, running[next]) <= pass->shadow_s;
             next++)
            podsim_space_give_back(pass->at_shadow, &running[next]->allocation);
        podsim_space_repair(pass->at_shadow, pass->shadow_s);
    } while (isfinite(pass->shadow_s) && !head_has_room(pass));
    return true;
}

static struct fit_result *cached_fit(struct backfill *pass, const struct podsim_request *request)
{
    for (int i = 0; i < pass->cache_count && i < CACHE_SIZE; i++)
        if (pass->cache[i].request == request)
            return &pass->cache[i];
    struct fit_result *cached = &pass->cache[pass->cache_count++ % CACHE_SIZE];
    *cached =
        (struct fit_result){request, podsim_space_fits(pass->space, request) ? HAS_ROOM : NO_ROOM};
    return cached;
}

/* Places a job on what is free both now and once the head has started. */
static bool place_clear_of_head(const struct backfill *pass, const struct podsim_job *job,
                                struct podsim_allocation *allocation)
{
    struct podsim_allocation reserved = {0};
    struct podsim_space *rest = podsim_space_clone(pass->at_shadow, pass->err);
    bool ok =
        rest && podsim_space_place(pass->at_shadow, pass->head->request, &reserved, pass->err);
    if (ok && reserved.count > 0) {
        podsim_space_take(rest, &reserved);
        podsim_space_restrict(rest, pass->space);
        ok = podsim_scheduler_place(pass->scheduler, rest, job, allocation, pass->err);
    }
    podsim_allocation_release(&reserved);
    podsim_space_destroy(rest);
    return ok;
}

static bool leaves_head_quota(const struct backfill *pass, const struct podsim_job *job,
                              const struct podsim_allocation *allocation)
{
    const struct podsim_quotas *quotas = &pass->scheduler->quotas;
    podsim_quotas_charge(quotas, job->team, pass->space, allocation, 1);
    bool has_quota = podsim_scheduler_quota_pools(pass->scheduler, pass->head) & pass->space->pools;
    podsim_quotas_charge(quotas, job->team, pass->space, allocation, -1);
    return has_quota;
}

/* Keeps the allocation, and takes it at the shadow time too, only if the head still has room. */
static bool keep_if_head_fits(const struct backfill *pass, const struct podsim_job *job,
                              struct podsim_allocation *allocation)
{
    if (allocation->count == 0)
        return false;
    podsim_space_take(pass->at_shadow, allocation);
    if (head_has_room(pass) && leaves_head_quota(pass, job, allocation))
        return true;
    podsim_space_give_back(pass->at_shadow, allocation);
    podsim_allocation_release(allocation);
    return false;
}

/* For a job that will run past the shadow time. */
static bool place_long(const struct backfill *pass, const struct podsim_job *job,
                       struct podsim_allocation *allocation)
{
    bool may_share =
        job->request->need == PODSIM_NEED_MEMORY || pass->head->request->need == PODSIM_NEED_MEMORY;
    if (!may_share &&
        job->least_chips + pass->head->least_chips > podsim_space_free_chips(pass->at_shadow))
        return true;
    if (!podsim_scheduler_place(pass->scheduler, pass->space, job, allocation, pass->err))
        return false;
    if (keep_if_head_fits(pass, job, allocation))
        return true;
    if (!place_clear_of_head(pass, job, allocation))
        return false;
    keep_if_head_fits(pass, job, allocation);
    return true;
}

static bool ends_in_time(const struct backfill *pass, const struct podsim_job *job)
{
    double estimate_s = podsim_scheduler_estimate_in(pass->scheduler, job, pass->space->pools);
    return podsim_scheduler_now(pass->scheduler) + estimate_s <= pass->shadow_s;
}

static bool may_backfill_from(struct backfill *pass, const struct podsim_segment *segment)
{
    for (int i = 0; i < segment->count; i++) {
        const struct podsim_job *job = segment->shortest[i];
        if (podsim_is_too_large(pass->space, job))
            continue;
        const struct fit_result *cached = cached_fit(pass, job->request);
        if (cached->fit == HAS_ROOM || (cached->fit == ONLY_IF_SHORT && ends_in_time(pass, job)))
            return true;
    }
    return false;
}

/* A job that could use other pools too keeps its reason, which would otherwise change with each. */
static void explain(const struct backfill *pass, const struct podsim_job *job,
                    enum podsim_wait wait)
{
    if (job->wait != wait &&
        (!(job->pools & ~pass->space->pools) || job->wait == PODSIM_WAIT_ITS_TURN))
        podsim_scheduler_explain(pass->scheduler, job, wait);
}

static void explain_no_room(const struct backfill *pass, const struct podsim_job *job)
{
    explain(pass, job, podsim_wait_reason(pass->scheduler, job, pass->space->pools));
}

static bool try_to_start(struct backfill *pass, const struct podsim_job *job,
                         struct fit_result *cached)
{
    bool is_short = !pass->head || ends_in_time(pass, job);
    struct podsim_allocation allocation = {0};
    bool ok = true;
    if (is_short)
        ok = podsim_scheduler_place(pass->scheduler, pass->space, job, &allocation, pass->err);
    else if (cached->fit == HAS_ROOM)
        ok = place_long(pass, job, &allocation);

    if (ok && allocation.count > 0) {
        if (pass->narrowed)
            podsim_space_take(pass->narrowed, &allocation);
        ok = podsim_scheduler_start(pass->scheduler, job, &allocation, pass->err);
    } else {
        /* Another team's job may have quota where this one has none. */
        if (podsim_scheduler_quota_pools(pass->scheduler, job) == job->pools)
            cached->fit = is_short ? NO_ROOM : ONLY_IF_SHORT;
        if (is_short)
            explain_no_room(pass, job);
        else
            explain(pass, job, PODSIM_WAIT_ON_RESERVATION);
    }
    podsim_allocation_release(&allocation);
    return ok;
}

static bool consider(struct backfill *pass, const struct podsim_job *job)
{
    struct fit_result *cached =
        podsim_is_too_large(pass->space, job) ? NULL : cached_fit(pass, job->request);
    if (!cached || cached->fit == NO_ROOM) {
        explain_no_room(pass, job);
        return true;
    }
    enum podsim_wait objection =
        podsim_quota_objection(&pass->quota_waits, job, pass->space->pools);
    if (objection != PODSIM_WAIT_ITS_TURN) {
        explain(pass, job, objection);
        return true;
    }
    if (pass->head && !pass->at_shadow && !find_shadow_time(pass))
        return false;
    return try_to_start(pass, job, cached);
}

static int jobs_in(const struct podsim_segment *segment, uint64_t pools)
{
    int count = 0;
    for (int i = 0; i < segment->count; i++)
        count += segment->shortest[i]->pools & pools ? segment->jobs_like[i] : 0;
    return count;
}

/* `job` may be NULL. */
static const struct podsim_job *first_from(const struct backfill *pass,
                                           const struct podsim_job *job)
{
    uint64_t pools = pass->space->pools;
    return !job || job->pools & pools ? job : podsim_queue_next_in(pass->scheduler, job, pools);
}

/* Goes past the jobs that are too large to start and have been given that reason, as most of a
 * queue have. It stops where a segment begins. Among teams, the reason may turn into quota. */
static const struct podsim_job *pass_too_large(const struct backfill *pass,
                                               const struct podsim_job *job, int *left)
{
    if (pass->scheduler->settings.team_count > 0)
        return job;
    struct podsim_entry *entry = podsim_entry_of(job);
    int depth = *left;
    for (; entry && depth > 0 && !entry->segment && entry->job.wait == PODSIM_WAIT_FOR_CHIPS &&
           podsim_is_too_large(pass->space, &entry->job) &&
           entry->job.request->need != PODSIM_NEED_THESE;
         depth--)
        entry = podsim_waiting_find(entry->next->to, pass->space->pools);
    *left = depth;
    return entry ? &entry->job : NULL;
}

static bool backfill(struct podsim_scheduler *scheduler, const struct podsim_job *head,
                     uint64_t pools, struct podsim_error *err)
{
    /* Among teams, the head need not be the first in the queue. */
    const struct podsim_job *job =
        podsim_queue_next_in(scheduler, scheduler->settings.team_count > 0 ? NULL : head, pools);
    if (!job)
        return true;
    struct fit_result cache[CACHE_SIZE];
    struct backfill pass = {scheduler,
                            podsim_scheduler_space(scheduler),
                            .head = head,
                            .shadow_s = INFINITY,
                            .cache = cache,
                            .err = err,
                            .quota_waits.scheduler = scheduler};
    if (pass.space->pools & ~pools) {
        pass.space = pass.narrowed = podsim_space_clone(pass.space, err);
        if (!pass.narrowed)
            return false;
        podsim_space_keep_pools(pass.narrowed, pools);
    }
    bool ok = true;
    for (int left = podsim_scheduler_rules(scheduler)->backfill_depth;
         ok && !podsim_space_is_full(pass.space) && (job = pass_too_large(&pass, job, &left)) &&
         left > 0;) {
        const struct podsim_segment *segment = podsim_waiting_segment(job);
        bool skips = segment && !may_backfill_from(&pass, segment);
        const struct podsim_job *next = skips ? segment->next : podsim_queue_next(scheduler, job);
        left -= skips ? jobs_in(segment, pools) : 1;
        ok = skips || job == head || consider(&pass, job);
        job = first_from(&pass, next);
    }
    podsim_space_destroy(pass.at_shadow);
    podsim_space_destroy(pass.narrowed);
    free(pass.quota_waits.known);
    return ok;
}

bool podsim_schedule_easy(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    return podsim_start_in_order(scheduler, (struct podsim_order){.backfill = backfill}, err) &&
           (scheduler->settings.team_count == 0 || !scheduler->open_pools ||
            backfill(scheduler, NULL, scheduler->open_pools, err));
}
