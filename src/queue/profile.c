/* A slice reserves the very chips of its box. A job that takes any chips reserves only their
 * number, so that it pins down no more than it needs. */
#include "queue/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool add_spare(struct podsim_profile *profile)
{
    if (profile->count == profile->capacity) {
        int capacity = 2 * profile->capacity + 16;
        struct podsim_period *grown = realloc(profile->periods, capacity * sizeof *grown);
        if (!grown) {
            podsim_out_of_memory(profile->err);
            return false;
        }
        profile->periods = grown;
        profile->capacity = capacity;
    }
    struct podsim_space *space = podsim_space_clone(profile->window, profile->err);
    profile->periods[profile->count].space = space;
    profile->spares = space ? 1 : 0;
    return space;
}

static bool insert_period(struct podsim_profile *profile, int index, double start_s,
                          const struct podsim_space *like)
{
    if (profile->spares == 0 && !add_spare(profile))
        return false;
    struct podsim_space *space = profile->periods[profile->count].space;
    profile->spares--;
    podsim_space_copy(space, like);
    struct podsim_period *at = profile->periods + index;
    memmove(at + 1, at, (profile->count++ - index) * sizeof *at);
    *at = (struct podsim_period){start_s, .space = space};
    return true;
}

/* The space from this time on, which is no earlier than the last period. NULL without memory. */
static struct podsim_space *space_from(struct podsim_profile *profile, double time_s)
{
    /* What is overdue is still missing in the first period. */
    if (time_s <= profile->periods[0].start_s)
        time_s = nextafter(profile->periods[0].start_s, INFINITY);
    const struct podsim_period *last = &profile->periods[profile->count - 1];
    if (time_s > last->start_s && !insert_period(profile, profile->count, time_s, last->space))
        return NULL;
    return profile->periods[profile->count - 1].space;
}

static bool add_repairs_before(struct podsim_profile *profile, double end_s)
{
    for (double time_s; (time_s = podsim_space_next_repair_s(
                             profile->periods[profile->count - 1].space)) < end_s;) {
        struct podsim_space *space = space_from(profile, time_s);
        if (!space)
            return false;
        podsim_space_repair(space, time_s);
    }
    return true;
}

bool podsim_profile_begin(struct podsim_profile *profile, const struct podsim_scheduler *scheduler,
                          uint64_t pools, struct podsim_error *err)
{
    profile->scheduler = scheduler;
    profile->err = err;
    profile->spares += profile->count;
    profile->count = 0;
    if (!profile->window)
        profile->window = podsim_space_clone(podsim_scheduler_space(scheduler), err);
    if (!profile->window)
        return false;
    podsim_space_copy(profile->window, podsim_scheduler_space(scheduler));
    podsim_space_keep_pools(profile->window, pools);
    return true;
}

bool podsim_profile_fill(struct podsim_profile *profile)
{
    const struct podsim_scheduler *scheduler = profile->scheduler;
    if (!insert_period(profile, 0, podsim_scheduler_now(scheduler), profile->window))
        return false;
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(scheduler, &count);
    for (int i = 0; i < count; i++) {
        if (!(running[i]->pools & profile->window->pools))
            continue;
        double end_s = podsim_expected_end(scheduler, running[i]);
        struct podsim_space *space =
            add_repairs_before(profile, end_s) ? space_from(profile, end_s) : NULL;
        if (!space)
            return false;
        podsim_space_give_back(space, &running[i]->allocation);
    }
    return add_repairs_before(profile, INFINITY);
}

void podsim_profile_release(struct podsim_profile *profile)
{
    for (int i = 0; i < profile->count + profile->spares; i++)
        podsim_space_destroy(profile->periods[i].space);
    podsim_space_destroy(profile->window);
    free(profile->periods);
}

int podsim_profile_period_from(const struct podsim_profile *profile, double time_s)
{
    int low = 0;
    for (int high = profile->count; low < high;) {
        int middle = (low + high) / 2;
        if (profile->periods[middle].start_s < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double podsim_reservation_end(double start_s, const struct podsim_job *job)
{
    double end_s = start_s + job->estimate_s;
    return end_s > start_s ? end_s : nextafter(start_s, INFINITY);
}

/* The first period that a job starting with period `first` does not reach. */
static int end_period(const struct podsim_profile *profile, int first, const struct podsim_job *job)
{
    int end =
        podsim_profile_period_from(profile, profile->periods[first].start_s + job->estimate_s);
    return end > first ? end : first + 1;
}

/* The last period from `first` up to `end` with too few chips, or -1. */
static int last_shortage(const struct podsim_profile *profile, int first, int end,
                         const struct podsim_job *job)
{
    for (int i = end - 1; i >= first; i--)
        if (podsim_is_too_large(profile->periods[i].space, job))
            return i;
    return -1;
}

/* The first pod with enough chips throughout, or -1. */
static int pod_with_enough(const struct podsim_profile *profile, int first, int end,
                           const struct podsim_job *job)
{
    const struct podsim_fleet *fleet = profile->window->shared->fleet;
    for (int pod = 0; pod < fleet->pod_count; pod++) {
        int wanted = podsim_chips_wanted(&fleet->pods[pod], job->request);
        int i = first;
        while (wanted > 0 && i < end &&
               podsim_space_room_in(profile->periods[i].space, pod) >= wanted)
            i++;
        if (i == end)
            return pod;
    }
    return -1;
}

/* Sets the window to these periods. */
static bool may_fit_throughout(struct podsim_profile *profile, int first, int end,
                               const struct podsim_job *job)
{
    podsim_space_copy(profile->window, profile->periods[first].space);
    for (const struct podsim_period *it = profile->periods + first + 1; it < profile->periods + end;
         it++)
        if (it->has_reservation)
            podsim_space_intersect(profile->window, it->space, it->reserved);
    podsim_space_recount(profile->window);
    return podsim_space_may_fit(profile->window, job->request);
}

static bool reserves_number(const struct podsim_profile *profile, int first,
                            const struct podsim_job *job)
{
    enum podsim_need need = job->request->need;
    return first > 0 && (need == PODSIM_NEED_CHIPS || need == PODSIM_NEED_MEMORY) &&
           !profile->window->used_bytes;
}

int podsim_profile_find_slot(struct podsim_profile *profile, const struct podsim_job *job,
                             int first, double until_s)
{
    for (; first < profile->count && profile->periods[first].start_s <= until_s; first++) {
        if (podsim_is_too_large(profile->periods[first].space, job))
            continue;
        int end = end_period(profile, first, job);
        int shortage = last_shortage(profile, first, end, job);
        if (shortage >= 0)
            first = shortage;
        else if (reserves_number(profile, first, job)
                     ? pod_with_enough(profile, first, end, job) >= 0
                     : may_fit_throughout(profile, first, end, job))
            return first;
    }
    return -1;
}

static void note_reservation(struct podsim_period *period,
                             const struct podsim_allocation *allocation)
{
    struct podsim_word_range *range = &period->reserved;
    period->has_reservation = true;
    for (int i = 0; allocation && i < allocation->footing->count; i++) {
        int word = allocation->footing->masks[i].word;
        range->first = range->end == 0 || word < range->first ? word : range->first;
        range->end = word < range->end ? range->end : word + 1;
    }
}

/* Takes an allocation or, if that is NULL, a number of chips. */
static bool take(struct podsim_profile *profile, int first, const struct podsim_job *job,
                 const struct podsim_allocation *allocation)
{
    int end = end_period(profile, first, job);
    int pod = allocation ? 0 : pod_with_enough(profile, first, end, job);
    int chips = podsim_chips_wanted(podsim_space_pod(profile->window, pod), job->request);
    double end_s = podsim_reservation_end(profile->periods[first].start_s, job);
    if ((end == profile->count || profile->periods[end].start_s > end_s) &&
        !insert_period(profile, end, end_s, profile->periods[end - 1].space))
        return false;
    note_reservation(&profile->periods[first], allocation);
    for (int i = first; i < end; i++) {
        struct podsim_space *space = profile->periods[i].space;
        if (allocation) {
            podsim_space_take(space, allocation);
        } else {
            space->free_in_pod[pod] -= chips;
            space->held_in_pod[pod] += chips;
            space->free_chips -= chips;
        }
    }
    return true;
}

bool podsim_profile_reserve(struct podsim_profile *profile, const struct podsim_job *job, int slot,
                            struct podsim_allocation *now, bool *is_reserved)
{
    if (reserves_number(profile, slot, job)) {
        /* A count cannot tell whether failures keep the chips apart. */
        *is_reserved = podsim_space_fits(profile->periods[slot].space, job->request);
        return !*is_reserved || take(profile, slot, job, NULL);
    }
    struct podsim_allocation later = {0};
    struct podsim_allocation *allocation = slot == 0 ? now : &later;
    bool ok = slot == 0 ? podsim_scheduler_place(profile->scheduler, profile->window, job, now,
                                                 profile->err)
                        : podsim_space_place(profile->window, job->request, &later, profile->err);
    *is_reserved = allocation->count > 0;
    ok = ok && (!*is_reserved || take(profile, slot, job, allocation));
    podsim_allocation_release(&later);
    return ok;
}
