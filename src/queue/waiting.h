/* The queued jobs in order: a skip list, so that a long queue costs no more than a short one. */
#ifndef PODSIM_QUEUE_WAITING_H
#define PODSIM_QUEUE_WAITING_H

#include "queue/scheduler.h"

enum { PODSIM_SKIP_LEVELS = 12, PODSIM_DIGEST_SIZE = 24 };

/* Of a run of about 64 jobs in the queue. If none of these few can be backfilled, none of the run
 * can, and a pass need not look at it. */
struct podsim_digest {
    int jobs;                      /* 0 once the run has changed */
    const struct podsim_job *next; /* the first after the run, or NULL */
    int count;                     /* past the size if the run is too varied to digest */
    const struct podsim_job *shortest[PODSIM_DIGEST_SIZE]; /* of each request */
};

/* A job, and the scheduler's own notes on it. */
struct podsim_entry {
    struct podsim_job job;
    const struct podsim_entry *volatile self; /* tells a job from a copy, or one that is gone */
    double key;
    double expected_end_s;        /* while it runs */
    struct podsim_digest *digest; /* only if it is tall enough to begin a run; freed with it */
    int levels;
    struct podsim_entry *next[];
};

/* Start from all zeroes. */
struct podsim_waiting {
    struct podsim_entry *first[PODSIM_SKIP_LEVELS];
};

static inline struct podsim_entry *podsim_entry_of(const struct podsim_job *job)
{
    return (struct podsim_entry *)job;
}

/* NULL when memory runs out. */
struct podsim_entry *podsim_entry_create(const struct podsim_job *job);

void podsim_waiting_insert(struct podsim_waiting *waiting, struct podsim_entry *entry);
void podsim_waiting_remove(struct podsim_waiting *waiting, struct podsim_entry *entry);

/* The first entry after all those with this one's priority and key. */
struct podsim_entry *podsim_waiting_next_key(const struct podsim_waiting *waiting,
                                             const struct podsim_entry *entry);

/* The digest of the run that a queued job begins, or NULL. */
const struct podsim_digest *podsim_waiting_digest(const struct podsim_job *job);

#endif
