/* The built-in strategies. Each takes the lowest keys, and of equals the lowest id. */
#include "podsim/select.h"

#include "device/roster_internal.h"
#include "select/bits.h"

#include <stdlib.h>
#include <string.h>

struct ranked {
    uint64_t key;
    int chip;
};

typedef uint64_t key_function(const struct podsim_candidates *candidates, int chip);

static const uint64_t sign_bit = (uint64_t)1 << 63;

/* Orders doubles as IEEE 754's totalOrder does: -0 before +0, and NaN last. */
static uint64_t total_order(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign_bit ? ~bits : bits | sign_bit;
}

static bool precedes(struct ranked a, struct ranked b)
{
    return a.key != b.key ? a.key < b.key : a.chip < b.chip;
}

static void sift_down(struct ranked *heap, int count, int at)
{
    struct ranked sinking = heap[at];
    for (int child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && precedes(heap[child + 1], heap[child]))
            child++;
        if (!precedes(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static bool take_lowest(const struct podsim_candidates *candidates, key_function *key, int count,
                        int *chips, struct podsim_error *err)
{
    int end = candidates->roster->chips;
    struct ranked *heap = calloc(end, sizeof *heap);
    if (!heap)
        return podsim_out_of_memory(err);
    const uint64_t *bits = candidates->bits;
    int size = 0;
    for (int chip = bits_next(bits, 0, end); chip < end; chip = bits_next(bits, chip + 1, end))
        heap[size++] = (struct ranked){key(candidates, chip), chip};
    for (int at = size / 2 - 1; at >= 0; at--)
        sift_down(heap, size, at);
    for (int i = 0; i < count; i++) {
        chips[i] = heap[0].chip;
        heap[0] = heap[--size];
        sift_down(heap, size, 0);
    }
    free(heap);
    return true;
}

/* On a large, mostly quiet pod, the first chips whose key is zero settle it without a full scan. */
static inline bool take_first_at_zero(const struct podsim_candidates *candidates, key_function *key,
                                      int count, int *chips)
{
    int end = candidates->roster->chips;
    int taken = 0;
    for (int word = 0; word < bits_words(end) && taken < count; word++) {
        for (uint64_t rest = candidates->bits[word]; rest && taken < count; rest &= rest - 1) {
            int chip = word * WORD_BITS + __builtin_ctzll(rest);
            if (key(candidates, chip) == total_order(0))
                chips[taken++] = chip;
        }
    }
    return taken == count;
}

static uint64_t load_key(const struct podsim_candidates *candidates, int chip)
{
    return total_order(candidates->roster->states[chip].load);
}

static uint64_t power_key(const struct podsim_candidates *candidates, int chip)
{
    return total_order(candidates->roster->states[chip].power_w);
}

static bool by_id(const struct podsim_candidates *candidates, int count, int *chips,
                  struct podsim_error *err)
{
    (void)err;
    return podsim_bits_list(candidates->bits, candidates->roster->chips, count, chips) == count;
}

static bool by_load(const struct podsim_candidates *candidates, int count, int *chips,
                    struct podsim_error *err)
{
    if (candidates->roster->loaded == 0)
        return by_id(candidates, count, chips, err);
    if (!candidates->roster->below_zero && take_first_at_zero(candidates, load_key, count, chips))
        return true;
    return take_lowest(candidates, load_key, count, chips, err);
}

static bool by_power(const struct podsim_candidates *candidates, int count, int *chips,
                     struct podsim_error *err)
{
    if (!candidates->roster->below_zero && take_first_at_zero(candidates, power_key, count, chips))
        return true;
    return take_lowest(candidates, power_key, count, chips, err);
}

/* A counting sort, since no distance exceeds the number of chips. */
static bool by_hops(const struct podsim_candidates *candidates, int count, int *chips,
                    struct podsim_error *err)
{
    if (count == 1)
        return by_id(candidates, count, chips, err);
    int end = candidates->roster->chips;
    int *hops = calloc(2 * ((size_t)end + 1), sizeof *hops);
    if (!hops)
        return podsim_out_of_memory(err);
    int *nearer = hops + end; /* how many chips go before the next one at each distance */

    const uint64_t *bits = candidates->bits;
    int anchor = bits_next(bits, 0, end);
    for (int chip = anchor; chip < end; chip = bits_next(bits, chip + 1, end)) {
        hops[chip] = podsim_topology_distance(candidates->topology, anchor, chip);
        nearer[hops[chip] + 1]++;
    }
    for (int distance = 1; distance <= end; distance++)
        nearer[distance] += nearer[distance - 1];
    for (int chip = anchor; chip < end; chip = bits_next(bits, chip + 1, end)) {
        int place = nearer[hops[chip]]++;
        if (place < count)
            chips[place] = chip;
    }
    free(hops);
    return true;
}

static const struct podsim_strategy strategies[] = {
    {"least_loaded", "the lowest load first", .choose = by_load},
    {"round_robin", "the lowest id first; it never rotates", .choose = by_id},
    {"adaptive", "the lowest load first, as least_loaded", .choose = by_load},
    {"work_stealing", "the lowest load first, as least_loaded", .choose = by_load},
    {"power_aware", "the fewest watts first", .choose = by_power},
    {"locality_aware", "the fewest hops from the usable chip with the lowest id first",
     .choose = by_hops},
};

const struct podsim_strategy *podsim_strategy_at(size_t index)
{
    return index < sizeof strategies / sizeof *strategies ? &strategies[index] : NULL;
}
