/* Finding room for a request across the pods of a fleet. */
#include "select/bits.h"
#include "select/box.h"
#include "select/space_internal.h"
#include "select/strategy.h"
#include "topology/internal.h"

#include <stdlib.h>
#include <string.h>

struct attempt {
    const struct podsim_space *space;
    const struct podsim_fleet *fleet;
    const struct podsim_request *request;
    bool choosing; /* or only asking whether there is room */
    int *chips;
    int count; /* found so far */
    const struct podsim_placement *placement;
    struct podsim_error *err;
};

/* Keeps the error, since the caller may only have been asking what would happen if. */
static bool blame(const struct attempt *attempt, const struct podsim_error *cause)
{
    struct podsim_error *kept = &attempt->space->ground->bad_choice;
    if (kept->status == PODSIM_OK)
        *kept = *cause;
    return podsim_fail(attempt->err, cause->status, "%s", cause->message);
}

static bool is_built_in(const struct podsim_placement *placement)
{
    size_t i = 0;
    while (podsim_placement_at(i) && podsim_placement_at(i) != placement)
        i++;
    return podsim_placement_at(i);
}

static int chips_in(const struct attempt *attempt, int pod)
{
    const int *first = attempt->space->ground->first_chip;
    return first[pod + 1] - first[pod];
}

static const uint64_t *free_in(const struct attempt *attempt, int pod)
{
    return attempt->space->free + attempt->space->ground->first_word[pod];
}

/* `chip` may be any number at all. */
static bool is_member(const struct attempt *attempt, int pod, const uint64_t *bits, int chip)
{
    return chip >= 0 && chip < chips_in(attempt, pod) && bits_has(bits, chip);
}

/* A copy of the pod's free chips to work on. The spare bits are left clear between uses. */
static uint64_t *borrow_bits(const struct attempt *attempt, int pod)
{
    return memcpy(attempt->space->ground->spare_bits, free_in(attempt, pod),
                  bits_words(chips_in(attempt, pod)) * sizeof(uint64_t));
}

static void return_bits(const struct attempt *attempt, int pod)
{
    memset(attempt->space->ground->spare_bits, 0,
           bits_words(chips_in(attempt, pod)) * sizeof(uint64_t));
}

/* Turns the pod's own numbers for the next chips into the fleet's. */
static void accept(struct attempt *attempt, int pod, int count)
{
    int first = attempt->space->ground->first_chip[pod];
    for (int i = 0; attempt->choosing && first > 0 && i < count; i++)
        attempt->chips[attempt->count + i] += first;
    attempt->count += count;
}

/* Adds the shared chips that still have room, and returns how many candidates there are. */
static int add_shared(const struct attempt *attempt, int pod, int wanted, uint64_t *bits)
{
    uint64_t share = podsim_share_of(attempt->request, wanted);
    int count = 0;
    for (int chip = 0; chip < chips_in(attempt, pod); chip++) {
        bool room = podsim_space_can_give(attempt->space, pod, chip, share);
        bits_put(bits, chip, room);
        count += room;
    }
    return count;
}

/* Keeps the candidates in the first part of a cut pod that has enough, and returns how many. */
static int keep_one_part(const struct attempt *attempt, int pod, int wanted, uint64_t *bits)
{
    const int *parts = attempt->fleet->pods[pod].parts;
    int end = chips_in(attempt, pod);
    int *sizes = memset(attempt->chips, 0, end * sizeof(int));
    for (int chip = bits_next(bits, 0, end); chip < end; chip = bits_next(bits, chip + 1, end))
        sizes[parts[chip]]++;
    int part = 0;
    while (part < end - 1 && sizes[part] < wanted)
        part++;
    for (int chip = 0; chip < end; chip++)
        if (parts[chip] != part)
            bits_put(bits, chip, false);
    return sizes[part];
}

static bool in_one_part(const struct attempt *attempt, int pod, int count)
{
    const int *parts = attempt->fleet->pods[pod].parts;
    for (int i = 1; parts && i < count; i++)
        if (parts[attempt->chips[i]] != parts[attempt->chips[0]])
            return false;
    return true;
}

static bool ask_strategy(const struct attempt *attempt, int index, int wanted, uint64_t *bits)
{
    const struct podsim_pod *pod = &attempt->fleet->pods[index];
    struct podsim_error cause;
    return podsim_strategy_ask(attempt->fleet->strategy, pod->topology, pod->roster, bits, wanted,
                               attempt->chips, &cause) ||
           blame(attempt, &cause);
}

static void put_chosen(const struct attempt *attempt, int count, uint64_t *bits)
{
    for (int i = 0; i < count; i++)
        bits_put(bits, attempt->chips[i], true);
}

/* Ranks follow chip ids, as a runtime numbers them. */
static void sort_chosen(const struct attempt *attempt, int pod, int count, uint64_t *bits)
{
    int *chips = attempt->chips;
    int sorted = 1;
    while (sorted < count && chips[sorted - 1] < chips[sorted])
        sorted++;
    if (sorted == count)
        return;
    return_bits(attempt, pod);
    put_chosen(attempt, count, bits);
    for (int i = 0, chip = -1; i < count; i++)
        chips[i] = chip = bits_next(bits, chip + 1, chips_in(attempt, pod));
}

static bool choose_among(struct attempt *attempt, int pod, int wanted, uint64_t *bits)
{
    if (!ask_strategy(attempt, pod, wanted, bits))
        return false;
    if (!in_one_part(attempt, pod, wanted)) {
        put_chosen(attempt, wanted, bits);
        if (keep_one_part(attempt, pod, wanted, bits) < wanted)
            return true;
        if (!ask_strategy(attempt, pod, wanted, bits))
            return false;
    }
    sort_chosen(attempt, pod, wanted, bits);
    accept(attempt, pod, wanted);
    return true;
}

/* Any `wanted` chips of the pod. Finding none is no failure. */
static bool find_loose(struct attempt *attempt, int pod, int wanted)
{
    bool shares = podsim_shares(attempt->space, attempt->request);
    bool enough = attempt->space->free_in_pod[pod] >= wanted;
    if (enough && !attempt->choosing)
        attempt->count = wanted;
    if (attempt->count > 0 || (!enough && !shares) || wanted > chips_in(attempt, pod))
        return true;

    uint64_t *bits = borrow_bits(attempt, pod);
    bool sound = true;
    if (!shares || add_shared(attempt, pod, wanted, bits) >= wanted) {
        if (attempt->choosing)
            sound = choose_among(attempt, pod, wanted, bits);
        else
            attempt->count = wanted;
    }
    return_bits(attempt, pod);
    return sound;
}

static void find_these(struct attempt *attempt)
{
    const struct podsim_request *request = attempt->request;
    int pod = request->chips > 0 ? podsim_space_pod_of(attempt->space, request->on[0]) : 0;
    int wanted = podsim_chips_wanted(&attempt->fleet->pods[pod], request);
    if (wanted < 1 || wanted > attempt->space->free_in_pod[pod])
        return;
    for (int i = 0; i < wanted; i++) {
        int chip = request->on[i] - attempt->space->ground->first_chip[pod];
        if (!is_member(attempt, pod, free_in(attempt, pod), chip))
            return;
        attempt->chips[i] = chip;
    }
    if (in_one_part(attempt, pod, wanted))
        accept(attempt, pod, wanted);
}

static bool check_placed(const struct attempt *attempt, const struct podsim_vacancies *vacancies,
                         const int *chips)
{
    const struct podsim_request *request = attempt->request;
    struct podsim_error flaw;
    if (is_built_in(attempt->placement) ||
        podsim_slice_check(vacancies, &request->shape, request->twisted, chips, &flaw))
        return true;
    struct podsim_error cause;
    podsim_fail(&cause, flaw.status, "placement %s: in pod %d, %s", attempt->placement->name,
                (int)(vacancies->pod - attempt->fleet->pods), flaw.message);
    return blame(attempt, &cause);
}

/* As many of the missing slices as the pod has room for. */
static bool find_slices_in(struct attempt *attempt, int index, int wanted)
{
    const struct podsim_request *request = attempt->request;
    const struct podsim_pod *pod = &attempt->fleet->pods[index];
    int volume = wanted / request->slices;
    int room = attempt->space->free_in_pod[index];
    if (room < volume || podsim_topology_spec(pod->topology)->switched)
        return true;
    struct podsim_vacancies vacancies = {pod, free_in(attempt, index), attempt->placement->context};
    if (!attempt->choosing && request->slices == 1) {
        attempt->count =
            podsim_slice_has_room(&vacancies, &request->shape, request->twisted) * volume;
        return true;
    }

    /* A user's placement may search slowly, and a search in vain is the longest. */
    if (!is_built_in(attempt->placement) &&
        !podsim_slice_has_room(&vacancies, &request->shape, request->twisted))
        return true;

    uint64_t *bits = borrow_bits(attempt, index);
    vacancies.bits = bits;
    bool sound = true;
    for (; attempt->count < wanted && room >= volume; room -= volume) {
        int *chips = attempt->chips + attempt->count;
        if (!attempt->placement->place(&vacancies, &request->shape, request->twisted, chips))
            break;
        sound = check_placed(attempt, &vacancies, chips);
        if (!sound)
            break;
        for (int i = 0; attempt->count + volume < wanted && i < volume; i++)
            bits_put(bits, chips[i], false);
        accept(attempt, index, volume);
    }
    return_bits(attempt, index);
    return sound;
}

/* The pod to try after `previous`, or -1. */
static int next_pod(const struct attempt *attempt, int previous)
{
    int pods = attempt->fleet->pod_count;
    if (!attempt->choosing || !attempt->placement->fullest_pod_first)
        return previous + 1 < pods ? previous + 1 : -1;
    const int *room = attempt->space->free_in_pod;
    int least = podsim_shape_volume(&attempt->request->shape);
    int best = -1;
    for (int pod = 0; pod < pods; pod++) {
        bool is_later = previous < 0 || room[pod] > room[previous] ||
                        (room[pod] == room[previous] && pod > previous);
        if (is_later && room[pod] >= least && (best < 0 || room[pod] < room[best]))
            best = pod;
    }
    return best;
}

static bool find_slices(struct attempt *attempt)
{
    if (attempt->request->slices > 1 && attempt->fleet->network_failed)
        return true;
    const struct podsim_pod *pods = attempt->fleet->pods;
    int wanted = attempt->request->slices * podsim_shape_volume(&attempt->request->shape);
    uint64_t skipped_kinds = attempt->request->barred_kinds;
    for (int lead = next_pod(attempt, -1); lead >= 0; lead = next_pod(attempt, lead)) {
        if (skipped_kinds >> pods[lead].kind & 1)
            continue;
        skipped_kinds |= (uint64_t)1 << pods[lead].kind;
        for (int pod = lead; pod >= 0 && attempt->count < wanted; pod = next_pod(attempt, pod))
            if (pods[pod].kind == pods[lead].kind && !find_slices_in(attempt, pod, wanted))
                return false;
        if (attempt->count == wanted)
            return true;
        attempt->count = 0;
    }
    return true;
}

static bool find(struct attempt *attempt)
{
    if (attempt->request->need == PODSIM_NEED_THESE) {
        find_these(attempt);
        return true;
    }
    if (attempt->request->need == PODSIM_NEED_SLICE)
        return find_slices(attempt);
    for (int pod = 0; pod < attempt->fleet->pod_count && attempt->count == 0; pod++) {
        int wanted = podsim_chips_wanted(&attempt->fleet->pods[pod], attempt->request);
        if (wanted > 0 && !find_loose(attempt, pod, wanted))
            return false;
    }
    return true;
}

bool podsim_space_has_room(const struct podsim_space *space, const struct podsim_request *request)
{
    /* Whether a job can ever run must not rest on a user's placement. */
    const struct podsim_placement *own = space->ground->fleet->placement;
    struct attempt attempt = {space, space->ground->fleet, request,
                              .chips = space->ground->spare_chips,
                              .placement = is_built_in(own) ? own : podsim_placement_at(0)};
    return find(&attempt) && attempt.count > 0;
}

bool podsim_space_may_have_room(const struct podsim_space *space,
                                const struct podsim_request *request)
{
    struct podsim_request one = *request;
    one.slices = 1;
    return podsim_space_has_room(space, &one);
}

bool podsim_space_misses_no_room(const struct podsim_space *space,
                                 const struct podsim_request *request)
{
    const struct podsim_fleet *fleet = space->ground->fleet;
    if (request->need != PODSIM_NEED_SLICE)
        return true;
    /* Not every choice of cubes is tried against failed links. */
    for (const struct podsim_pod *pod = fleet->pods; pod < fleet->pods + fleet->pod_count; pod++)
        if (pod->topology->failed_links > 0 && podsim_is_assembled(pod, &request->shape))
            return false;
    return request->slices == 1 && is_built_in(fleet->placement);
}

bool podsim_space_place_by(const struct podsim_space *space,
                           const struct podsim_placement *placement,
                           const struct podsim_request *request, struct podsim_allocation *out,
                           struct podsim_error *err)
{
    struct attempt attempt = {space,     space->ground->fleet,       request,
                              true,      space->ground->spare_chips, .placement = placement,
                              .err = err};
    podsim_allocation_release(out);
    return find(&attempt) &&
           (attempt.count == 0 ||
            podsim_allocation_set(out, space, request, attempt.chips, attempt.count, err));
}

bool podsim_space_place(const struct podsim_space *space, const struct podsim_request *request,
                        struct podsim_allocation *out, struct podsim_error *err)
{
    bool sound = podsim_space_place_by(space, space->ground->fleet->placement, request, out, err);
    if (out->count > 0)
        out->footing->was_placed = true;
    return sound;
}

bool podsim_allocation_was_placed(const struct podsim_allocation *allocation)
{
    return allocation->footing->was_placed;
}
