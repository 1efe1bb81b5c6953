#include "queue/waiting.h"

#include <stdlib.h>

/* A run reaches from one entry of this level to the next. */
enum { RUN_LEVEL = 3 };

struct podsim_entry *podsim_entry_create(const struct podsim_job *job)
{
    /* A quarter of the entries at each level reach the next, by a hash rather than by chance. */
    uint64_t hash = (job->arrival + 1) * 0x9e3779b97f4a7c15U;
    int levels = 1;
    for (; levels < PODSIM_SKIP_LEVELS && hash >> 62 == 0; hash <<= 2)
        levels++;
    size_t size = sizeof(struct podsim_entry) + levels * sizeof(struct podsim_entry *);
    bool begins_run = levels > RUN_LEVEL;
    struct podsim_entry *entry = calloc(1, size + (begins_run ? sizeof *entry->digest : 0));
    if (entry) {
        entry->digest = begins_run ? (void *)((char *)entry + size) : NULL;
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

/* Finds, at each level, the link that leads to where the entry belongs. The run there is about to
 * change, so its digest is forgotten. */
static void find_links(struct podsim_waiting *waiting, const struct podsim_entry *entry,
                       struct podsim_entry **links[PODSIM_SKIP_LEVELS])
{
    struct podsim_entry **next = waiting->first;
    struct podsim_digest *run = NULL;
    for (int level = PODSIM_SKIP_LEVELS - 1; level >= 0; level--) {
        while (next[level] && is_before(next[level], entry, entry->job.arrival)) {
            run = level >= RUN_LEVEL ? next[level]->digest : run;
            next = next[level]->next;
        }
        links[level] = &next[level];
    }
    if (run)
        run->jobs = 0;
    if (entry->digest)
        entry->digest->jobs = 0;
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

static void add_to_digest(struct podsim_digest *digest, const struct podsim_job *job)
{
    const struct podsim_job **shortest = digest->shortest;
    for (int i = 0; i < digest->count; i++) {
        if (shortest[i]->request == job->request) {
            shortest[i] = job->estimate_s < shortest[i]->estimate_s ? job : shortest[i];
            return;
        }
    }
    if (digest->count < PODSIM_DIGEST_SIZE)
        shortest[digest->count] = job;
    digest->count++;
}

const struct podsim_digest *podsim_waiting_digest(const struct podsim_job *job)
{
    const struct podsim_entry *first = podsim_entry_of(job);
    struct podsim_digest *digest = first->digest;
    if (digest && digest->jobs == 0) {
        struct podsim_entry *end = first->next[RUN_LEVEL];
        *digest = (struct podsim_digest){.next = end ? &end->job : NULL};
        for (const struct podsim_entry *entry = first;
             entry != end && digest->count <= PODSIM_DIGEST_SIZE; entry = entry->next[0]) {
            add_to_digest(digest, &entry->job);
            digest->jobs++;
        }
    }
    return digest && digest->count <= PODSIM_DIGEST_SIZE ? digest : NULL;
}
