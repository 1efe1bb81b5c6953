/* Reading a pod's free chips in runs of consecutive ids. A mesh may be cut short, so a run may
 * reach past the pod's last chip. */
#ifndef PODSIM_SELECT_FREE_RUNS_H
#define PODSIM_SELECT_FREE_RUNS_H

#include "select/bits.h"
#include "topology/internal.h"

struct free_chips {
    const struct podsim_topology *topology;
    const uint64_t *bits;
};

/* For a coordinate that may have gone past the end of a ring, by less than its size. */
static inline int wrapped(int coordinate, int size)
{
    return coordinate < size ? coordinate : coordinate - size;
}

static inline bool run_is_free(struct free_chips vacant, int first, int length)
{
    return first + length <= vacant.topology->spec.chips && bits_all(vacant.bits, first, length);
}

/* The free chips of a run that is at most a word long, as the lowest bits. */
static inline uint64_t free_in_run(struct free_chips vacant, int first, int length)
{
    int left = vacant.topology->spec.chips - first;
    return left > 0 ? bits_get(vacant.bits, first, length < left ? length : left) : 0;
}

static inline int count_in_run(struct free_chips vacant, int first, int length)
{
    int left = vacant.topology->spec.chips - first;
    return bits_count(vacant.bits, first, length < left ? length : left);
}

#endif
