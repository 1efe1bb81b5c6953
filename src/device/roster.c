#include "device/roster_internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct podsim_roster *podsim_roster_create(int chips, uint64_t memory_bytes,
                                           struct podsim_error *err)
{
    if (chips < 1 || memory_bytes == 0) {
        podsim_fail(err, PODSIM_INVALID, "a roster needs at least one chip, with some memory");
        return NULL;
    }
    struct podsim_roster *roster = malloc(sizeof *roster);
    struct podsim_chip_state *states = calloc(chips, sizeof *states);
    if (!roster || !states) {
        free(roster);
        free(states);
        podsim_out_of_memory(err);
        return NULL;
    }
    for (int chip = 0; chip < chips; chip++)
        states[chip] = (struct podsim_chip_state){.status = PODSIM_CHIP_AVAILABLE, .health = 1};
    *roster =
        (struct podsim_roster){.chips = chips, .memory_bytes = memory_bytes, .states = states};
    return roster;
}

void podsim_roster_shutdown(struct podsim_roster *roster)
{
    for (size_t i = 0; i < roster->assignment_count; i++)
        free(roster->assignments[i].chips);
    free(roster->assignments);
    free(roster->states);
    *roster = (struct podsim_roster){0};
}

void podsim_roster_destroy(struct podsim_roster *roster)
{
    if (roster)
        podsim_roster_shutdown(roster);
    free(roster);
}

int podsim_roster_chips(const struct podsim_roster *roster)
{
    return roster->chips;
}

static bool is_known(const struct podsim_roster *roster, int chip)
{
    return chip >= 0 && chip < roster->chips;
}

const struct podsim_chip_state *podsim_roster_state(const struct podsim_roster *roster, int chip)
{
    return is_known(roster, chip) ? &roster->states[chip] : NULL;
}

static int is_below_zero(const struct podsim_chip_state *state)
{
    return signbit(state->load) || signbit(state->power_w);
}

static int is_loaded(const struct podsim_chip_state *state)
{
    return state->load != 0 || signbit(state->load);
}

bool podsim_roster_record(struct podsim_roster *roster, int chip, struct podsim_chip_state state)
{
    if (!is_known(roster, chip))
        return false;
    /* Comparisons, not fmin and fmax: -0 and NaN must survive, since they affect the order. */
    if (state.load < 0)
        state.load = 0;
    if (state.load > 1)
        state.load = 1;
    roster->loaded += is_loaded(&state) - is_loaded(&roster->states[chip]);
    roster->below_zero += is_below_zero(&state) - is_below_zero(&roster->states[chip]);
    roster->states[chip] = state;
    return true;
}

bool podsim_roster_usable(const struct podsim_roster *roster, int chip)
{
    return is_known(roster, chip) && roster->states[chip].status <= PODSIM_CHIP_MAINTENANCE &&
           roster->states[chip].health >= PODSIM_MIN_USABLE_HEALTH;
}

uint64_t podsim_roster_capacity(const struct podsim_roster *roster, int chip)
{
    return is_known(roster, chip) ? roster->memory_bytes : 0;
}

void podsim_roster_utilization(const struct podsim_roster *roster, double *loads)
{
    for (int chip = 0; chip < roster->chips; chip++)
        loads[chip] = roster->states[chip].load;
}

/* Where the computation is, or would go. */
static size_t find_assignment(const struct podsim_roster *roster, uint64_t computation, bool *found)
{
    size_t low = 0;
    size_t high = roster->assignment_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (roster->assignments[middle].computation < computation)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < roster->assignment_count && roster->assignments[low].computation == computation;
    return low;
}

static bool insert_at(struct podsim_roster *roster, size_t at)
{
    struct podsim_assignment *all = roster->assignments;
    if (roster->assignment_count == roster->assignment_capacity) {
        size_t capacity = 2 * roster->assignment_capacity + 4;
        all = realloc(all, capacity * sizeof *all);
        if (!all)
            return false;
        roster->assignments = all;
        roster->assignment_capacity = capacity;
    }
    memmove(all + at + 1, all + at, (roster->assignment_count++ - at) * sizeof *all);
    all[at].chips = NULL;
    return true;
}

bool podsim_roster_assign(struct podsim_roster *roster, uint64_t computation, const int *chips,
                          int count, struct podsim_error *err)
{
    if (count < 0)
        return podsim_fail(err, PODSIM_INVALID, "cannot assign %d chips", count);
    for (int i = 0; i < count; i++)
        if (!is_known(roster, chips[i]))
            return podsim_fail(err, PODSIM_INVALID, "there is no chip %d", chips[i]);

    bool found;
    size_t at = find_assignment(roster, computation, &found);
    int *copy = calloc((size_t)count + 1, sizeof *copy);
    if (!copy || (!found && !insert_at(roster, at))) {
        free(copy);
        return podsim_out_of_memory(err);
    }
    for (int i = 0; i < count; i++)
        copy[i] = chips[i];
    free(roster->assignments[at].chips);
    roster->assignments[at] = (struct podsim_assignment){computation, copy, count};
    return true;
}

const int *podsim_roster_assigned(const struct podsim_roster *roster, uint64_t computation,
                                  int *count)
{
    bool found;
    size_t at = find_assignment(roster, computation, &found);
    *count = found ? roster->assignments[at].count : 0;
    return found ? roster->assignments[at].chips : NULL;
}
