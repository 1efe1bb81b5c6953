/* A slice reserves the very chips of its box. A job that takes any chips reserves only their
 * number, so that it pins down no more than it needs. */
#include "queue/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Returns `items`, moved if need be, with room for `count`; or NULL, and leaves them. */
static void *grown(const struct podsim_profile *profile, void *items, int *capacity, int count,
                   size_t size)
{
    if (count <= *capacity)
        return items;
    items = realloc(items, 2 * size * count);
    if (items)
        *capacity = 2 * count;
    else
        podsim_out_of_memory(profile->err);
    return items;
}

static bool add_spare(struct podsim_profile *profile)
{
    struct podsim_period *periods =
        grown(profile, profile->periods, &profile->capacity, profile->count + 1, sizeof *periods);
    if (!periods)
        return false;
    profile->periods = periods;
    struct podsim_space *space = podsim_space_clone(profile->window, profile->err);
    profile->periods[profile->count].space = space;
    profile->spares = space ? 1 : 0;
    return space;
}

static bool insert_period(struct podsim_profile *profile, int index, double start_s,
                          const struct podsim_space *like, int free_chips)
{
    if (profile->spares == 0 && !add_spare(profile))
        return false;
    struct podsim_space *space = profile->periods[profile->count].space;
    profile->spares--;
    podsim_space_copy_room(space, like);
    struct podsim_period *at = profile->periods + index;
    memmove(at + 1, at, (profile->count++ - index) * sizeof *at);
    *at = (struct podsim_period){start_s, space, .free_chips = free_chips};
    return true;
}

/* Adds a period for what the window holds from `*since_s` on, if it changes only later, at
 * `time_s`. */
static bool move_on(struct podsim_profile *profile, double *since_s, double time_s)
{
    double start_s = *since_s;
    /* What is overdue is still missing in the first period. */
    if (profile->count == 0 && time_s <= start_s)
        time_s = nextafter(start_s, INFINITY);
    if (time_s <= start_s)
        return true;
    *since_s = time_s;
    return insert_period(profile, profile->count, start_s, profile->window,
                         profile->window->free_chips);
}

static bool add_repairs_before(struct podsim_profile *profile, double *since_s, double end_s)
{
    for (double time_s; (time_s = podsim_space_next_repair_s(profile->window)) < end_s;) {
        if (!move_on(profile, since_s, time_s))
            return false;
        podsim_space_repair(profile->window, time_s);
    }
    return true;
}

bool podsim_profile_begin(struct podsim_profile *profile, const struct podsim_scheduler *scheduler,
                          uint64_t pools, struct podsim_error *err)
{
    profile->scheduler = scheduler;
    profile->err = err;
    profile->found_for = NULL;
    profile->spares += profile->count;
    profile->count = profile->reservation_count = 0;
    profile->is_counted = podsim_scheduler_space(scheduler)->shared->has_power_caps;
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
    double since_s = podsim_scheduler_now(scheduler);
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(scheduler, &count);
    for (int i = 0; i < count; i++) {
        if (!(running[i]->pools & profile->window->pools))
            continue;
        double end_s = podsim_expected_end(scheduler, running[i]);
        if (!add_repairs_before(profile, &since_s, end_s) || !move_on(profile, &since_s, end_s))
            return false;
        podsim_space_give_back(profile->window, &running[i]->allocation);
    }
    return add_repairs_before(profile, &since_s, INFINITY) &&
           insert_period(profile, profile->count, since_s, profile->window,
                         profile->window->free_chips);
}

void podsim_profile_release(struct podsim_profile *profile)
{
    for (int i = 0; i < profile->count + profile->spares; i++)
        podsim_space_destroy(profile->periods[i].space);
    podsim_space_destroy(profile->window);
    free(profile->periods);
    free(profile->reservations);
    free(profile->words);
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
static int last_shortage(const struct podsim_profile *profile, int first, int end, int least_chips)
{
    for (int i = end - 1; i >= first; i--)
        if (profile->periods[i].free_chips < least_chips)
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

static void strike_reserved(const struct podsim_profile *profile, double first_s, double last_s)
{
    uint64_t *bits = profile->window->free;
    const struct podsim_reservation *end = profile->reservations + profile->reservation_count;
    for (const struct podsim_reservation *it = profile->reservations; it < end; it++)
        if (it->start_s <= last_s && it->end_s > first_s)
            for (int i = it->first_word; i < it->end_word; i++)
                bits[profile->words[i].word] &= profile->words[i].others;
}

/* Its counts may be too high, until a recount. */
static void set_window(struct podsim_profile *profile, int first, int end)
{
    profile->found_for = NULL;
    struct podsim_space *window = profile->window;
    const struct podsim_period *periods = profile->periods;
    podsim_space_copy_room(window, periods[first].space);
    strike_reserved(profile, periods[first].start_s, periods[end - 1].start_s);
    for (int i = first + 1; (window->used_bytes || profile->is_counted) && i < end; i++) {
        if (periods[i].has_reservation && window->used_bytes)
            podsim_space_intersect(window, periods[i].space);
        else if (periods[i].has_reservation)
            podsim_space_limit(window, periods[i].space);
    }
}

/* Sets the window to these periods. */
static bool may_fit_throughout(struct podsim_profile *profile, int first, int end,
                               const struct podsim_job *job)
{
    set_window(profile, first, end);
    if (job->request->need != PODSIM_NEED_SLICE) /* for which the chips themselves decide */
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

/* Every slot from `first` to a later one lasts through the periods from that one up to `end`, so
 * one search there can rule them all out. It tries up to `most`, and halves what lies before a slot
 * that is `doubtful`. Returns how many it has ruled out; if none, the window is that of the first.
 */
static int rule_out(struct podsim_profile *profile, const struct podsim_job *job, int first,
                    int end, int most, int *doubtful)
{
    if (*doubtful > first && (*doubtful - first + 1) / 2 < most)
        most = (*doubtful - first + 1) / 2;
    int count = most < end - first ? most : end - first;
    for (; count > 0 && may_fit_throughout(profile, first + count - 1, end, job); count /= 2)
        *doubtful = first + count - 1;
    return count;
}

int podsim_profile_find_slot(struct podsim_profile *profile, const struct podsim_job *job,
                             int first, double until_s)
{
    int least_chips = job->request->need == PODSIM_NEED_MEMORY ? 0 : job->least_chips;
    int counted = 0;  /* the periods from `first` up to this one have enough chips */
    int doubtful = 0; /* the last slot that a search has failed to rule out */
    for (int stride = 1; first < profile->count && profile->periods[first].start_s <= until_s;
         first++) {
        if (job == profile->found_for && first == profile->found_slot)
            return first;
        if (profile->periods[first].free_chips < least_chips)
            continue;
        int end = end_period(profile, first, job);
        int shortage = last_shortage(profile, first > counted ? first : counted, end, least_chips);
        counted = end;
        if (shortage >= 0) {
            first = shortage;
        } else if (!reserves_number(profile, first, job)) {
            int ruled_out = rule_out(profile, job, first, end, stride, &doubtful);
            if (ruled_out == 0) {
                profile->found_for = job;
                return profile->found_slot = first;
            }
            first += ruled_out - 1;
            stride = job->request->need == PODSIM_NEED_SLICE ? 2 * ruled_out : 1;
        } else if (pod_with_enough(profile, first, end, job) >= 0) {
            return first;
        }
    }
    return -1;
}

static bool list_reservation(struct podsim_profile *profile, double start_s, double end_s,
                             const struct podsim_footing *footing)
{
    int count = profile->reservation_count;
    int first = count > 0 ? profile->reservations[count - 1].end_word : 0;
    struct podsim_reservation *all = grown(profile, profile->reservations,
                                           &profile->reservation_capacity, count + 1, sizeof *all);
    if (!all)
        return false;
    profile->reservations = all;
    struct podsim_reserved_word *words = grown(profile, profile->words, &profile->word_capacity,
                                               first + footing->count, sizeof *words);
    if (!words)
        return false;
    profile->words = words;
    all[profile->reservation_count++] =
        (struct podsim_reservation){start_s, end_s, first, first + footing->count};
    for (int i = 0; i < footing->count; i++)
        words[first + i] =
            (struct podsim_reserved_word){footing->masks[i].word, ~footing->masks[i].bits};
    return true;
}

static void lower_counts(const struct podsim_profile *profile, int first, int end, int pod,
                         int chips)
{
    for (struct podsim_period *it = profile->periods + first; it < profile->periods + end; it++) {
        it->space->free_in_pod[pod] -= chips;
        it->space->held_in_pod[pod] += chips;
        it->free_chips -= chips;
    }
}

/* Takes an allocation or, if that is NULL, a number of chips. */
static bool take(struct podsim_profile *profile, int first, const struct podsim_job *job,
                 const struct podsim_allocation *allocation)
{
    int end = end_period(profile, first, job);
    double start_s = profile->periods[first].start_s;
    double end_s = podsim_reservation_end(start_s, job);
    const struct podsim_period last = profile->periods[end - 1];
    if ((end == profile->count || profile->periods[end].start_s > end_s) &&
        !insert_period(profile, end, end_s, last.space, last.free_chips))
        return false;
    profile->periods[first].has_reservation = true;
    profile->found_for = NULL;
    if (!allocation) {
        int pod = pod_with_enough(profile, first, end, job);
        lower_counts(profile, first, end, pod,
                     podsim_chips_wanted(podsim_space_pod(profile->window, pod), job->request));
        profile->is_counted = true;
        return true;
    }
    if (profile->window->used_bytes) {
        for (struct podsim_period *it = profile->periods + first; it < profile->periods + end;
             it++) {
            podsim_space_take(it->space, allocation);
            it->free_chips = it->space->free_chips;
        }
        return true;
    }
    const struct podsim_footing *footing = allocation->footing;
    for (int i = 0, chips = 0; i < footing->count; i++) {
        chips += footing->masks[i].chips;
        if (i + 1 == footing->count || footing->masks[i + 1].pod != footing->masks[i].pod) {
            lower_counts(profile, first, end, footing->masks[i].pod, chips);
            chips = 0;
        }
    }
    return list_reservation(profile, start_s, end_s, footing);
}

bool podsim_profile_reserve(struct podsim_profile *profile, const struct podsim_job *job, int slot,
                            struct podsim_allocation *now, bool *is_reserved)
{
    if (reserves_number(profile, slot, job)) {
        /* A count cannot tell whether failures keep the chips apart. */
        set_window(profile, slot, slot + 1);
        *is_reserved = podsim_space_fits(profile->window, job->request);
        return !*is_reserved || take(profile, slot, job, NULL);
    }
    podsim_space_recount(profile->window); /* a placement may prefer the fullest pod */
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
