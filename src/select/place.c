/* Finding room for a request across the pods of a fleet. */
#include "select/bits.h"
#include "select/box.h"
#include "select/cube_search.h"
#include "select/space_internal.h"
#include "select/strategy.h"
#include "topology/internal.h"

#include <stdlib.h>
#include <string.h>

enum link_rule {
    IGNORE_LINKS,
    AVOID_FAILED_LINKS,
    ALLOW_REROUTING,
    ASSUME_CUBES_JOIN, /* and otherwise allow rerouting */
};

struct search {
    const struct podsim_space *space;
    const struct podsim_fleet *fleet;
    const struct podsim_request *request;
    bool choosing; /* or only asking whether there is room */
    int *chips;
    int count; /* found so far */
    const struct podsim_placement *placement;
    struct podsim_error *err;
    enum link_rule links;
    bool could_reroute; /* in a pod that it has tried */
    bool ignores_power;

    /* Sets of pools, in order of preference. It searches the last, and a job of several slices
     * takes what the earlier ones have first. */
    const uint64_t *choices;
    int last_choice;
};

static int room_in(const struct search *search, int pod)
{
    return search->ignores_power ? search->space->free_in_pod[pod]
                                 : podsim_space_room_in(search->space, pod);
}

static bool is_in_choice(const struct search *search, int choice, int pod)
{
    return search->choices[choice] >> search->fleet->pods[pod].pool & 1;
}

/* Keeps the error, since the caller may only have been asking what would happen if. */
static bool record_bad_choice(const struct search *search, const struct podsim_error *cause)
{
    struct podsim_error *kept = &search->space->shared->bad_choice;
    if (kept->status == PODSIM_OK)
        *kept = *cause;
    return podsim_fail(search->err, cause->status, "%s", cause->message);
}

static bool is_built_in(const struct podsim_placement *placement)
{
    size_t i = 0;
    while (podsim_placement_at(i) && podsim_placement_at(i) != placement)
        i++;
    return podsim_placement_at(i);
}

static int chips_in(const struct search *search, int pod)
{
    const int *first = search->space->shared->first_chip;
    return first[pod + 1] - first[pod];
}

static const uint64_t *free_in(const struct search *search, int pod)
{
    return search->space->free + search->space->shared->first_word[pod];
}

/* NULL unless the pod is cut, and that matters. */
static const int *parts_of(const struct search *search, int pod)
{
    if (search->links == IGNORE_LINKS || !search->fleet->pods[pod].parts)
        return NULL;
    struct podsim_pod_view view;
    podsim_space_view_pod(search->space, pod, &view);
    return view.pod.parts;
}

/* `chip` may be any number at all. */
static bool is_member(const struct search *search, int pod, const uint64_t *bits, int chip)
{
    return chip >= 0 && chip < chips_in(search, pod) && bits_has(bits, chip);
}

/* A copy of the pod's free chips to work on. The scratch bits are left clear between uses. */
static uint64_t *borrow_bits(const struct search *search, int pod)
{
    return memcpy(search->space->shared->scratch_bits, free_in(search, pod),
                  bits_words(chips_in(search, pod)) * sizeof(uint64_t));
}

static void return_bits(const struct search *search, int pod)
{
    memset(search->space->shared->scratch_bits, 0,
           bits_words(chips_in(search, pod)) * sizeof(uint64_t));
}

/* Turns the pod's own numbers for the next chips into the fleet's. */
static void accept(struct search *search, int pod, int count)
{
    int first = search->space->shared->first_chip[pod];
    int *chips = search->chips + search->count;
    for (int i = 0; search->choosing && first > 0 && i < count; i++)
        chips[i] += first;
    search->count += count;
}

/* Adds the shared chips that still have room, and returns how many candidates there are. */
static int add_shared(const struct search *search, int pod, int wanted, uint64_t *bits)
{
    uint64_t share = podsim_share_of(search->request, wanted);
    int count = 0;
    int free_left = room_in(search, pod);
    bool is_capped = free_left < search->space->free_in_pod[pod] && free_left < wanted;
    for (int chip = 0; chip < chips_in(search, pod); chip++) {
        bool room = podsim_space_can_give(search->space, pod, chip, share) &&
                    !(is_capped && bits_has(bits, chip) && free_left-- <= 0);
        bits_put(bits, chip, room);
        count += room;
    }
    return count;
}

/* Keeps the candidates in the first part of a cut pod that has enough, and returns how many. */
static int keep_one_part(const struct search *search, int pod, int wanted, uint64_t *bits)
{
    const int *parts = parts_of(search, pod);
    int end = chips_in(search, pod);
    int *sizes = memset(search->chips, 0, end * sizeof(int));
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

static bool in_one_part(const struct search *search, int pod, int count)
{
    const int *parts = parts_of(search, pod);
    for (int i = 1; parts && i < count; i++)
        if (parts[search->chips[i]] != parts[search->chips[0]])
            return false;
    return true;
}

static bool ask_strategy(const struct search *search, int index, int wanted, uint64_t *bits)
{
    const struct podsim_pod *pod = &search->fleet->pods[index];
    struct podsim_error cause;
    return podsim_strategy_ask(search->fleet->strategy, pod->topology, pod->roster, bits, wanted,
                               search->chips, &cause) ||
           record_bad_choice(search, &cause);
}

static void put_chosen(const struct search *search, int count, uint64_t *bits)
{
    for (int i = 0; i < count; i++)
        bits_put(bits, search->chips[i], true);
}

/* Ranks follow chip ids, as a runtime numbers them. */
static void sort_chosen(const struct search *search, int pod, int count, uint64_t *bits)
{
    int *chips = search->chips;
    int descents = 0;
    for (int i = 1; i < count; i++)
        descents += chips[i - 1] > chips[i];
    if (descents == 0)
        return;
    return_bits(search, pod);
    put_chosen(search, count, bits);
    podsim_bits_list(bits, chips_in(search, pod), count, chips);
}

static bool choose_among(struct search *search, int pod, int wanted, uint64_t *bits)
{
    if (!ask_strategy(search, pod, wanted, bits))
        return false;
    if (!in_one_part(search, pod, wanted)) {
        put_chosen(search, wanted, bits);
        if (keep_one_part(search, pod, wanted, bits) < wanted)
            return true;
        if (!ask_strategy(search, pod, wanted, bits))
            return false;
    }
    sort_chosen(search, pod, wanted, bits);
    accept(search, pod, wanted);
    return true;
}

/* Any `wanted` chips of the pod. Finding none is no failure. */
static bool find_any_chips(struct search *search, int pod, int wanted)
{
    bool shares = podsim_shares(search->space, search->request);
    bool enough = room_in(search, pod) >= wanted;
    bool is_cut = parts_of(search, pod);
    if (enough && !search->choosing && !is_cut)
        search->count = wanted;
    if (search->count > 0 || (!enough && !shares) || wanted > chips_in(search, pod))
        return true;

    uint64_t *bits = borrow_bits(search, pod);
    bool ok = true;
    if (!shares || add_shared(search, pod, wanted, bits) >= wanted) {
        if (search->choosing)
            ok = choose_among(search, pod, wanted, bits);
        else if (!is_cut || keep_one_part(search, pod, wanted, bits) >= wanted)
            search->count = wanted;
    }
    return_bits(search, pod);
    return ok;
}

static void find_named_chips(struct search *search)
{
    const struct podsim_request *request = search->request;
    int pod = request->chips > 0 ? podsim_space_pod_of(search->space, request->on[0]) : 0;
    int wanted = podsim_chips_wanted(&search->fleet->pods[pod], request);
    if (wanted < 1 || wanted > room_in(search, pod))
        return;
    for (int i = 0; i < wanted; i++) {
        int chip = request->on[i] - search->space->shared->first_chip[pod];
        if (!is_member(search, pod, free_in(search, pod), chip))
            return;
        search->chips[i] = chip;
    }
    if (in_one_part(search, pod, wanted))
        accept(search, pod, wanted);
}

/* By the pod's own rule for links, even if the placement was asked to avoid all that have failed.
 */
static bool check_placed(const struct search *search, int pod, const uint64_t *bits,
                         const int *chips)
{
    if (is_built_in(search->placement))
        return true;
    struct podsim_pod_view view;
    podsim_space_view_pod(search->space, pod, &view);
    const struct podsim_vacancies vacancies = {&view.pod, .bits = bits};
    const struct podsim_request *request = search->request;
    struct podsim_error problem;
    if (podsim_slice_check(&vacancies, &request->shape, request->twisted, chips, &problem))
        return true;
    struct podsim_error cause;
    podsim_fail(&cause, problem.status, "placement %s: in pod %d, %s", search->placement->name, pod,
                problem.message);
    return record_bad_choice(search, &cause);
}

/* Returns the pod itself, or `view` filled to show its links as this search should take them. */
static const struct podsim_pod *pod_for_slices(struct search *search, int index,
                                               struct podsim_pod_view *view)
{
    const struct podsim_pod *pod = &search->fleet->pods[index];
    if (pod->topology->failed_links == 0)
        return pod;
    podsim_space_view_pod(search->space, index, view);
    if (search->links == IGNORE_LINKS)
        view->topology.failed_links = 0;
    if (search->links == AVOID_FAILED_LINKS)
        view->pod.reroutes = PODSIM_REROUTES_NONE;
    search->could_reroute |= pod->reroutes != PODSIM_REROUTES_NONE;
    return &view->pod;
}

/* Each slice but the last is struck from the copy, which also keeps a user's code off the space. */
static bool place_on_copy(struct search *search, int index, int wanted,
                          struct podsim_vacancies vacancies)
{
    const struct podsim_request *request = search->request;
    int volume = wanted / request->slices;
    uint64_t *bits = borrow_bits(search, index);
    vacancies.bits = bits;
    bool ok = true;
    for (int room = room_in(search, index); search->count < wanted && room >= volume;
         room -= volume) {
        int *chips = search->chips + search->count;
        if (!search->placement->place(&vacancies, &request->shape, request->twisted, chips))
            break;
        ok = check_placed(search, index, bits, chips);
        if (!ok)
            break;
        for (int i = 0; search->count + volume < wanted && i < volume; i++)
            bits_put(bits, chips[i], false);
        accept(search, index, volume);
    }
    return_bits(search, index);
    return ok;
}

/* As many of the missing slices as the pod has room for. */
static bool find_slices_in(struct search *search, int index, int wanted)
{
    const struct podsim_request *request = search->request;
    int volume = wanted / request->slices;
    if (room_in(search, index) < volume || search->fleet->pods[index].topology->spec.switched)
        return true;
    struct podsim_pod_view view;
    const struct podsim_pod *pod = pod_for_slices(search, index, &view);
    struct podsim_vacancies vacancies = {pod, free_in(search, index), search->placement->context};
    if (!search->choosing && request->slices == 1 && pod->topology->failed_links == 0) {
        search->count =
            podsim_slice_has_room(&vacancies, &request->shape, request->twisted) * volume;
        return true;
    }

    if (search->links == ASSUME_CUBES_JOIN && podsim_is_assembled(pod, &request->shape)) {
        search->count = podsim_has_enough_cubes(&vacancies, &request->shape) * volume;
        return true;
    }

    /* A user's placement may search slowly, and a search in vain is the longest. */
    if (!is_built_in(search->placement) &&
        !podsim_slice_has_room(&vacancies, &request->shape, request->twisted))
        return true;

    if (request->slices > 1 || !is_built_in(search->placement))
        return place_on_copy(search, index, wanted, vacancies);
    if (search->placement->place(&vacancies, &request->shape, request->twisted, search->chips))
        accept(search, index, volume);
    return true;
}

/* The pod of these kinds to try after `previous`, or -1. */
static int next_pod(const struct search *search, uint64_t kinds, int previous)
{
    const struct podsim_pod *pods = search->fleet->pods;
    bool by_room = search->choosing && search->placement->fullest_pod_first;
    const int *room = search->space->free_in_pod;
    int least = podsim_shape_volume(&search->request->shape);
    int best = -1;
    for (int pod = by_room ? 0 : previous + 1; pod < search->fleet->pod_count; pod++) {
        if (!(kinds >> pods[pod].kind & 1))
            continue;
        if (!by_room)
            return pod;
        bool is_later = previous < 0 || room[pod] > room[previous] ||
                        (room[pod] == room[previous] && pod > previous);
        if (is_later && room[pod] >= least && (best < 0 || room[pod] < room[best]))
            best = pod;
    }
    return best;
}

static bool find_slices_of_kind(struct search *search, int kind, int wanted)
{
    uint64_t kinds = (uint64_t)1 << kind;
    int last = search->last_choice;
    for (int choice = search->request->slices > 1 ? 0 : last; choice <= last; choice++)
        for (int pod = next_pod(search, kinds, -1); pod >= 0 && search->count < wanted;
             pod = next_pod(search, kinds, pod))
            if (is_in_choice(search, choice, pod) && !find_slices_in(search, pod, wanted))
                return false;
    return true;
}

static bool find_slices(struct search *search)
{
    if (search->request->slices > 1 && search->links != IGNORE_LINKS &&
        !podsim_space_network_works(search->space))
        return true;
    const struct podsim_pod *pods = search->fleet->pods;
    int wanted = search->request->slices * podsim_shape_volume(&search->request->shape);
    uint64_t kinds = ~search->request->barred_kinds;
    for (int lead = next_pod(search, kinds, -1); lead >= 0; lead = next_pod(search, kinds, lead)) {
        if (!is_in_choice(search, search->last_choice, lead))
            continue;
        kinds &= ~((uint64_t)1 << pods[lead].kind);
        if (!find_slices_of_kind(search, pods[lead].kind, wanted))
            return false;
        if (search->count == wanted)
            return true;
        search->count = 0;
    }
    return true;
}

static bool find(struct search *search)
{
    if (search->request->need == PODSIM_NEED_THESE) {
        find_named_chips(search);
        return true;
    }
    if (search->request->need == PODSIM_NEED_SLICE)
        return find_slices(search);
    for (int pod = 0; pod < search->fleet->pod_count && search->count == 0; pod++) {
        int wanted = podsim_chips_wanted(&search->fleet->pods[pod], search->request);
        if (wanted > 0 && is_in_choice(search, search->last_choice, pod) &&
            !find_any_chips(search, pod, wanted))
            return false;
    }
    return true;
}

static bool is_found(const struct podsim_space *space, const struct podsim_request *request,
                     enum link_rule links, bool ignores_power)
{
    /* Whether a job can ever run must not rest on a user's placement. */
    const struct podsim_placement *own = space->shared->fleet->placement;
    bool is_own_needed = request->slices > 1 && is_built_in(own);
    struct search search = {space,
                            space->shared->fleet,
                            request,
                            .chips = space->shared->scratch_chips,
                            .placement = is_own_needed ? own : podsim_placement_at(0),
                            .links = links,
                            .ignores_power = ignores_power,
                            .choices = &(uint64_t){~request->barred_pools}};
    return find(&search) && search.count > 0;
}

bool podsim_space_has_room(const struct podsim_space *space, const struct podsim_request *request)
{
    return is_found(space, request, IGNORE_LINKS, false);
}

bool podsim_space_fits(const struct podsim_space *space, const struct podsim_request *request)
{
    return is_found(space, request, ALLOW_REROUTING, false);
}

bool podsim_space_lacks_only_power(const struct podsim_space *space,
                                   const struct podsim_request *request)
{
    return space->shared->has_power_caps && is_found(space, request, ALLOW_REROUTING, true) &&
           !podsim_space_fits(space, request);
}

bool podsim_space_may_have_room(const struct podsim_space *space,
                                const struct podsim_request *request)
{
    struct podsim_request one = *request;
    one.slices = 1;
    return podsim_space_has_room(space, &one);
}

bool podsim_space_may_fit(const struct podsim_space *space, const struct podsim_request *request)
{
    struct podsim_request one = *request;
    one.slices = 1;
    return is_found(space, &one, ASSUME_CUBES_JOIN, false);
}

bool podsim_space_search_is_complete(const struct podsim_space *space,
                                     const struct podsim_request *request)
{
    const struct podsim_fleet *fleet = space->shared->fleet;
    if (request->need != PODSIM_NEED_SLICE)
        return true;
    /* Not every choice of cubes is tried against failed links. */
    for (const struct podsim_pod *pod = fleet->pods; pod < fleet->pods + fleet->pod_count; pod++)
        if (pod->topology->failed_links > 0 && podsim_is_assembled(pod, &request->shape))
            return false;
    return request->slices == 1 && is_built_in(fleet->placement);
}

/* Returns how many sets of pools there are. Some may be empty. */
static int list_choices(const struct podsim_space *space, const struct podsim_request *request,
                        uint64_t choices[WORD_BITS + 2])
{
    uint64_t left = space->pools & ~request->barred_pools;
    int count = 0;
    for (; count < request->preferred_count && count < WORD_BITS; count++) {
        choices[count] = left & bits_mask(request->preferred_pools[count]);
        left &= ~choices[count];
    }
    choices[count++] = left & ~space->shared->fleet->on_demand_pools;
    choices[count++] = left & space->shared->fleet->on_demand_pools;
    return count;
}

/* Slices go round a failed link only if they have nowhere better in these pools. */
static bool find_in_choice(struct search *search, int choice)
{
    search->last_choice = choice;
    search->links = AVOID_FAILED_LINKS;
    search->could_reroute = false;
    if (!find(search))
        return false;
    search->links = ALLOW_REROUTING;
    return search->count > 0 || !search->could_reroute || find(search);
}

bool podsim_space_place_by(const struct podsim_space *space,
                           const struct podsim_placement *placement,
                           const struct podsim_request *request, struct podsim_allocation *out,
                           struct podsim_error *err)
{
    uint64_t choices[WORD_BITS + 2];
    int count = list_choices(space, request, choices);
    struct search search = {space,
                            space->shared->fleet,
                            request,
                            true,
                            space->shared->scratch_chips,
                            .placement = placement,
                            .err = err,
                            .choices = choices};
    podsim_allocation_release(out);
    bool ok = true;
    for (int choice = 0; ok && search.count == 0 && choice < count; choice++)
        ok = !choices[choice] || find_in_choice(&search, choice);
    if (!ok || search.count == 0)
        return ok;
    if (!podsim_allocation_set(out, space, request, search.chips, search.count, err))
        return false;
    if (request->need == PODSIM_NEED_SLICE) {
        out->footing->shape = request->shape;
        out->footing->twisted = request->twisted;
    }
    return true;
}

bool podsim_space_place(const struct podsim_space *space, const struct podsim_request *request,
                        struct podsim_allocation *out, struct podsim_error *err)
{
    bool ok = podsim_space_place_by(space, space->shared->fleet->placement, request, out, err);
    if (out->count > 0)
        out->footing->was_placed = true;
    return ok;
}

bool podsim_allocation_was_placed(const struct podsim_allocation *allocation)
{
    return allocation->footing->was_placed;
}

bool podsim_allocation_arrange(struct podsim_allocation *allocation,
                               const struct podsim_space *space,
                               const struct podsim_request *request, struct podsim_error *err)
{
    struct podsim_space *only = podsim_space_clone(space, err);
    if (!only)
        return false;
    const struct podsim_space_shared *shared = space->shared;
    memset(only->free, 0, shared->first_word[shared->fleet->pod_count] * sizeof *only->free);
    memset(only->free_in_pod, 0, shared->fleet->pod_count * sizeof *only->free_in_pod);
    for (int i = 0; i < allocation->footing->count; i++) {
        const struct podsim_word_mask *mask = &allocation->footing->masks[i];
        only->free[mask->word] = mask->bits;
        only->free_in_pod[mask->pod] += bits_in(mask->bits);
    }
    struct podsim_allocation arranged = {0};
    bool ok = podsim_space_place_by(only, podsim_placement_at(0), request, &arranged, err);
    if (arranged.count == allocation->count) {
        podsim_allocation_release(allocation);
        *allocation = arranged;
    } else {
        podsim_allocation_release(&arranged);
    }
    podsim_space_destroy(only);
    return ok;
}
