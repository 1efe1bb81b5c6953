/* EASY backfill (Lifka, 1995), with shapes. The head's reservation is at the shadow time: the
 * earliest at which the running jobs leave room for it. A later job may start if it ends by then,
 * or if the head would still find room beside it. */
#include "queue/policies.h"
#include "queue/waiting.h"
#include "select/space_internal.h"

#include <math.h>

enum { CACHE_SIZE = 32 };

/* What is known of a request. Free space only shrinks during a pass, so a no stays true. */
struct fit_result {
    const struct podsim_request *request;
    enum { HAS_ROOM, ONLY_IF_SHORT, NO_ROOM } fit;
};

struct backfill {
    struct podsim_scheduler *scheduler;
    const struct podsim_space *space;
    const struct podsim_job *head;
    double shadow_s;
    struct podsim_space *at_shadow; /* at the shadow time; NULL until a job could start */
    struct fit_result cache[CACHE_SIZE];
    int cache_count;
    struct podsim_error *err;
};

static bool head_has_room(const struct backfill *pass)
{
    return !podsim_is_too_large(pass->at_shadow, pass->head) &&
           podsim_space_has_room(pass->at_shadow, pass->head->request);
}

static bool find_shadow_time(struct backfill *pass)
{
    pass->at_shadow = podsim_space_clone(pass->space, pass->err);
    if (!pass->at_shadow)
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(pass->scheduler, &count);
    for (int i = podsim_release_insufficient(pass->at_shadow, running, count, pass->head);
         i < count; i++) {
        podsim_space_give_back(pass->at_shadow, &running[i]->allocation);
        pass->shadow_s = podsim_expected_end(pass->scheduler, running[i]);
        bool ends_with_next =
            i + 1 < count && podsim_expected_end(pass->scheduler, running[i + 1]) == pass->shadow_s;
        if (!ends_with_next && head_has_room(pass))
            return true;
    }
    pass->shadow_s = INFINITY; /* it waits for a repair, whose time is unknown */
    return true;
}

static struct fit_result *cached_fit(struct backfill *pass, const struct podsim_request *request)
{
    for (int i = 0; i < pass->cache_count && i < CACHE_SIZE; i++)
        if (pass->cache[i].request == request)
            return &pass->cache[i];
    struct fit_result *cached = &pass->cache[pass->cache_count++ % CACHE_SIZE];
    *cached = (struct fit_result){request,
                                  podsim_space_has_room(pass->space, request) ? HAS_ROOM : NO_ROOM};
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
        ok = podsim_space_place(rest, job->request, allocation, pass->err);
    }
    podsim_allocation_release(&reserved);
    podsim_space_destroy(rest);
    return ok;
}

/* Keeps the allocation, and takes it at the shadow time too, only if the head still has room. */
static bool keep_if_head_fits(const struct backfill *pass, struct podsim_allocation *allocation)
{
    if (allocation->count == 0)
        return false;
    podsim_space_take(pass->at_shadow, allocation);
    if (head_has_room(pass))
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
    if (!podsim_space_place(pass->space, job->request, allocation, pass->err))
        return false;
    if (keep_if_head_fits(pass, allocation))
        return true;
    if (!place_clear_of_head(pass, job, allocation))
        return false;
    keep_if_head_fits(pass, allocation);
    return true;
}

static bool ends_in_time(const struct backfill *pass, const struct podsim_job *job)
{
    return podsim_scheduler_now(pass->scheduler) + job->estimate_s <= pass->shadow_s;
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

static bool consider(struct backfill *pass, const struct podsim_job *job)
{
    struct fit_result *cached =
        podsim_is_too_large(pass->space, job) ? NULL : cached_fit(pass, job->request);
    if (!cached || cached->fit == NO_ROOM) {
        podsim_scheduler_explain(pass->scheduler, job, podsim_wait_reason(pass->space, job));
        return true;
    }
    if (!pass->at_shadow && !find_shadow_time(pass))
        return false;

    bool is_short = ends_in_time(pass, job);
    struct podsim_allocation allocation = {0};
    bool ok = true;
    if (is_short)
        ok = podsim_space_place(pass->space, job->request, &allocation, pass->err);
    else if (cached->fit == HAS_ROOM)
        ok = place_long(pass, job, &allocation);

    if (ok && allocation.count > 0) {
        ok = podsim_scheduler_start(pass->scheduler, job, &allocation, pass->err);
    } else {
        cached->fit = is_short ? NO_ROOM : ONLY_IF_SHORT;
        podsim_scheduler_explain(pass->scheduler, job,
                                 is_short ? podsim_wait_reason(pass->space, job)
                                          : PODSIM_WAIT_ON_RESERVATION);
    }
    podsim_allocation_release(&allocation);
    return ok;
}

bool podsim_schedule_easy(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    if (!podsim_schedule_in_order(scheduler, err))
        return false;
    struct backfill pass = {
        .scheduler = scheduler,
        .space = podsim_scheduler_space(scheduler),
        .head = podsim_queue_next(scheduler, NULL),
        .err = err,
    };
    bool ok = true;
    const struct podsim_job *job = pass.head ? podsim_queue_next(scheduler, pass.head) : NULL;
    for (int left = podsim_scheduler_rules(scheduler)->backfill_depth;
         ok && job && left > 0 && !podsim_space_is_full(pass.space);) {
        const struct podsim_segment *segment = podsim_waiting_segment(job);
        bool skips = segment && !may_backfill_from(&pass, segment);
        const struct podsim_job *next = skips ? segment->next : podsim_queue_next(scheduler, job);
        left -= skips ? segment->jobs : 1;
        ok = skips || consider(&pass, job);
        job = next;
    }
    podsim_space_destroy(pass.at_shadow);
    return ok;
}
