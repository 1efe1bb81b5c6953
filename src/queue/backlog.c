#include "queue/backlog.h"

#include <stdlib.h>
#include <string.h>

/* Where the job stands, or would. */
static int place_of(const struct podsim_backlog *backlog, const struct podsim_job *job)
{
    const struct podsim_entry *entry = podsim_entry_of(job);
    int low = 0;
    for (int high = backlog->count; low < high;) {
        int middle = (low + high) / 2;
        if (podsim_entry_is_before(podsim_entry_of(backlog->bookings[middle].job), entry))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL if the job is not there. */
static struct podsim_booking *booking_of(const struct podsim_backlog *backlog,
                                         const struct podsim_job *job)
{
    int place = job->pools & backlog->pools ? place_of(backlog, job) : backlog->count;
    return place < backlog->count ? &backlog->bookings[place] : NULL;
}

/* Makes room for one more booking, and for its ask. */
static bool make_room(struct podsim_backlog *backlog)
{
    if (backlog->room && backlog->bookings + backlog->count < backlog->room + backlog->capacity)
        return true;
    int capacity = 2 * backlog->count + 16;
    capacity = capacity > backlog->capacity ? capacity : backlog->capacity;
    struct podsim_ask *asks = realloc(backlog->asks, capacity * sizeof *asks);
    backlog->asks = asks ? asks : backlog->asks;
    struct podsim_booking *room = asks ? malloc(capacity * sizeof *room) : NULL;
    if (!room)
        return false;
    if (backlog->room)
        memcpy(room, backlog->bookings, backlog->count * sizeof *room);
    free(backlog->room);
    backlog->bookings = backlog->room = room;
    backlog->capacity = capacity;
    return true;
}

static int join_ask(struct podsim_backlog *backlog, const struct podsim_job *job)
{
    int vacant = backlog->ask_count;
    for (int i = 0; i < backlog->ask_count; i++) {
        if (backlog->asks[i].jobs == 0) {
            vacant = i < vacant ? i : vacant;
        } else if (backlog->asks[i].request == job->request) {
            backlog->asks[i].jobs++;
            return i;
        }
    }
    backlog->ask_count += vacant == backlog->ask_count;
    backlog->asks[vacant] = (struct podsim_ask){job->request, job->least_chips, 1};
    return vacant;
}

static void leave_ask(struct podsim_backlog *backlog, const struct podsim_booking *booking)
{
    backlog->asks[booking->ask].jobs--;
    while (backlog->ask_count > 0 && backlog->asks[backlog->ask_count - 1].jobs == 0)
        backlog->ask_count--;
}

/* There must be room. */
static void insert(struct podsim_backlog *backlog, int place, const struct podsim_job *job)
{
    struct podsim_booking *at = backlog->bookings + place;
    memmove(at + 1, at, (backlog->count++ - place) * sizeof *at);
    *at = (struct podsim_booking){job, job->estimate_s, join_ask(backlog, job),
                                  .wait = (unsigned char)job->wait};
}

/* The last job makes way, and comes back in the next pass if it is still within the depth. */
void podsim_backlogs_add(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    for (struct podsim_backlog *it = scheduler->backlogs; it; it = it->next) {
        const struct podsim_booking *behind = booking_of(it, job);
        if (!behind)
            continue;
        leave_ask(it, &it->bookings[--it->count]);
        insert(it, (int)(behind - it->bookings), job);
    }
}

/* Most jobs leave from near the head, so it is those ahead that move. */
void podsim_backlogs_remove(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    for (struct podsim_backlog *it = scheduler->backlogs; it; it = it->next) {
        const struct podsim_booking *booking = booking_of(it, job);
        if (!booking)
            continue;
        leave_ask(it, booking);
        memmove(it->bookings + 1, it->bookings, (booking - it->bookings) * sizeof *booking);
        it->bookings++;
        it->count--;
    }
}

void podsim_backlogs_note_wait(const struct podsim_scheduler *scheduler,
                               const struct podsim_job *job)
{
    for (const struct podsim_backlog *it = scheduler->backlogs; it; it = it->next) {
        struct podsim_booking *booking = booking_of(it, job);
        if (booking)
            booking->wait = (unsigned char)job->wait;
    }
}

static bool top_up(const struct podsim_scheduler *scheduler, struct podsim_backlog *backlog)
{
    const struct podsim_job *job =
        backlog->count > 0 ? backlog->bookings[backlog->count - 1].job : NULL;
    while (backlog->count <= scheduler->rules.backfill_depth &&
           (job = podsim_queue_next_in(scheduler, job, backlog->pools))) {
        if (!make_room(backlog))
            return false;
        insert(backlog, backlog->count, job);
    }
    return true;
}

static void drop(struct podsim_backlog **link)
{
    struct podsim_backlog *backlog = *link;
    *link = backlog->next;
    free(backlog->room);
    free(backlog->asks);
    free(backlog);
}

struct podsim_backlog *podsim_backlog_of(struct podsim_scheduler *scheduler, uint64_t pools)
{
    struct podsim_backlog **link = &scheduler->backlogs;
    while (*link && (*link)->pools != pools) {
        if ((*link)->pools & pools)
            drop(link);
        else
            link = &(*link)->next;
    }
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (struct podsim_backlog){.pools = pools};
    return *link && top_up(scheduler, *link) ? *link : NULL;
}

void podsim_backlogs_close(struct podsim_scheduler *scheduler)
{
    while (scheduler->backlogs)
        drop(&scheduler->backlogs);
}
