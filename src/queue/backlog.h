/* The front of the queue as an array, for conservative backfill, which goes through it in every
 * pass. The entries of a long queue lie all over memory, so it has copies of what a pass needs of
 * them. The scheduler keeps it up to date from when it is first asked for. */
#ifndef PODSIM_QUEUE_BACKLOG_H
#define PODSIM_QUEUE_BACKLOG_H

#include "queue/scheduler_internal.h"

struct podsim_booking {
    const struct podsim_job *job;
    double estimate_s;
    int ask; /* among the backlog's */
    unsigned char wait;

    /* The rest is for a pass to use. */
    bool is_held_back; /* by quotas */
    bool was_refused;  /* by placement or quota, in a slot that like jobs might yet get */
    double earliest_s; /* at which it could start; infinite once it has a reservation */
};

/* What some of the jobs ask for. */
struct podsim_ask {
    const struct podsim_request *request;
    int least_chips;
    int jobs; /* none if its place is vacant */
};

/* The first jobs that could use some pools, up to the backfill depth, and the head. */
struct podsim_backlog {
    uint64_t pools;
    struct podsim_booking *bookings; /* in the order of the queue, somewhere within `room` */
    int count;
    struct podsim_booking *room;
    int capacity;
    struct podsim_ask *asks;
    int ask_count;
    struct podsim_backlog *next;
};

/* NULL without memory. It replaces any that has some of these pools and is not for just these. */
struct podsim_backlog *podsim_backlog_of(struct podsim_scheduler *scheduler, uint64_t pools);
void podsim_backlogs_close(struct podsim_scheduler *scheduler);

/* Removing a job leaves those behind it where they are in memory. */
void podsim_backlogs_add(const struct podsim_scheduler *scheduler, const struct podsim_job *job);
void podsim_backlogs_remove(const struct podsim_scheduler *scheduler, const struct podsim_job *job);
void podsim_backlogs_note_wait(const struct podsim_scheduler *scheduler,
                               const struct podsim_job *job);

#endif
