/* Keeping track of free chips. */
#include "select/bits.h"
#include "select/space_internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BIT_SETS = 3,   /* free, usable and held */
    POD_COUNTS = 2, /* free and held */
};

static int words_of(const struct podsim_space_shared *shared)
{
    return shared->first_word[shared->fleet->pod_count];
}

static int chips_of(const struct podsim_space_shared *shared)
{
    return shared->first_chip[shared->fleet->pod_count];
}

static void destroy_shared(struct podsim_space_shared *shared)
{
    free(shared->first_chip);
    free(shared->first_word);
    free(shared->repairs.time_s);
    free(shared->repairs.list);
    free(shared->repairs.last_s);
    free(shared->scratch_bits);
    free(shared->scratch_chips);
    free(shared);
}

static bool index_pods(struct podsim_space_shared *shared)
{
    int pods = shared->fleet->pod_count;
    shared->first_chip = calloc((size_t)pods + 1, sizeof(int));
    shared->first_word = calloc((size_t)pods + 1, sizeof(int));
    if (!shared->first_chip || !shared->first_word)
        return false;
    for (int pod = 0; pod < pods; pod++) {
        int chips = podsim_topology_spec(shared->fleet->pods[pod].topology)->chips;
        shared->first_chip[pod + 1] = shared->first_chip[pod] + chips;
        shared->first_word[pod + 1] = shared->first_word[pod] + bits_words(chips);
        shared->has_power_caps |= shared->fleet->pods[pod].power_limit > 0;
    }
    shared->scratch_bits = calloc((size_t)words_of(shared) + 1, sizeof(uint64_t));
    shared->scratch_chips = calloc((size_t)chips_of(shared) + 1, sizeof(int));
    return shared->scratch_bits && shared->scratch_chips;
}

/* All but `used_bytes` is in one block, and is yet to be filled in. */
static struct podsim_space *blank_clone(struct podsim_space_shared *shared)
{
    size_t words = words_of(shared);
    struct podsim_space *space = malloc(sizeof *space + BIT_SETS * words * sizeof(uint64_t) +
                                        POD_COUNTS * sizeof(int) * shared->fleet->pod_count);
    if (!space)
        return NULL;
    bool sharing = shared->fleet->sharing;
    uint64_t *sets = (uint64_t *)(space + 1);
    *space = (struct podsim_space){
        .shared = shared,
        .is_clone = true,
        .free = sets,
        .usable = sets + words,
        .held = sets + 2 * words,
        .free_in_pod = (int *)(sets + BIT_SETS * words),
        .held_in_pod = (int *)(sets + BIT_SETS * words) + shared->fleet->pod_count,
        .used_bytes = sharing ? calloc((size_t)chips_of(shared) + 1, sizeof(uint64_t)) : NULL,
        .repaired_by_s = -INFINITY,
    };
    if (space->used_bytes || !sharing)
        return space;
    free(space);
    return NULL;
}

static const char *find_problem(const struct podsim_pod *pod)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(pod->topology);
    if (podsim_roster_chips(pod->roster) != spec->chips)
        return "has a roster and a topology of different sizes";
    if (pod->kind < 0 || pod->kind >= WORD_BITS || pod->pool < 0 || pod->pool >= WORD_BITS)
        return "needs a kind and a pool from 0 to 63";
    for (int axis = 0; axis < PODSIM_AXES && !spec->switched; axis++) {
        if (pod->host.size[axis] < 1)
            return "needs the shape of a host";
        if (pod->optical && spec->shape.size[axis] % PODSIM_CUBE_EDGE != 0)
            return "is optical, but not made of whole cubes";
    }
    return NULL;
}

static bool check_fleet(const struct podsim_fleet *fleet, struct podsim_error *err)
{
    if (fleet->pod_count < 1)
        return podsim_fail(err, PODSIM_INVALID, "a fleet needs at least one pod");
    for (int pod = 0; pod < fleet->pod_count; pod++) {
        const char *problem = find_problem(&fleet->pods[pod]);
        if (problem)
            return podsim_fail(err, PODSIM_INVALID, "pod %d %s", pod, problem);
    }
    return true;
}

struct podsim_space *podsim_space_create(const struct podsim_fleet *fleet, struct podsim_error *err)
{
    if (!check_fleet(fleet, err))
        return NULL;
    struct podsim_space_shared *shared = calloc(1, sizeof *shared);
    if (shared)
        shared->fleet = fleet;
    struct podsim_space *space = shared && index_pods(shared) ? blank_clone(shared) : NULL;
    if (!space) {
        if (shared)
            destroy_shared(shared);
        podsim_out_of_memory(err);
        return NULL;
    }
    space->is_clone = false;
    memset(space->free, 0, BIT_SETS * sizeof *space->free * words_of(shared));
    memset(space->free_in_pod, 0, POD_COUNTS * sizeof(int) * fleet->pod_count);
    for (int pod = 0; pod < fleet->pod_count; pod++)
        space->pools |= bits_mask(fleet->pods[pod].pool);
    for (int chip = 0; chip < chips_of(shared); chip++)
        podsim_space_set_usable(space, chip, true);
    return space;
}

struct podsim_space *podsim_space_clone(const struct podsim_space *space, struct podsim_error *err)
{
    struct podsim_space *clone = blank_clone(space->shared);
    if (clone)
        podsim_space_copy(clone, space);
    else
        podsim_out_of_memory(err);
    return clone;
}

static void copy_sets(struct podsim_space *clone, const struct podsim_space *space, int sets)
{
    const struct podsim_space_shared *shared = space->shared;
    memcpy(clone->free, space->free, sets * sizeof *clone->free * words_of(shared));
    memcpy(clone->free_in_pod, space->free_in_pod,
           POD_COUNTS * sizeof(int) * shared->fleet->pod_count);
    clone->free_chips = space->free_chips;
    clone->pools = space->pools;
    clone->repaired_by_s = space->repaired_by_s;
    if (clone->used_bytes && space->used_bytes)
        memcpy(clone->used_bytes, space->used_bytes, chips_of(shared) * sizeof(uint64_t));
}

void podsim_space_copy(struct podsim_space *clone, const struct podsim_space *space)
{
    copy_sets(clone, space, BIT_SETS);
}

void podsim_space_copy_room(struct podsim_space *clone, const struct podsim_space *space)
{
    copy_sets(clone, space, space->used_bytes ? BIT_SETS : 1);
}

void podsim_space_destroy(struct podsim_space *space)
{
    if (!space)
        return;
    if (!space->is_clone)
        destroy_shared(space->shared);
    free(space->used_bytes);
    free(space);
}

int podsim_space_pod_count(const struct podsim_space *space)
{
    return space->shared->fleet->pod_count;
}

const struct podsim_pod *podsim_space_pod(const struct podsim_space *space, int pod)
{
    return &space->shared->fleet->pods[pod];
}

int podsim_space_pod_of(const struct podsim_space *space, int chip)
{
    int low = 0;
    int high = space->shared->fleet->pod_count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (space->shared->first_chip[middle] <= chip)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int podsim_space_first_chip(const struct podsim_space *space, int pod)
{
    return space->shared->first_chip[pod];
}

static struct podsim_word_mask mask_in_pod(const struct podsim_space *space, int pod, int chip)
{
    return (struct podsim_word_mask){pod, space->shared->first_word[pod] + chip / WORD_BITS,
                                     bits_mask(chip), 1};
}

static struct podsim_word_mask mask_of(const struct podsim_space *space, int chip)
{
    int pod = podsim_space_pod_of(space, chip);
    return mask_in_pod(space, pod, chip - space->shared->first_chip[pod]);
}

/* How many of the mask's chips are among these bits, as nearly always all are. */
static inline int count_of(const struct podsim_word_mask *mask, uint64_t bits)
{
    return __builtin_expect(!(mask->bits & ~bits), true) ? mask->chips : bits_in(mask->bits & bits);
}

/* Frees those of the mask's chips that are `among` these, or takes them. Returns how many more are
 * free. */
static inline int set_free(const struct podsim_space *space, const struct podsim_word_mask *mask,
                           uint64_t among, bool is_free)
{
    uint64_t *word = &space->free[mask->word];
    among &= is_free ? ~*word : *word;
    int changed = count_of(mask, among);
    *word ^= mask->bits & among;
    return is_free ? changed : -changed;
}

static void count_free(struct podsim_space *space, int pod, int gained)
{
    space->free_in_pod[pod] += gained;
    space->free_chips += gained;
}

void podsim_space_mark_usable(struct podsim_space *space, int chip, bool usable)
{
    struct podsim_word_mask mask = mask_of(space, chip);
    uint64_t *word = &space->usable[mask.word];
    *word = usable ? *word | mask.bits : *word & ~mask.bits;
    bool is_free = usable && !(space->held[mask.word] & mask.bits);
    count_free(space, mask.pod, set_free(space, &mask, UINT64_MAX, is_free));
}

void podsim_space_set_usable(struct podsim_space *space, int chip, bool usable)
{
    struct podsim_word_mask mask = mask_of(space, chip);
    space->shared->usable_changes += usable != ((space->usable[mask.word] & mask.bits) != 0);
    podsim_space_mark_usable(space, chip, usable);
}

uint64_t podsim_space_usable_changes(const struct podsim_space *space)
{
    return space->shared->usable_changes;
}

const uint64_t *podsim_space_usable_bits(const struct podsim_space *space, int pod)
{
    return space->usable + space->shared->first_word[pod];
}

bool podsim_space_is_free(const struct podsim_space *space, int chip)
{
    if (chip < 0 || chip >= chips_of(space->shared))
        return false;
    struct podsim_word_mask mask = mask_of(space, chip);
    return space->free[mask.word] & mask.bits;
}

bool podsim_space_all_free(const struct podsim_space *space,
                           const struct podsim_allocation *allocation)
{
    const struct podsim_footing *footing = allocation->footing;
    for (int i = 0; i < footing->count; i++)
        if (footing->masks[i].bits & ~space->free[footing->masks[i].word])
            return false;
    return true;
}

struct podsim_space_change podsim_space_change_since(const struct podsim_space *space,
                                                     const struct podsim_space *before)
{
    uint64_t freed = 0;
    uint64_t taken = 0;
    int words = words_of(space->shared);
    for (int word = 0; word < words; word++) {
        freed |= space->free[word] & ~before->free[word];
        taken |= before->free[word] & ~space->free[word];
    }
    return (struct podsim_space_change){freed, taken};
}

int podsim_space_free_chips(const struct podsim_space *space)
{
    return space->free_chips;
}

int podsim_space_free_in_pools(const struct podsim_space *space, uint64_t pools)
{
    if (!(space->pools & ~pools))
        return space->free_chips;
    const struct podsim_fleet *fleet = space->shared->fleet;
    int count = 0;
    for (int pod = 0; pod < fleet->pod_count; pod++)
        count += bits_has(&pools, fleet->pods[pod].pool) ? space->free_in_pod[pod] : 0;
    return count;
}

bool podsim_space_can_give(const struct podsim_space *space, int pod, int chip, uint64_t share)
{
    const struct podsim_space_shared *shared = space->shared;
    struct podsim_word_mask mask = mask_in_pod(space, pod, chip);
    if (space->free[mask.word] & mask.bits)
        return true;
    if (share == 0 || !(space->usable[mask.word] & mask.bits))
        return false;
    /* A chip that is held with nothing used belongs to a job that does not share. */
    uint64_t used = space->used_bytes[shared->first_chip[pod] + chip];
    return used > 0 &&
           used + share <= podsim_roster_capacity(shared->fleet->pods[pod].roster, chip);
}

/* For masks of one pod. */
static inline __attribute__((always_inline)) void hold(struct podsim_space *space,
                                                       const struct podsim_word_mask *mask,
                                                       const struct podsim_word_mask *end,
                                                       bool held)
{
    int pod = mask->pod;
    for (const struct podsim_word_mask *it = mask; space->shared->has_power_caps && it < end; it++)
        space->held_in_pod[pod] +=
            held ? count_of(it, ~space->held[it->word]) : -count_of(it, space->held[it->word]);
    int gained = 0;
    for (; mask < end; mask++) {
        uint64_t *word = &space->held[mask->word];
        *word = held ? *word | mask->bits : *word & ~mask->bits;
        gained += set_free(space, mask, held ? UINT64_MAX : space->usable[mask->word], !held);
    }
    count_free(space, pod, gained);
}

static void share(struct podsim_space *space, const struct podsim_allocation *allocation, bool take)
{
    uint64_t bytes = allocation->footing->bytes_per_chip;
    for (int i = 0; i < allocation->count; i++) {
        uint64_t *used = &space->used_bytes[allocation->chips[i]];
        *used = take ? *used + bytes : *used - bytes;
        const struct podsim_word_mask mask = mask_of(space, allocation->chips[i]);
        hold(space, &mask, &mask + 1, *used > 0);
    }
}

static inline __attribute__((always_inline)) void
occupy(struct podsim_space *space, const struct podsim_allocation *allocation, bool take)
{
    const struct podsim_footing *footing = allocation->footing;
    if (footing->bytes_per_chip) {
        share(space, allocation, take);
        return;
    }
    int step = footing->spans_pods ? 1 : footing->count;
    for (int i = 0; i < footing->count; i += step)
        hold(space, footing->masks + i, footing->masks + i + step, take);
}

void podsim_space_take(struct podsim_space *space, const struct podsim_allocation *allocation)
{
    occupy(space, allocation, true);
}

void podsim_space_give_back(struct podsim_space *space, const struct podsim_allocation *allocation)
{
    occupy(space, allocation, false);
}

/* How much of a chip is gone; all of it when a job holds it alone. */
static uint64_t bytes_gone(const struct podsim_space *space, int chip)
{
    if (space->used_bytes[chip] > 0 || podsim_space_is_free(space, chip))
        return space->used_bytes[chip];
    return UINT64_MAX;
}

void podsim_space_limit(struct podsim_space *space, const struct podsim_space *other)
{
    const struct podsim_space_shared *shared = space->shared;
    for (int chip = 0; space->used_bytes && chip < chips_of(shared); chip++) {
        uint64_t here = bytes_gone(space, chip);
        uint64_t there = bytes_gone(other, chip);
        uint64_t most = here > there ? here : there;
        space->used_bytes[chip] = most == UINT64_MAX ? 0 : most;
    }
    for (int pod = 0; pod < shared->fleet->pod_count; pod++) {
        if (other->free_in_pod[pod] < space->free_in_pod[pod])
            space->free_in_pod[pod] = other->free_in_pod[pod];
        if (other->held_in_pod[pod] > space->held_in_pod[pod])
            space->held_in_pod[pod] = other->held_in_pod[pod];
    }
}

void podsim_space_intersect(struct podsim_space *space, const struct podsim_space *other)
{
    podsim_space_limit(space, other);
    for (int word = 0, words = words_of(space->shared); word < words; word++)
        space->free[word] &= other->free[word];
}

void podsim_space_recount(struct podsim_space *space)
{
    const struct podsim_space_shared *shared = space->shared;
    space->free_chips = 0;
    for (int pod = 0; pod < shared->fleet->pod_count; pod++) {
        int count = 0;
        for (int word = shared->first_word[pod]; word < shared->first_word[pod + 1]; word++)
            count += space->free[word] ? bits_in(space->free[word]) : 0;
        if (count < space->free_in_pod[pod])
            space->free_in_pod[pod] = count;
        space->free_chips += space->free_in_pod[pod];
    }
}

void podsim_space_restrict(struct podsim_space *clone, const struct podsim_space *other)
{
    podsim_space_intersect(clone, other);
    podsim_space_recount(clone);
    for (int word = 0, words = words_of(clone->shared); word < words; word++)
        clone->usable[word] &= other->usable[word];
    clone->pools &= other->pools;
    clone->repaired_by_s = fmin(clone->repaired_by_s, other->repaired_by_s);
}

void podsim_space_keep_pools(struct podsim_space *clone, uint64_t pools)
{
    const struct podsim_space_shared *shared = clone->shared;
    for (int pod = 0; pod < shared->fleet->pod_count; pod++) {
        if (bits_has(&pools, shared->fleet->pods[pod].pool))
            continue;
        for (int word = shared->first_word[pod]; word < shared->first_word[pod + 1]; word++)
            clone->free[word] = clone->usable[word] = 0;
        clone->free_chips -= clone->free_in_pod[pod];
        clone->free_in_pod[pod] = 0;
    }
    clone->pools &= pools;
}

void podsim_space_confine(struct podsim_space *clone, int pod)
{
    const struct podsim_space_shared *shared = clone->shared;
    for (int other = 0; other < shared->fleet->pod_count; other++) {
        if (other == pod)
            continue;
        const int *word = shared->first_word + other;
        const int *chip = shared->first_chip + other;
        memset(clone->free + word[0], 0, (word[1] - word[0]) * sizeof *clone->free);
        if (clone->used_bytes)
            memset(clone->used_bytes + chip[0], 0, (chip[1] - chip[0]) * sizeof(uint64_t));
    }
    podsim_space_recount(clone);
}
