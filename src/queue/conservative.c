/* Conservative backfill (Mu'alem and Feitelson, 2001), with shapes. Each queued job in turn gets a
 * reservation at the earliest time that disturbs no earlier one, and starts if that is now.
 * Reservations are made afresh in each pass, so a job's own may move later when one ahead of it
 * moves up. Pools that no queued job joins are planned apart.
 *
 * Most reservations of a long queue lie too far off to matter, so they are made on demand. A job's
 * place depends only on the jobs ahead of it that start before it would end. Of the others it is
 * enough to know that they start no sooner, and they can be given their places afterwards. */
#include "queue/backlog.h"
#include "queue/profile.h"
#include "queue/quota_wait.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FITS = 8, BATCH = 64 };

/* What is known in a pass of one of the backlog's asks. */
struct demand {
    /* It finds no room for this long, or longer, before `until_s`. Reservations only take room
     * away, so that stays true through a pass. Both members ascend. */
    struct no_fit {
        double estimate_s;
        double until_s;
    } no_fits[NO_FITS];
    int no_fit_count;
    enum podsim_wait wait; /* as of so many starts in this pass */
    int starts;
};

struct plan {
    struct podsim_scheduler *scheduler;
    uint64_t pools;
    struct podsim_profile *profile;
    struct podsim_backlog *backlog;
    struct demand *demands;
    struct podsim_booking
        *candidate; /* that the reservations so far would let start now, or NULL */
    double candidate_end_s;
    double settled_s;  /* before which no more reservations will start, */
    ptrdiff_t settled; /* of the first so many jobs */
    double next_s;     /* the first moment after now */
    int starts;
    uint64_t blocked_pools; /* of the jobs so far that wait */
    struct podsim_quota_waits quota_waits;
    /* By team, its earliest reservation for later. NULL without teams. */
    struct promise {
        const struct podsim_job *job;
        double start_s;
    } * promises;
};

static inline void skip_no_fits(const struct plan *plan, struct podsim_booking *booking)
{
    const struct demand *demand = &plan->demands[booking->ask];
    int i = demand->no_fit_count - 1;
    while (i >= 0 && demand->no_fits[i].estimate_s > booking->estimate_s)
        i--;
    if (i >= 0 && demand->no_fits[i].until_s > booking->earliest_s)
        booking->earliest_s = demand->no_fits[i].until_s;
}

/* Drops those that the new one covers or, if there are none and it is full, a neighbour. */
static void add_no_fit(struct demand *demand, struct no_fit no_fit)
{
    struct no_fit *all = demand->no_fits;
    int at = 0;
    while (at < demand->no_fit_count && all[at].estimate_s < no_fit.estimate_s)
        at++;
    int after = at;
    while (after < demand->no_fit_count && all[after].until_s <= no_fit.until_s)
        after++;
    if (after == at && demand->no_fit_count == NO_FITS) {
        if (at > 0)
            at--;
        else
            after++;
    }
    memmove(all + at + 1, all + after, (demand->no_fit_count - after) * sizeof *all);
    demand->no_fit_count += at + 1 - after;
    all[at] = no_fit;
}

/* Moves the booking on to its first slot by `until_s`, or else to just after that and returns -1.
 */
static int find_slot(struct plan *plan, struct podsim_booking *booking, double until_s)
{
    struct podsim_profile *profile = plan->profile;
    int first = podsim_profile_period_from(profile, booking->earliest_s);
    int slot = podsim_profile_find_slot(profile, booking->job, first, until_s);
    double start_s = slot < 0 ? nextafter(until_s, INFINITY) : profile->periods[slot].start_s;
    if (start_s > booking->earliest_s && !booking->was_refused)
        add_no_fit(&plan->demands[booking->ask], (struct no_fit){booking->estimate_s, start_s});
    booking->earliest_s = start_s;
    return slot;
}

static bool reserve(struct plan *plan, struct podsim_booking *booking, int slot,
                    struct podsim_allocation *now)
{
    bool is_reserved;
    if (!podsim_profile_reserve(plan->profile, booking->job, slot, now, &is_reserved))
        return false;
    struct promise *promise = plan->promises ? &plan->promises[booking->job->team] : NULL;
    if (promise && is_reserved && !now && (!promise->job || booking->earliest_s < promise->start_s))
        *promise = (struct promise){booking->job, booking->earliest_s};
    booking->was_refused = !is_reserved;
    booking->earliest_s = is_reserved ? INFINITY : nextafter(booking->earliest_s, INFINITY);
    return true;
}

static inline bool must_wait(const struct demand *demand, const struct podsim_booking *booking)
{
    return demand->no_fit_count > 0 && demand->no_fits->estimate_s <= booking->estimate_s;
}

static bool may_start_now(struct plan *plan, struct podsim_booking *booking)
{
    return !must_wait(&plan->demands[booking->ask], booking) &&
           booking->earliest_s < plan->next_s &&
           find_slot(plan, booking, plan->profile->periods->start_s) == 0;
}

static bool reserve_ahead_of(struct plan *plan, const struct podsim_booking *last, double until_s);

/* Gives the job its reservation if that starts before `until_s`. Those ahead of it that do have
 * theirs. */
static bool reserve_if_before(struct plan *plan, struct podsim_booking *booking, double until_s)
{
    for (double settled_s = until_s; plan->candidate && booking->earliest_s < until_s;) {
        int slot = find_slot(plan, booking, until_s);
        double start_s = booking->earliest_s;
        if (start_s >= until_s)
            break;
        double end_s = podsim_reservation_end(start_s, booking->job);
        if (end_s > settled_s) {
            settled_s = end_s;
            if (!reserve_ahead_of(plan, booking, end_s))
                return false;
            continue;
        }
        if (!reserve(plan, booking, slot, NULL))
            return false;
        if (start_s < plan->candidate_end_s && !may_start_now(plan, plan->candidate))
            plan->candidate = NULL;
    }
    return true;
}

/* Makes the reservations that start before `until_s`, unless the candidate is ruled out first. */
static bool reserve_ahead_of(struct plan *plan, const struct podsim_booking *last, double until_s)
{
    struct podsim_booking *booking =
        plan->backlog->bookings + (until_s <= plan->settled_s ? plan->settled : 0);
    for (; plan->candidate && booking < last; booking++) {
        if (booking->earliest_s >= until_s)
            continue;
        skip_no_fits(plan, booking);
        if (booking->earliest_s < until_s && !reserve_if_before(plan, booking, until_s))
            return false;
    }
    if (plan->candidate) {
        plan->settled = last - plan->backlog->bookings;
        plan->settled_s = until_s;
    }
    return true;
}

/* Reservations are of chips, and the team's next job needs its quota then too. */
static bool keeps_promise(const struct plan *plan, const struct podsim_job *job)
{
    const struct promise *promise = plan->promises ? &plan->promises[job->team] : NULL;
    return !promise || !promise->job || promise->start_s >= plan->candidate_end_s ||
           podsim_leaves_quota(plan->scheduler, job, promise->job);
}

/* Leaves `allocation` empty unless the job's reservation is for now. */
static bool reserve_now(struct plan *plan, struct podsim_booking *booking,
                        struct podsim_allocation *allocation)
{
    plan->candidate = booking;
    plan->candidate_end_s = podsim_reservation_end(booking->earliest_s, booking->job);
    if (!reserve_ahead_of(plan, booking, plan->candidate_end_s))
        return false;
    if (!may_start_now(plan, booking))
        return true;
    if (keeps_promise(plan, booking->job))
        return reserve(plan, booking, 0, allocation);
    booking->was_refused = true;
    booking->earliest_s = plan->next_s;
    return true;
}

/* The head of a pool has been given its reason already. */
static bool is_head(struct plan *plan, const struct podsim_job *job)
{
    if (plan->blocked_pools == plan->pools)
        return false;
    bool is_first = !(job->pools & plan->blocked_pools);
    plan->blocked_pools |= job->pools & plan->pools;
    return is_first && job == podsim_queue_next_in(plan->scheduler, NULL, job->pools);
}

static void set_wait(const struct plan *plan, struct podsim_booking *booking)
{
    enum podsim_wait wait = plan->demands[booking->ask].wait;
    booking->wait = (unsigned char)wait;
    podsim_scheduler_set_wait(plan->scheduler, booking->job, wait);
    if (booking->job->pools & ~plan->pools) /* so it may be in another backlog too */
        podsim_backlogs_note_wait(plan->scheduler, booking->job);
}

static void explain(struct plan *plan, struct podsim_booking *booking)
{
    const struct podsim_job *job = booking->job;
    struct demand *demand = &plan->demands[booking->ask];
    if (is_head(plan, job))
        return;
    if (demand->starts != plan->starts) {
        const struct podsim_space *space = podsim_scheduler_space(plan->scheduler);
        bool has_room = !podsim_is_too_large(space, job) && podsim_space_fits(space, job->request);
        demand->wait = has_room ? PODSIM_WAIT_ON_RESERVATION
                                : podsim_wait_reason(plan->scheduler, job, job->pools);
        /* Jobs that ask alike may be of teams with other quotas. */
        demand->starts = plan->scheduler->settings.team_count > 0 ? -1 : plan->starts;
    }
    if (booking->wait != demand->wait)
        set_wait(plan, booking);
}

/* Goes past the jobs for which like ones have shown that they must wait, and why. That is nearly
 * all of a long queue. Whose reason is new cannot be foreseen, so those are listed without a
 * branch. */
static struct podsim_booking *pass_known(const struct plan *plan, struct podsim_booking *booking,
                                         const struct podsim_booking *end)
{
    double now_s = plan->profile->periods->start_s;
    const struct demand *demands = plan->demands;
    int starts = plan->starts;
    for (int count = BATCH; count == BATCH;) {
        struct podsim_booking *changed[BATCH];
        for (count = 0; booking < end && count < BATCH; booking++) {
            const struct demand *demand = &demands[booking->ask];
            if (demand->starts != starts || !must_wait(demand, booking))
                break;
            booking->earliest_s = now_s;
            booking->was_refused = false;
            changed[count] = booking;
            count += booking->wait != demand->wait;
        }
        for (int i = 0; i < count; i++) { /* what the owner will look at */
            __builtin_prefetch(&changed[i]->job->pools);
            __builtin_prefetch(changed[i]->job->context);
        }
        for (int i = 0; i < count; i++)
            set_wait(plan, changed[i]);
    }
    return booking;
}

static bool consider(struct plan *plan, struct podsim_booking *booking)
{
    booking->earliest_s = booking->is_held_back ? INFINITY : plan->profile->periods->start_s;
    booking->was_refused = false;
    if (booking->is_held_back)
        return true;
    struct podsim_allocation allocation = {0};
    bool ok = !may_start_now(plan, booking) || reserve_now(plan, booking, &allocation);
    if (allocation.count == 0) {
        explain(plan, booking);
        return ok;
    }
    plan->starts++;
    ok = ok &&
         podsim_scheduler_start(plan->scheduler, booking->job, &allocation, plan->profile->err);
    podsim_allocation_release(&allocation);
    return ok;
}

static bool consider_all(struct plan *plan, const struct podsim_booking *end)
{
    for (struct podsim_booking *booking = plan->backlog->bookings; booking < end;) {
        if (!consider(plan, booking++))
            return false;
        if (plan->blocked_pools == plan->pools) /* no head is still to come */
            booking = pass_known(plan, booking, end);
    }
    return true;
}

/* A job that quotas hold back gets no reservation, and so blocks no other team. */
static bool is_held_back(struct plan *plan, const struct podsim_job *job)
{
    enum podsim_wait objection = podsim_quota_objection(&plan->quota_waits, job, plan->pools);
    if (objection != PODSIM_WAIT_ITS_TURN)
        podsim_scheduler_explain(plan->scheduler, job, objection);
    return objection != PODSIM_WAIT_ITS_TURN;
}

/* The jobs to consider are those up to the last that is small enough to start now. */
static int count_to_consider(struct plan *plan)
{
    const struct podsim_backlog *backlog = plan->backlog;
    bool has_teams = plan->scheduler->settings.team_count > 0;
    for (int i = 0; has_teams && i < backlog->count; i++)
        backlog->bookings[i].is_held_back = is_held_back(plan, backlog->bookings[i].job);
    /* Without teams, the first is the head, which has just failed to start. */
    for (int i = backlog->count - 1; i >= (has_teams ? 0 : 1); i--) {
        const struct podsim_ask *ask = &backlog->asks[backlog->bookings[i].ask];
        if (!backlog->bookings[i].is_held_back &&
            !podsim_is_too_much(plan->profile->window, ask->request, ask->least_chips))
            return i + 1;
    }
    return 0;
}

static bool make_plan(struct plan *plan)
{
    struct podsim_scheduler *scheduler = plan->scheduler;
    plan->backlog = podsim_backlog_of(scheduler, plan->pools);
    if (!plan->backlog)
        return podsim_out_of_memory(plan->profile->err);
    int count = count_to_consider(plan);
    if (count == 0)
        return true;
    bool has_teams = scheduler->settings.team_count > 0;
    plan->promises = has_teams ? calloc(scheduler->team_count, sizeof *plan->promises) : NULL;
    plan->demands = calloc(plan->backlog->ask_count, sizeof *plan->demands);
    if (!plan->demands || (has_teams && !plan->promises))
        return podsim_out_of_memory(plan->profile->err);
    for (int i = 0; i < plan->backlog->ask_count; i++)
        plan->demands[i].starts = -1;
    return podsim_profile_fill(plan->profile) &&
           consider_all(plan, plan->backlog->bookings + count);
}

static bool backfill(struct podsim_scheduler *scheduler, uint64_t pools, struct podsim_error *err)
{
    struct plan plan = {scheduler, pools, &scheduler->profile,
                        .next_s = nextafter(podsim_scheduler_now(scheduler), INFINITY),
                        .quota_waits.scheduler = scheduler};
    bool ok = podsim_profile_begin(plan.profile, scheduler, pools, err) &&
              (podsim_space_is_full(plan.profile->window) || make_plan(&plan));
    free(plan.demands);
    free(plan.promises);
    free(plan.quota_waits.known);
    return ok;
}

/* Adds to `pools` those of `open` that the jobs within the backfill depth join to them. */
static uint64_t joined_pools(const struct podsim_scheduler *scheduler, uint64_t pools,
                             uint64_t open)
{
    if (scheduler->waiting.in_several_pools == 0)
        return pools;
    const struct podsim_job *job = NULL;
    for (int left = podsim_scheduler_rules(scheduler)->backfill_depth;
         pools != open && left >= 0 && (job = podsim_queue_next_in(scheduler, job, pools)); left--)
        if (job->pools & open & ~pools)
            return joined_pools(scheduler, pools | (job->pools & open), open);
    return pools;
}

bool podsim_schedule_conservative(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    if (!podsim_start_in_order(scheduler, (struct podsim_order){0}, err))
        return false;
    uint64_t open = podsim_scheduler_space(scheduler)->pools;
    for (const struct podsim_job *head; (head = podsim_queue_next_in(scheduler, NULL, open));) {
        uint64_t pools = joined_pools(scheduler, head->pools & open, open);
        if (!backfill(scheduler, pools, err))
            return false;
        open &= ~pools;
    }
    return true;
}
