/* Conservative backfill (Mu'alem and Feitelson, 2001), with shapes. Each queued job in turn is
 * booked at the earliest time that disturbs no earlier booking, and starts if that is now.
 *
 * A slice books the very chips of its box. A job that takes any chips books only their number, so
 * that it pins down no more than it needs. Bookings are made afresh in each pass, so a job's own
 * may move later when one ahead of it moves up. */
#include "queue/policies.h"
#include "select/space_internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 64 };

/* What is free from this time until the next period's. */
struct period {
    double start_s;
    struct podsim_space *space;
};

/* A request finds no room for this long, or longer, before `until_s`. Bookings only take room
 * away, so that stays true through a pass. */
struct bar {
    const struct podsim_request *request;
    double estimate_s;
    double until_s;
};

struct calendar {
    struct podsim_scheduler *scheduler;
    struct period *periods;
    int count;
    struct podsim_space *window; /* what stays free through the periods under study */
    struct bar bars[REMEMBERED];
    int barred;
    struct podsim_error *err;
};

static bool insert_period(struct calendar *calendar, int index, double start_s,
                          const struct podsim_space *like)
{
    struct podsim_space *space = podsim_space_clone(like, calendar->err);
    if (!space)
        return false;
    struct period *at = calendar->periods + index;
    memmove(at + 1, at, (calendar->count++ - index) * sizeof *at);
    *at = (struct period){start_s, space};
    return true;
}

static bool enter_running(struct calendar *calendar)
{
    double now_s = podsim_scheduler_now(calendar->scheduler);
    if (!insert_period(calendar, 0, now_s, podsim_scheduler_space(calendar->scheduler)))
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(calendar->scheduler, &count);
    for (int i = 0; i < count; i++) {
        const struct period *last = &calendar->periods[calendar->count - 1];
        /* An overdue job still holds its chips in the first period. */
        double end_s =
            fmax(podsim_expected_end(calendar->scheduler, running[i]), nextafter(now_s, INFINITY));
        if (end_s > last->start_s && !insert_period(calendar, calendar->count, end_s, last->space))
            return false;
        podsim_space_give_back(calendar->periods[calendar->count - 1].space,
                               &running[i]->allocation);
    }
    return true;
}

static double barred_until(const struct calendar *calendar, const struct podsim_job *job)
{
    double until_s = calendar->periods[0].start_s;
    for (int i = 0; i < calendar->barred && i < REMEMBERED; i++) {
        const struct bar *bar = &calendar->bars[i];
        if (bar->request == job->request && bar->estimate_s <= job->estimate_s &&
            bar->until_s > until_s)
            until_s = bar->until_s;
    }
    return until_s;
}

static void add_bar(struct calendar *calendar, const struct podsim_job *job, double until_s)
{
    calendar->bars[calendar->barred++ % REMEMBERED] =
        (struct bar){job->request, job->estimate_s, until_s};
}

/* The first period that a job starting with period `first` does not reach. */
static int reach(const struct calendar *calendar, int first, const struct podsim_job *job)
{
    double end_s = calendar->periods[first].start_s + job->estimate_s;
    int end = first + 1;
    while (end < calendar->count && calendar->periods[end].start_s < end_s)
        end++;
    return end;
}

/* The first pod with enough chips throughout, or -1. */
static int pod_with_enough(const struct calendar *calendar, int first, int end,
                           const struct podsim_job *job)
{
    const struct podsim_fleet *fleet = calendar->window->ground->fleet;
    for (int pod = 0; pod < fleet->pod_count; pod++) {
        int wanted = podsim_chips_wanted(&fleet->pods[pod], job->request);
        int i = first;
        while (wanted > 0 && i < end && calendar->periods[i].space->free_in_pod[pod] >= wanted)
            i++;
        if (i == end)
            return pod;
    }
    return -1;
}

/* Sets the window to these periods. */
static bool may_fit_throughout(struct calendar *calendar, int first, int end,
                               const struct podsim_job *job)
{
    podsim_space_copy(calendar->window, calendar->periods[first].space);
    for (int i = first + 1; i < end; i++)
        podsim_space_intersect(calendar->window, calendar->periods[i].space);
    podsim_space_recount(calendar->window);
    return podsim_space_may_have_room(calendar->window, job->request);
}

/* Books an allocation or, if that is empty, a number of chips in `pod`. */
static bool book(struct calendar *calendar, int first, const struct podsim_job *job,
                 const struct podsim_allocation *allocation, int pod)
{
    int end = reach(calendar, first, job);
    double start_s = calendar->periods[first].start_s;
    double end_s = fmax(start_s + job->estimate_s, nextafter(start_s, INFINITY));
    if ((end == calendar->count || calendar->periods[end].start_s > end_s) &&
        !insert_period(calendar, end, end_s, calendar->periods[end - 1].space))
        return false;
    for (int i = first; i < end; i++) {
        struct podsim_space *space = calendar->periods[i].space;
        if (allocation->count > 0) {
            podsim_space_take(space, allocation);
        } else {
            int chips = podsim_chips_wanted(&space->ground->fleet->pods[pod], job->request);
            space->free_in_pod[pod] -= chips;
            space->free_chips -= chips;
        }
    }
    return true;
}

/* The last period from `first` up to `end` with too few chips, or -1. */
static int last_shortage(const struct calendar *calendar, int first, int end,
                         const struct podsim_job *job)
{
    for (int i = end - 1; i >= first; i--)
        if (podsim_is_too_large(calendar->periods[i].space, job))
            return i;
    return -1;
}

/* Whether the job books only a number of chips, unless it starts now. */
static bool takes_any(const struct calendar *calendar, const struct podsim_job *job)
{
    enum podsim_need need = job->request->need;
    return (need == PODSIM_NEED_CHIPS || need == PODSIM_NEED_MEMORY) &&
           !calendar->window->used_bytes;
}

/* The first period from `first` on in which the job might start, or the count of periods. */
static int next_opening(struct calendar *calendar, int first, const struct podsim_job *job)
{
    for (; first < calendar->count; first++) {
        if (podsim_is_too_large(calendar->periods[first].space, job))
            continue;
        int end = reach(calendar, first, job);
        int shortage = last_shortage(calendar, first, end, job);
        if (shortage >= 0)
            first = shortage;
        else if ((first > 0 && takes_any(calendar, job)) ||
                 may_fit_throughout(calendar, first, end, job))
            break;
    }
    return first;
}

/* Searches on from where like jobs left off. */
static int first_opening(struct calendar *calendar, const struct podsim_job *job)
{
    if (takes_any(calendar, job))
        return next_opening(calendar, 0, job);
    double until_s = barred_until(calendar, job);
    int first = 0;
    while (first < calendar->count && calendar->periods[first].start_s < until_s)
        first++;
    int opening = next_opening(calendar, first, job);
    if (opening > first)
        add_bar(calendar, job,
                opening < calendar->count ? calendar->periods[opening].start_s : INFINITY);
    return opening;
}

/* Leaves `allocation` filled only if the job is booked for now. */
static bool book_earliest(struct calendar *calendar, const struct podsim_job *job,
                          struct podsim_allocation *allocation)
{
    for (int first = first_opening(calendar, job); first < calendar->count;
         first = next_opening(calendar, first + 1, job)) {
        if (first > 0 && takes_any(calendar, job)) {
            int pod = pod_with_enough(calendar, first, reach(calendar, first, job), job);
            if (pod >= 0)
                return book(calendar, first, job, allocation, pod);
        } else if (!podsim_space_place(calendar->window, job->request, allocation, calendar->err)) {
            return false;
        } else if (allocation->count > 0) {
            bool booked = book(calendar, first, job, allocation, 0);
            if (first > 0)
                podsim_allocation_release(allocation);
            return booked;
        }
    }
    return true;
}

static void explain(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    if (job == podsim_queue_next(scheduler, NULL))
        return;
    const struct podsim_space *space = podsim_scheduler_space(scheduler);
    bool has_room = !podsim_is_too_large(space, job) && podsim_space_has_room(space, job->request);
    podsim_scheduler_explain(scheduler, job,
                             has_room ? PODSIM_WAIT_ON_RESERVATION : podsim_lack(space, job));
}

static bool consider(struct calendar *calendar, const struct podsim_job *job)
{
    struct podsim_allocation allocation = {0};
    bool sound = book_earliest(calendar, job, &allocation);
    if (sound && allocation.count > 0)
        sound = podsim_scheduler_start(calendar->scheduler, job, &allocation, calendar->err);
    else
        explain(calendar->scheduler, job);
    podsim_allocation_release(&allocation);
    return sound;
}

static bool may_start_now(struct calendar *calendar, const struct podsim_job *job)
{
    const struct period *now = calendar->periods;
    if (podsim_is_too_large(now->space, job) || barred_until(calendar, job) > now->start_s)
        return false;
    int end = reach(calendar, 0, job);
    if (last_shortage(calendar, 0, end, job) < 0 && may_fit_throughout(calendar, 0, end, job))
        return true;
    add_bar(calendar, job, nextafter(now->start_s, INFINITY));
    return false;
}

/* A job is booked only while it, or one behind it, may yet start now. */
static bool consider_first(struct calendar *calendar, int jobs)
{
    const struct podsim_job *job = podsim_queue_next(calendar->scheduler, NULL);
    const struct podsim_job *hopeful = job;
    for (int i = 0, hope = 0; i < jobs; i++) {
        for (; hope < jobs && !may_start_now(calendar, hopeful); hope++)
            hopeful = podsim_queue_next(calendar->scheduler, hopeful);
        const struct podsim_job *next = podsim_queue_next(calendar->scheduler, job);
        if (hope == jobs)
            explain(calendar->scheduler, job);
        else if (!consider(calendar, job))
            return false;
        if (hope == i) {
            hopeful = next;
            hope++;
        }
        job = next;
    }
    return true;
}

/* Bookings matter only up to the last job that is small enough to start now. */
static int jobs_that_matter(const struct podsim_scheduler *scheduler)
{
    const struct podsim_space *space = podsim_scheduler_space(scheduler);
    int depth = podsim_space_is_full(space) ? 0 : podsim_scheduler_rules(scheduler)->backfill_depth;
    int count = 0;
    const struct podsim_job *job = podsim_queue_next(scheduler, NULL);
    for (int i = 1; job && i <= depth && (job = podsim_queue_next(scheduler, job)); i++)
        if (!podsim_is_too_large(space, job))
            count = i + 1;
    return count;
}

bool podsim_schedule_conservative(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    if (!podsim_schedule_in_order(scheduler, err))
        return false;
    int jobs = jobs_that_matter(scheduler);
    if (jobs == 0)
        return true;
    int running;
    podsim_scheduler_running(scheduler, &running);
    struct calendar calendar = {
        .scheduler = scheduler,
        .periods = calloc((size_t)running + jobs + 1, sizeof *calendar.periods),
        .window = podsim_space_clone(podsim_scheduler_space(scheduler), err),
        .err = err,
    };
    bool sound = calendar.periods && calendar.window
                     ? enter_running(&calendar) && consider_first(&calendar, jobs)
                     : podsim_out_of_memory(err);
    for (int i = 0; i < calendar.count; i++)
        podsim_space_destroy(calendar.periods[i].space);
    podsim_space_destroy(calendar.window);
    free(calendar.periods);
    return sound;
}
