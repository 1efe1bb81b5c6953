/* A space's representation. Each pod's chips start on a new word of the bit sets. */
#ifndef PODSIM_SELECT_SPACE_INTERNAL_H
#define PODSIM_SELECT_SPACE_INTERNAL_H

#include "select/fleet.h"
#include "select/repairs.h"

#include <limits.h>

/* What a space shares with its clones. */
struct podsim_space_shared {
    const struct podsim_fleet *fleet;
    int *first_chip; /* of each pod, and one past the last */
    int *first_word;
    uint64_t usable_changes;
    bool has_power_caps;
    struct podsim_repairs repairs;
    /* The first illegal choice by the strategy or the placement, even in a clone. */
    struct podsim_error bad_choice;
    /* Scratch, which is why a space and its clones belong to one thread. */
    uint64_t *scratch_bits;
    int *scratch_chips;
};

struct podsim_space {
    struct podsim_space_shared *shared;
    bool is_clone;
    uint64_t *free; /* the three sets follow each other in memory */
    uint64_t *usable;
    uint64_t *held;
    int *free_in_pod;
    int *held_in_pod; /* follows that in memory; counted only if the fleet has power caps */
    int free_chips;
    uint64_t *used_bytes; /* of each chip; only when the fleet shares */
    uint64_t pools;       /* outside which nothing is usable */
    double repaired_by_s; /* minus infinity unless it looks ahead */
};

/* An allocation as words of the bit sets, so that taking it costs little. */
struct podsim_footing {
    uint64_t bytes_per_chip; /* when it shares; otherwise 0 */
    bool was_placed;         /* by the fleet's strategy or placement */
    bool spans_pods;
    const int *chips; /* a copy of those that it was made for, behind the masks */
    int chip_count;
    /* Of the slices that a placement has found the chips to form; otherwise no axes. */
    struct podsim_shape shape;
    bool twisted;
    int count;
    struct podsim_word_mask {
        int pod;
        int word;
        uint64_t bits;
        int chips; /* how many of those are set */
    } masks[];
};

/* Makes a clone like `space` again, without allocating. */
void podsim_space_copy(struct podsim_space *clone, const struct podsim_space *space);

/* The same for what a search for room reads. Unless the fleet shares chips, the clone is then fit
 * for nothing else. */
void podsim_space_copy_room(struct podsim_space *clone, const struct podsim_space *space);

/* Also frees the chip, unless it is held. */
void podsim_space_mark_usable(struct podsim_space *space, int chip, bool usable);

int podsim_space_free_in_pools(const struct podsim_space *space, uint64_t pools);

/* How many more of a pod's chips its power cap lets jobs hold. */
static inline int podsim_space_power_room(const struct podsim_space *space, int pod)
{
    int limit = space->shared->fleet->pods[pod].power_limit;
    return limit > 0 ? limit - space->held_in_pod[pod] : INT_MAX;
}

/* How many of its free chips could be taken, given that. */
static inline int podsim_space_room_in(const struct podsim_space *space, int pod)
{
    int room = space->shared->has_power_caps ? podsim_space_power_room(space, pod) : INT_MAX;
    return room < space->free_in_pod[pod] ? room : space->free_in_pod[pod];
}

/* Whether nothing at all could start: no chip is free, and none can be shared. */
static inline bool podsim_space_is_full(const struct podsim_space *space)
{
    return space->free_chips == 0 && !space->used_bytes;
}

/* Leaves each pod no more chips, and each shared chip no more room, than it has in `other`. Which
 * chips are free stays as it is. */
void podsim_space_limit(struct podsim_space *space, const struct podsim_space *other);

/* Also leaves free only what is free in `other` too. Until a recount, the counts may be too high.
 */
void podsim_space_intersect(struct podsim_space *space, const struct podsim_space *other);
void podsim_space_recount(struct podsim_space *space);

/* A no from this stays true with fewer free chips. One from podsim_space_has_room may not, since
 * several slices are placed greedily. */
bool podsim_space_may_have_room(const struct podsim_space *space,
                                const struct podsim_request *request);

/* The same for podsim_space_fits, as long as the links stay as they are. */
bool podsim_space_may_fit(const struct podsim_space *space, const struct podsim_request *request);

/* Whether podsim_space_place is sure to find room for the request whenever there is any. */
bool podsim_space_search_is_complete(const struct podsim_space *space,
                                     const struct podsim_request *request);

struct podsim_space_change {
    bool has_freed; /* any chip */
    bool has_taken;
};

struct podsim_space_change podsim_space_change_since(const struct podsim_space *space,
                                                     const struct podsim_space *before);

/* Whether every chip of an allocation is free. */
bool podsim_space_all_free(const struct podsim_space *space,
                           const struct podsim_allocation *allocation);

static inline bool podsim_shares(const struct podsim_space *space,
                                 const struct podsim_request *request)
{
    return space->used_bytes && request->need == PODSIM_NEED_MEMORY;
}

/* What a request that shares takes of each of its chips. */
static inline uint64_t podsim_share_of(const struct podsim_request *request, int chips)
{
    return request->memory_bytes == 0 ? 1 : (request->memory_bytes - 1) / chips + 1;
}

/* Whether a chip of a pod is free or, for a share of so many bytes, has room. */
bool podsim_space_can_give(const struct podsim_space *space, int pod, int chip, uint64_t share);

#endif
