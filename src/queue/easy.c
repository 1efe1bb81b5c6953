/* EASY backfill (Lifka, 1995), with shapes. The head is promised the earliest time at which the
 * running jobs leave room for it. A later job may start if it ends by then, or if the head would
 * still find room beside it. */
#include "queue/policies.h"
#include "queue/waiting.h"
#include "select/space_internal.h"

#include <math.h>

enum { REMEMBERED = 32 };

/* What is known of a request. Free space only shrinks during a pass, so a no stays true. */
struct finding {
    const struct podsim_request *request;
    enum { HAS_ROOM, ONLY_IF_SHORT, NO_ROOM } verdict;
};

struct backfill {
    struct podsim_scheduler *scheduler;
    const struct podsim_space *space;
    const struct podsim_job *head;
    double promised_s;
    struct podsim_space *then; /* at the promised time; NULL until a job could start */
    struct finding findings[REMEMBERED];
    int found;
    struct podsim_error *err;
};

static bool head_has_room(const struct backfill *pass)
{
    return !podsim_is_too_large(pass->then, pass->head) &&
           podsim_space_has_room(pass->then, pass->head->request);
}

static bool make_promise(struct backfill *pass)
{
    pass->then = podsim_space_clone(pass->space, pass->err);
    if (!pass->then)
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(pass->scheduler, &count);
    for (int i = podsim_clear_too_few(pass->then, running, count, pass->head); i < count; i++) {
        podsim_space_give_back(pass->then, &running[i]->allocation);
        pass->promised_s = podsim_expected_end(pass->scheduler, running[i]);
        bool ends_with_next =
            i + 1 < count &&
            podsim_expected_end(pass->scheduler, running[i + 1]) == pass->promised_s;
        if (!ends_with_next && head_has_room(pass))
            return true;
    }
    pass->promised_s = INFINITY; /* it waits for a repair, which nobody can date */
    return true;
}

static struct finding *finding_for(struct backfill *pass, const struct podsim_request *request)
{
    for (int i = 0; i < pass->found && i < REMEMBERED; i++)
        if (pass->findings[i].request == request)
            return &pass->findings[i];
    struct finding *finding = &pass->findings[pass->found++ % REMEMBERED];
    *finding =
        (struct finding){request, podsim_space_has_room(pass->space, request) ? HAS_ROOM : NO_ROOM};
    return finding;
}

/* Places a job on what is free both now and once the head has started. */
static bool place_aside(const struct backfill *pass, const struct podsim_job *job,
                        struct podsim_allocation *allocation)
{
    struct podsim_allocation reserved = {0};
    struct podsim_space *rest = podsim_space_clone(pass->then, pass->err);
    bool sound = rest && podsim_space_place(pass->then, pass->head->request, &reserved, pass->err);
    if (sound && reserved.count > 0) {
        podsim_space_take(rest, &reserved);
        podsim_space_restrict(rest, pass->space);
        sound = podsim_space_place(rest, job->request, allocation, pass->err);
    }
    podsim_allocation_release(&reserved);
    podsim_space_destroy(rest);
    return sound;
}

/* Keeps the allocation, and takes it at the promised time too, only if the head still has room. */
static bool keep_if_harmless(const struct backfill *pass, struct podsim_allocation *allocation)
{
    if (allocation->count == 0)
        return false;
    podsim_space_take(pass->then, allocation);
    if (head_has_room(pass))
        return true;
    podsim_space_give_back(pass->then, allocation);
    podsim_allocation_release(allocation);
    return false;
}

/* For a job that will outlast the promise. */
static bool place_long(const struct backfill *pass, const struct podsim_job *job,
                       struct podsim_allocation *allocation)
{
    bool may_share =
        job->request->need == PODSIM_NEED_MEMORY || pass->head->request->need == PODSIM_NEED_MEMORY;
    if (!may_share &&
        job->least_chips + pass->head->least_chips > podsim_space_free_chips(pass->then))
        return true;
    if (!podsim_space_place(pass->space, job->request, allocation, pass->err))
        return false;
    if (keep_if_harmless(pass, allocation))
        return true;
    if (!place_aside(pass, job, allocation))
        return false;
    keep_if_harmless(pass, allocation);
    return true;
}

static bool ends_in_time(const struct backfill *pass, const struct podsim_job *job)
{
    return podsim_scheduler_now(pass->scheduler) + job->estimate_s <= pass->promised_s;
}

static bool may_hold_a_start(struct backfill *pass, const struct podsim_digest *run)
{
    for (int i = 0; i < run->count; i++) {
        const struct podsim_job *job = run->shortest[i];
        if (podsim_is_too_large(pass->space, job))
            continue;
        const struct finding *finding = finding_for(pass, job->request);
        if (finding->verdict == HAS_ROOM ||
            (finding->verdict == ONLY_IF_SHORT && ends_in_time(pass, job)))
            return true;
    }
    return false;
}

static bool consider(struct backfill *pass, const struct podsim_job *job)
{
    struct finding *finding =
        podsim_is_too_large(pass->space, job) ? NULL : finding_for(pass, job->request);
    if (!finding || finding->verdict == NO_ROOM) {
        podsim_scheduler_explain(pass->scheduler, job, podsim_lack(pass->space, job));
        return true;
    }
    if (!pass->then && !make_promise(pass))
        return false;

    bool is_short = ends_in_time(pass, job);
    struct podsim_allocation allocation = {0};
    bool sound = true;
    if (is_short)
        sound = podsim_space_place(pass->space, job->request, &allocation, pass->err);
    else if (finding->verdict == HAS_ROOM)
        sound = place_long(pass, job, &allocation);

    if (sound && allocation.count > 0) {
        sound = podsim_scheduler_start(pass->scheduler, job, &allocation, pass->err);
    } else {
        finding->verdict = is_short ? NO_ROOM : ONLY_IF_SHORT;
        podsim_scheduler_explain(pass->scheduler, job,
                                 is_short ? podsim_lack(pass->space, job)
                                          : PODSIM_WAIT_ON_RESERVATION);
    }
    podsim_allocation_release(&allocation);
    return sound;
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
    bool sound = true;
    const struct podsim_job *job = pass.head ? podsim_queue_next(scheduler, pass.head) : NULL;
    for (int left = podsim_scheduler_rules(scheduler)->backfill_depth;
         sound && job && left > 0 && !podsim_space_is_full(pass.space);) {
        const struct podsim_digest *run = podsim_waiting_digest(job);
        bool skips = run && !may_hold_a_start(&pass, run);
        const struct podsim_job *next = skips ? run->next : podsim_queue_next(scheduler, job);
        left -= skips ? run->jobs : 1;
        sound = skips || consider(&pass, job);
        job = next;
    }
    podsim_space_destroy(pass.then);
    return sound;
}
