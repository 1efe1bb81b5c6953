/* Making allocations, and checking one against its request. */
#include "select/bits.h"
#include "select/box.h"
#include "select/slice_links.h"
#include "select/space_internal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void podsim_allocation_release(struct podsim_allocation *allocation)
{
    free(allocation->footing); /* the chips are in the same block */
    *allocation = (struct podsim_allocation){0};
}

static int least_of(int a, int b)
{
    return a < b ? a : b;
}

/* Slices mostly come in rows of four. */
static bool begins_row(const int *chips)
{
    return chips[1] == chips[0] + 1 && chips[2] == chips[0] + 2 && chips[3] == chips[0] + 3;
}

/* Loose chips mostly come in far longer runs. The compiler vectorises this loop. */
static bool begins_run(const int *chips, int length)
{
    if (chips[length - 1] != chips[0] + length - 1)
        return false;
    int differences = 0;
    for (int i = 0; i < length; i++)
        differences |= chips[i] ^ (chips[0] + i);
    return differences == 0;
}

/* Gathers the first chip, and those after it in the same pod, into the scratch bits, and lists the
 * words. Returns where it stopped, which is at once if a chip is none or is given twice. */
static const int *gather(const struct podsim_space_shared *shared, int pod, const int *chips,
                         const int *end, struct podsim_footing *footing)
{
    unsigned first = shared->first_chip[pod];
    unsigned size = shared->first_chip[pod + 1] - first;
    uint64_t *bits = shared->scratch_bits + shared->first_word[pod];
    struct podsim_word_mask *mask = footing->masks + footing->count;
    for (unsigned local; chips < end && (local = *chips - first) < size;) {
        uint64_t *word = bits + local / WORD_BITS;
        int offset = (int)(local % WORD_BITS);
        uint64_t row = (uint64_t)15 << offset;
        int rest = least_of(WORD_BITS - offset, (int)(end - chips)); /* of the word */
        if (rest > 4 && begins_run(chips, rest) && local + rest <= size && *word >> offset == 0) {
            row = bits_low(rest) << offset;
            chips += rest;
        } else if (rest >= 4 && local + 4 <= size && !(*word & row) && begins_row(chips)) {
            chips += 4;
        } else if (!(*word & bits_mask(offset))) {
            row = bits_mask(offset);
            chips++;
        } else {
            break;
        }
        /* Kept only for a new word; a branch on that would be hard to foresee. */
        mask->pod = pod;
        mask->word = (int)(word - shared->scratch_bits);
        mask += *word == 0;
        *word |= row;
    }
    footing->count = (int)(mask - footing->masks);
    return chips;
}

static bool find_masks(const struct podsim_space *space, const int *chips, int count,
                       struct podsim_footing *footing, struct podsim_error *err)
{
    struct podsim_space_shared *shared = space->shared;
    bool ok = true;
    for (const int *end = chips + count, *next; ok && chips < end; chips = next) {
        next = gather(shared, podsim_space_pod_of(space, *chips), chips, end, footing);
        bool exists = *chips >= 0 && *chips < shared->first_chip[shared->fleet->pod_count];
        if (next == chips)
            ok = podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                             exists ? "chip %d is given twice" : "there is no chip %d", *chips);
    }
    for (struct podsim_word_mask *mask = footing->masks; mask < footing->masks + footing->count;
         mask++) {
        mask->bits = shared->scratch_bits[mask->word];
        mask->chips = bits_in(mask->bits);
        shared->scratch_bits[mask->word] = 0;
        footing->spans_pods |= mask->pod != footing->masks->pod;
    }
    return ok;
}

static uint64_t bytes_per_chip(const struct podsim_space *space,
                               const struct podsim_request *request, int chips)
{
    return podsim_shares(space, request) ? podsim_share_of(request, chips) : 0;
}

bool podsim_allocation_set(struct podsim_allocation *allocation, const struct podsim_space *space,
                           const struct podsim_request *request, const int *chips, int count,
                           struct podsim_error *err)
{
    podsim_allocation_release(allocation);
    if (count < 1)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "no chips are given");
    int words = space->shared->first_word[space->shared->fleet->pod_count];
    size_t masks = least_of(count, words) + 1; /* gather writes one ahead */
    size_t size = count * sizeof *chips;
    struct podsim_footing *footing =
        malloc(sizeof *footing + masks * sizeof *footing->masks + 2 * size);
    if (!footing)
        return podsim_out_of_memory(err);
    int *copies = (int *)(footing->masks + masks);
    *footing = (struct podsim_footing){.bytes_per_chip = bytes_per_chip(space, request, count),
                                       .chip_count = count};
    footing->chips = memcpy(copies, chips, size);
    allocation->chips = memcpy(copies + count, chips, size);
    allocation->count = count;
    allocation->footing = footing;
    if (find_masks(space, chips, count, footing, err))
        return true;
    podsim_allocation_release(allocation);
    return false;
}

void podsim_allocation_visit(const struct podsim_allocation *allocation,
                             const struct podsim_space *space,
                             void (*visit)(void *context, int first, int count), void *context)
{
    const struct podsim_space_shared *shared = space->shared;
    const struct podsim_footing *footing = allocation->footing;
    struct podsim_word_mask at = *footing->masks;
    for (int i = 0; i < footing->count; i++) {
        shared->scratch_bits[footing->masks[i].word] = footing->masks[i].bits;
        at = footing->masks[i].word < at.word ? footing->masks[i] : at;
    }
    for (int left = footing->count; left > 0; at.word++) {
        at.pod += at.word == shared->first_word[at.pod + 1];
        int first = shared->first_chip[at.pod] + (at.word - shared->first_word[at.pod]) * WORD_BITS;
        uint64_t rest = shared->scratch_bits[at.word];
        shared->scratch_bits[at.word] = 0;
        for (left -= rest != 0; rest;) {
            int start;
            int length = bits_take_run(&rest, &start);
            visit(context, first + start, length);
        }
    }
}

static int chips_wanted_in_kind(const struct podsim_pod *pod, const struct podsim_request *request)
{
    if (request->barred_kinds >> pod->kind & 1)
        return 0;
    if (request->need == PODSIM_NEED_SLICE)
        return request->slices * podsim_shape_volume(&request->shape);
    if (request->need != PODSIM_NEED_MEMORY)
        return request->chips;
    uint64_t bytes = request->memory_bytes ? request->memory_bytes : 1;
    uint64_t more = (bytes - 1) / podsim_roster_capacity(pod->roster, 0);
    return more < INT_MAX - 1 ? (int)more + 1 : INT_MAX - 1;
}

int podsim_chips_wanted(const struct podsim_pod *pod, const struct podsim_request *request)
{
    return request->barred_pools >> pod->pool & 1 ? 0 : chips_wanted_in_kind(pod, request);
}

struct podsim_request podsim_request_sized(const struct podsim_request *request, int chips)
{
    struct podsim_request sized = *request;
    int slices = request->most_slices > 0 ? chips / podsim_shape_volume(&request->shape) : 0;
    if (slices > request->slices)
        sized.slices = least_of(slices, request->most_slices);
    return sized;
}

int podsim_space_least_chips(const struct podsim_space *space, const struct podsim_request *request)
{
    const struct podsim_fleet *fleet = space->shared->fleet;
    int least = INT_MAX;
    for (int pod = 0; pod < fleet->pod_count; pod++) {
        int wanted = chips_wanted_in_kind(&fleet->pods[pod], request);
        if (wanted > 0 && wanted < least)
            least = wanted;
    }
    return least;
}

static bool check_free(const struct podsim_space *space, const struct podsim_footing *footing,
                       struct podsim_error *err)
{
    const struct podsim_space_shared *shared = space->shared;
    for (const struct podsim_word_mask *mask = footing->masks;
         mask < footing->masks + footing->count; mask++) {
        for (uint64_t rest = mask->bits & ~space->free[mask->word]; rest; rest &= rest - 1) {
            int chip =
                (mask->word - shared->first_word[mask->pod]) * WORD_BITS + __builtin_ctzll(rest);
            if (!podsim_space_can_give(space, mask->pod, chip, footing->bytes_per_chip))
                return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "chip %d is %s",
                                   shared->first_chip[mask->pod] + chip,
                                   space->usable[mask->word] & bits_mask(chip) ? "taken"
                                                                               : "down or drained");
        }
    }
    return true;
}

static bool check_pools(const struct podsim_space *space, const struct podsim_request *request,
                        const struct podsim_footing *footing, struct podsim_error *err)
{
    for (int i = 0; request->barred_pools && i < footing->count; i++) {
        int pool = podsim_space_pod(space, footing->masks[i].pod)->pool;
        if (request->barred_pools >> pool & 1)
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "the job may not use pool %d now",
                               pool);
    }
    return true;
}

static bool check_power(const struct podsim_space *space, const struct podsim_footing *footing,
                        struct podsim_error *err)
{
    if (!space->shared->has_power_caps)
        return true;
    const struct podsim_word_mask *end = footing->masks + footing->count;
    int *taken = space->shared->scratch_chips; /* by pod */
    for (const struct podsim_word_mask *mask = footing->masks; mask < end; mask++)
        taken[mask->pod] = 0;
    for (const struct podsim_word_mask *mask = footing->masks; mask < end; mask++) {
        taken[mask->pod] += bits_in(mask->bits & ~space->held[mask->word]);
        if (taken[mask->pod] > podsim_space_power_room(space, mask->pod))
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "pod %d would pass its power cap",
                               mask->pod);
    }
    return true;
}

/* Checks chips that must lie in one pod: a slice, or all of any other request. */
static bool check_piece(const struct podsim_space *space, const struct podsim_request *request,
                        int kind, const int *chips, int count, struct podsim_error *err)
{
    const struct podsim_space_shared *shared = space->shared;
    int index = podsim_space_pod_of(space, chips[0]);
    struct podsim_pod_view view;
    podsim_space_view_pod(space, index, &view);
    const struct podsim_pod *pod = &view.pod;
    int *local = shared->scratch_chips;
    for (int i = 0; i < count; i++) {
        local[i] = chips[i] - shared->first_chip[index];
        if (local[i] < 0 || chips[i] >= shared->first_chip[index + 1])
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                               "chips %d and %d are in different pods", chips[0], chips[i]);
        if (request->need != PODSIM_NEED_SLICE && pod->parts &&
            pod->parts[local[i]] != pod->parts[local[0]])
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                               "failed links or chips cut chip %d off from %d", chips[i], chips[0]);
    }
    if (pod->kind != kind)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                           "the slices are in pods of different kinds");
    if (request->need != PODSIM_NEED_SLICE)
        return true;
    struct podsim_slice slice;
    return podsim_slice_describe(pod, &request->shape, request->twisted, local, &slice, err) &&
           podsim_slice_check_links(pod, &request->shape, request->twisted, local, err);
}

static bool is_as_made(const struct podsim_allocation *allocation)
{
    const struct podsim_footing *footing = allocation->footing;
    return footing && footing->chip_count == allocation->count &&
           memcmp(footing->chips, allocation->chips, allocation->count * sizeof(int)) == 0;
}

/* Whether the footing alone shows that check_piece would find nothing wrong. */
static bool is_surely_legal(const struct podsim_space *space, const struct podsim_request *request,
                            const struct podsim_footing *footing)
{
    const struct podsim_space_shared *shared = space->shared;
    bool is_slice = request->need == PODSIM_NEED_SLICE;
    if (is_slice && (memcmp(&footing->shape, &request->shape, sizeof request->shape) != 0 ||
                     footing->twisted != request->twisted))
        return false;
    for (const struct podsim_word_mask *mask = footing->masks;
         mask < footing->masks + footing->count; mask++) {
        const struct podsim_pod *pod = &shared->fleet->pods[mask->pod];
        int word = mask->word - shared->first_word[mask->pod];
        if (is_slice
                ? pod->topology->failed_links > 0 && pod->topology->failed_at[word] & mask->bits
                : pod->parts || mask->pod != footing->masks->pod)
            return false;
    }
    return true;
}

bool podsim_space_check(const struct podsim_space *space, const struct podsim_request *request,
                        const struct podsim_allocation *allocation, struct podsim_error *err)
{
    if (allocation->count < 1)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "no chips are given");
    if (!is_as_made(allocation))
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                           "the allocation was not made by podsim_allocation_set, or was changed");
    const struct podsim_pod *pod =
        &space->shared->fleet->pods[podsim_space_pod_of(space, allocation->chips[0])];
    int wanted = chips_wanted_in_kind(pod, request);
    if (wanted == 0)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "the job cannot run on that device");
    if (allocation->count != wanted)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "%d chips are given, and %d are needed",
                           allocation->count, wanted);
    if (allocation->footing->bytes_per_chip != bytes_per_chip(space, request, wanted))
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "the chips were set for another request");
    if (request->need == PODSIM_NEED_THESE &&
        memcmp(request->on, allocation->chips, wanted * sizeof(int)) != 0)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "these are not the chips that it names");

    if (request->need == PODSIM_NEED_SLICE && request->slices > 1 &&
        !podsim_space_network_works(space))
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "the network between slices has failed");

    int piece = request->need == PODSIM_NEED_SLICE ? wanted / request->slices : wanted;
    bool is_legal = is_surely_legal(space, request, allocation->footing);
    for (int first = 0; !is_legal && first < wanted; first += piece)
        if (!check_piece(space, request, pod->kind, allocation->chips + first, piece, err))
            return false;
    return check_free(space, allocation->footing, err) &&
           check_pools(space, request, allocation->footing, err) &&
           check_power(space, allocation->footing, err);
}
