#include "queue/waiting.h"

#include <stdlib.h>

/* A segment reaches from one entry of this level to the next. */
enum { SEGMENT_LEVEL = 3 };

struct podsim_entry *podsim_entry_create(const struct podsim_job *job)
{
    /* A quarter of the entries at each level reach the next, by a hash rather than by chance. */
    uint64_t hash = (job->arrival + 1) * 0x9e3779b97f4a7c15U;
    int levels = 1;
    for (; levels < PODSIM_SKIP_LEVELS && hash >> 62 == 0; hash <<= 2)
        levels++;
    size_t size = sizeof(struct podsim_entry) + levels * sizeof(struct podsim_entry *);
    bool begins_segment = levels > SEGMENT_LEVEL;
    struct podsim_entry *entry = calloc(1, size + (begins_segment ? sizeof *entry->segment : 0));
    if (entry) {
        entry->segment = begins_segment ? (void *)((char *)entry + size) : NULL;
        entry->job = *job;
        entry->self = entry;
        entry->levels = levels;
    }
    return entry;
}

static bool is_before(const struct podsim_entry *a, const struct podsim_entry *b, uint64_t arrival)
{
    if (a->job.priority != b->job.priority)
        return a->job.priority > b->job.priority;
    return a->key != b->key ? a->key < b->key : a->job.arrival < arrival;
}

/* Finds, at each level, the link that leads to where the entry belongs. The segment there is about
 * to change, so its summary is invalidated. */
static void find_links(struct podsim_waiting *waiting, const struct podsim_entry *entry,
                       struct podsim_entry **links[PODSIM_SKIP_LEVELS])
{
    struct podsim_entry **next = waiting->first;
    struct podsim_segment *segment = NULL;
    for (int level = PODSIM_SKIP_LEVELS - 1; level >= 0; level--) {
        while (next[level] && is_before(next[level], entry, entry->job.arrival)) {
            segment = level >= SEGMENT_LEVEL ? next[level]->segment : segment;
            next = next[level]->next;
        }
        links[level] = &next[level];
    }
    if (segment)
        segment->jobs = 0;
    if (entry->segment)
        entry->segment->jobs = 0;
}

void podsim_waiting_insert(struct podsim_waiting *waiting, struct podsim_entry *entry)
{
    struct podsim_entry **links[PODSIM_SKIP_LEVELS];
    find_links(waiting, entry, links);
    for (int level = 0; level < entry->levels; level++) {
        entry->next[level] = *links[level];
        *links[level] = entry;
    }
}

void podsim_waiting_remove(struct podsim_waiting *waiting, struct podsim_entry *entry)
{
    struct podsim_entry **links[PODSIM_SKIP_LEVELS];
    find_links(waiting, entry, links);
    for (int level = 0; level < entry->levels; level++)
        *links[level] = entry->next[level];
}

struct podsim_entry *podsim_waiting_next_key(const struct podsim_waiting *waiting,
                                             const struct podsim_entry *entry)
{
    struct podsim_entry *const *next = waiting->first;
    for (int level = PODSIM_SKIP_LEVELS - 1; level >= 0; level--)
        while (next[level] && is_before(next[level], entry, UINT64_MAX))
            next = next[level]->next;
    return next[0];
}

static void add_to_segment(struct podsim_segment *segment, const struct podsim_job *job)
{
    const struct podsim_job **shortest = segment->shortest;
    for (int i = 0; i < segment->count; i++) {
        if (shortest[i]->request == job->request) {
            shortest[i] = job->estimate_s < shortest[i]->estimate_s ? job : shortest[i];
            return;
        }
    }
    if (segment->count < PODSIM_SEGMENT_REQUESTS)
        shortest[segment->count] = job;
    segment->count++;
}

const struct podsim_segment *podsim_waiting_segment(const struct podsim_job *job)
{
    const struct podsim_entry *first = podsim_entry_of(job);
    struct podsim_segment *segment = first->segment;
    if (segment && segment->jobs == 0) {
        struct podsim_entry *end = first->next[SEGMENT_LEVEL];
        *segment = (struct podsim_segment){.next = end ? &end->job : NULL};
        for (const struct podsim_entry *entry = first;
             entry != end && segment->count <= PODSIM_SEGMENT_REQUESTS; entry = entry->next[0]) {
            add_to_segment(segment, &entry->job);
            segment->jobs++;
        }
    }
    return segment && segment->count <= PODSIM_SEGMENT_REQUESTS ? segment : NULL;
}
