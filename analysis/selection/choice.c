#include "analysis/selection/choice.h"

#include "sim/plugin/catalog.h"

#include <glib.h>
#include <string.h>

struct chooser {
    const struct scenario *scenario;
    uint64_t bytes;
    struct chip_view *views; /* of the whole fleet */
    int *order;              /* room for a pod's chips */
};

static bool select_in(const struct chooser *chooser, struct unit_location pod,
                      struct podsim_selection *out, struct podsim_error *err)
{
    int chips = pod.kind->each[UNIT_CHIP];
    struct podsim_roster *roster = podsim_roster_create(chips, pod.kind->model->hbm, err);
    if (!roster)
        return false;
    for (int chip = 0; chip < chips; chip++)
        podsim_roster_record(roster, chip, chooser->views[pod.first_chip + chip].state);
    bool selected = podsim_select(chooser->scenario->scheduling.selection, pod.kind->wiring, roster,
                                  chooser->bytes, chooser->order, out, err);
    podsim_roster_destroy(roster);
    return selected;
}

static bool is_answer(enum podsim_status status)
{
    return status == PODSIM_OK || status == PODSIM_NO_USABLE_DEVICE ||
           status == PODSIM_INSUFFICIENT_MEMORY;
}

static bool find_pod(const struct chooser *chooser, struct choice *best, struct podsim_error *err)
{
    const struct pods *pods = &chooser->scenario->pods;
    for (int pod = 0; pod < pods->total[UNIT_POD]; pod++) {
        struct choice choice = {.pod = pods_find(pods, UNIT_POD, pod)};
        bool suffices = select_in(chooser, choice.pod, &choice.selection, &choice.failure);
        if (!is_answer(choice.failure.status)) {
            *err = choice.failure;
            return false;
        }
        if (pod == 0 || suffices || choice.selection.covered_bytes > best->selection.covered_bytes)
            *best = choice;
        if (suffices)
            break;
    }
    return true;
}

/* Why the strategy ranks `other` behind the last chip that it chose. */
static enum verdict compare(const struct podsim_strategy *strategy, const struct candidate *last,
                            const struct candidate *other)
{
    if (catalog_user_algorithm(strategy))
        return PASSED_OVER;
    if (strcmp(strategy->name, "round_robin") == 0)
        return HIGHER_ID;
    if (strcmp(strategy->name, "locality_aware") == 0)
        return other->hops > last->hops ? MORE_HOPS : HIGHER_ID;
    if (strcmp(strategy->name, "power_aware") == 0)
        return other->state.power_w > last->state.power_w ? MORE_POWER : HIGHER_ID;
    return other->state.load > last->state.load ? MORE_LOAD : HIGHER_ID;
}

static enum verdict judge(const struct chooser *chooser, const struct choice *choice,
                          const struct candidate *candidate)
{
    int count = choice->selection.count;
    if (!chooser->views[candidate->chip].usable)
        return candidate->state.status >= PODSIM_CHIP_ERROR ? BAD_STATUS : UNHEALTHY;
    if (count == 0)
        return TOO_FEW;
    if (choice->candidates.count < (size_t)count)
        return CHOSEN;
    return compare(chooser->scenario->scheduling.selection, &choice->candidates.items[count - 1],
                   candidate);
}

/* `chip` and `anchor` are numbered within the pod. */
static void add_candidate(const struct chooser *chooser, int chip, int anchor,
                          struct choice *choice)
{
    struct candidate candidate = {
        .chip = choice->pod.first_chip + chip,
        .state = chooser->views[choice->pod.first_chip + chip].state,
        .hops = anchor < 0 ? -1 : podsim_topology_distance(choice->pod.kind->wiring, anchor, chip),
    };
    candidate.verdict = judge(chooser, choice, &candidate);
    APPEND(choice->candidates, candidate);
}

static void list_candidates(const struct chooser *chooser, struct choice *choice)
{
    const struct chip_view *views = chooser->views + choice->pod.first_chip;
    int chips = choice->pod.kind->each[UNIT_CHIP];
    int anchor = -1;
    for (int chip = 0; chip < chips && anchor < 0; chip++)
        if (views[chip].usable)
            anchor = chip;

    g_autofree bool *chosen = allocate(chips, sizeof *chosen);
    for (int i = 0; i < choice->selection.count; i++) {
        chosen[chooser->order[i]] = true;
        add_candidate(chooser, chooser->order[i], anchor, choice);
    }
    for (int chip = 0; chip < chips; chip++)
        if (views[chip].usable && !chosen[chip])
            add_candidate(chooser, chip, anchor, choice);
    for (int chip = 0; chip < chips; chip++)
        if (!views[chip].usable && !chosen[chip])
            add_candidate(chooser, chip, anchor, choice);
}

bool choice_make(const struct scenario *scenario, double time_s, uint64_t bytes, struct choice *out,
                 struct podsim_error *err)
{
    *out = (struct choice){0};
    int chips = scenario->pods.total[UNIT_CHIP];
    g_autofree struct chip_view *views = allocate(chips, sizeof *views);
    g_autofree int *order = allocate(chips, sizeof *order);
    const struct chooser chooser = {scenario, bytes, views, order};
    if (!view_chips_at(scenario_cluster(scenario), time_s, views, err) ||
        !find_pod(&chooser, out, err))
        return false;
    list_candidates(&chooser, out);
    return true;
}
