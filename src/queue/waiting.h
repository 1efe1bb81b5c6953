/* The queued jobs in order: a skip list, so that a long queue costs no more than a short one. */
#ifndef PODSIM_QUEUE_WAITING_H
#define PODSIM_QUEUE_WAITING_H

#include "queue/scheduler.h"

enum { PODSIM_SKIP_LEVELS = 12, PODSIM_SEGMENT_REQUESTS = 24 };

/* A summary of about 64 consecutive jobs in the queue. If none of `shortest` can be backfilled,
 * none of the segment can, and a pass can skip it. */
struct podsim_segment {
    bool is_current;
    const struct podsim_job *next; /* the first after the segment, or NULL */
    int count;                     /* over the limit if it has too many requests */
    const struct podsim_job *shortest[PODSIM_SEGMENT_REQUESTS]; /* of each request */
    int jobs_like[PODSIM_SEGMENT_REQUESTS];
};

struct podsim_skip {
    struct podsim_entry *to;
    uint64_t pools; /* that the jobs from here until there could use; 0 until it is asked for */
};

/* A job, and the scheduler's private state for it. */
struct podsim_entry {
    struct podsim_job job;
    const struct podsim_entry *volatile self; /* tells a job from a copy, or one that is gone */
    double key;
    double expected_end_s; /* while it runs */
    struct podsim_segment
        *segment; /* only if it is tall enough to begin a segment; freed with it */
    int levels;
    int rank; /* its place in the ranking */
    int place_in_lane;
    bool is_suspended;
    bool was_reclaimed;                /* ever: another team has evicted it */
    bool has_evicted_to_borrow;        /* from another team, since it was first reclaimed */
    bool has_reclaimed;                /* since it joined the queue */
    double reclaimed_start_s;          /* when it last started by evicting another team's job */
    struct podsim_entry *next_of_team; /* among the running */
    struct podsim_entry **link_in_team;
    struct podsim_skip next[];
};

/* Start from all zeroes. */
struct podsim_waiting {
    struct podsim_skip first[PODSIM_SKIP_LEVELS];
    int count;
    int in_several_pools; /* the jobs that could use more than one */
};

static inline struct podsim_entry *podsim_entry_of(const struct podsim_job *job)
{
    return (struct podsim_entry *)job;
}

/* NULL when memory runs out. */
struct podsim_entry *podsim_entry_create(const struct podsim_job *job);

/* In the order of the queue. */
bool podsim_entry_is_before(const struct podsim_entry *a, const struct podsim_entry *b);

void podsim_waiting_insert(struct podsim_waiting *waiting, struct podsim_entry *entry);
void podsim_waiting_remove(struct podsim_waiting *waiting, struct podsim_entry *entry);

struct podsim_entry *podsim_waiting_skip(struct podsim_entry *entry, uint64_t pools);

/* The first entry from this one on, which may be NULL, that could use one of these pools. */
static inline struct podsim_entry *podsim_waiting_find(struct podsim_entry *entry, uint64_t pools)
{
    return !entry || entry->job.pools & pools ? entry : podsim_waiting_skip(entry, pools);
}

/* The segment that a queued job begins, or NULL. */
const struct podsim_segment *podsim_waiting_segment(const struct podsim_job *job);

#endif
