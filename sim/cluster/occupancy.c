#include "sim/cluster/occupancy.h"

#include <stdlib.h>

struct occupancy {
    struct run_context *run;
    struct holder **holders; /* by chip */
    int *sharers;            /* by chip: its holders that share it */
    /* Those that share nothing are listed by chip only when a fault asks who holds one. */
    LIST(struct holding *) unlisted;
};

struct occupancy *occupancy_create(struct run_context *run)
{
    int chips = run->config.pods->total[UNIT_CHIP];
    const struct occupancy occupancy = {run, allocate(chips, sizeof(struct holder *)),
                                        .sharers = allocate(chips, sizeof(int))};
    return duplicate(&occupancy, 1, sizeof occupancy);
}

void occupancy_destroy(struct occupancy *occupancy)
{
    free(occupancy->holders);
    free(occupancy->sharers);
    free(occupancy->unlisted.items);
    free(occupancy);
}

/* For chips that are not shared. NULL frees them. */
static void set_only_holder(struct occupancy *occupancy, const struct holding *holding,
                            struct holder *holder)
{
    struct holder **holders = occupancy->holders;
#pragma GCC unroll 4
    for (const int *chip = holding->chips, *end = chip + holding->count; chip < end; chip++)
        holders[*chip] = holder;
}

const struct holder *occupancy_holders(struct occupancy *occupancy, int chip)
{
    while (occupancy->unlisted.count > 0) {
        struct holding *holding = occupancy->unlisted.items[--occupancy->unlisted.count];
        holding->unlisted_place = 0;
        holding->holders = duplicate(&(struct holder){holding, NULL}, 1, sizeof(struct holder));
        set_only_holder(occupancy, holding, holding->holders);
    }
    return occupancy->holders[chip];
}

/* Gives each holder its part of a shared chip, or takes that back. */
static void divide(const struct occupancy *occupancy, int chip, int sign)
{
    for (const struct holder *it = occupancy->holders[chip]; it; it = it->next)
        it->holding->held_chips += (double)sign / occupancy->sharers[chip];
}

static void join_shared(struct occupancy *occupancy, struct holder *holder, int chip)
{
    if (!occupancy->holders[chip])
        ledger_note_holds(&occupancy->run->ledger, &chip, 1, 1);
    divide(occupancy, chip, -1);
    occupancy->sharers[chip]++;
    holder->next = occupancy->holders[chip];
    occupancy->holders[chip] = holder;
    divide(occupancy, chip, 1);
    hardware_add_shared_load(occupancy->run->hardware, chip, holder->holding->memory_load);
}

void occupancy_take(struct occupancy *occupancy, struct holding *holding)
{
    const int *chips = holding->chips;
    int count = holding->count;

    if (holding->is_shared) {
        holding->holders = allocate(count, sizeof *holding->holders);
        for (int i = 0; i < count; i++) {
            holding->holders[i].holding = holding;
            join_shared(occupancy, &holding->holders[i], chips[i]);
        }
        return;
    }
    holding->held_chips = count;
    holding->holders = NULL;
    APPEND(occupancy->unlisted, holding);
    holding->unlisted_place = occupancy->unlisted.count;
    ledger_note_holds(&occupancy->run->ledger, chips, count, 1);
}

static void leave_unshared(struct occupancy *occupancy, const struct holding *holding)
{
    ledger_note_holds(&occupancy->run->ledger, holding->chips, holding->count, -1);
    if (holding->unlisted_place == 0) {
        set_only_holder(occupancy, holding, NULL);
        return;
    }
    struct holding *last = occupancy->unlisted.items[--occupancy->unlisted.count];
    last->unlisted_place = holding->unlisted_place;
    occupancy->unlisted.items[last->unlisted_place - 1] = last;
}

static void leave_shared(struct occupancy *occupancy, const struct holding *holding, int chip)
{
    divide(occupancy, chip, -1);
    occupancy->sharers[chip]--;
    struct holder **link = &occupancy->holders[chip];
    while (*link && (*link)->holding != holding)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
    divide(occupancy, chip, 1);
    hardware_add_shared_load(occupancy->run->hardware, chip, -holding->memory_load);
    if (!occupancy->holders[chip])
        ledger_note_holds(&occupancy->run->ledger, &chip, 1, -1);
}

void occupancy_give_back(struct occupancy *occupancy, struct holding *holding)
{
    for (int i = 0; holding->is_shared && i < holding->count; i++)
        leave_shared(occupancy, holding, holding->chips[i]);
    if (!holding->is_shared)
        leave_unshared(occupancy, holding);
    free(holding->holders);
}

double occupancy_chip_speed(const struct occupancy *occupancy, int chip,
                            const struct hardware *hardware)
{
    return hardware->chips[chip].speed / fmax(1, occupancy->sharers[chip]);
}

double occupancy_speed(struct occupancy *occupancy, const struct holding *holding,
                       const struct hardware *hardware)
{
    const struct int_list *slow = &hardware->slow_chips;
    /* Either list will do, so a large job goes by the few slow chips. */
    bool by_own = holding->is_shared || (size_t)holding->count < slow->count;
    const int *chips = by_own ? holding->chips : slow->items;
    double slowest = 1;
    for (int i = 0; i < (by_own ? holding->count : (int)slow->count); i++) {
        const struct holder *holder = by_own ? NULL : occupancy_holders(occupancy, chips[i]);
        if (by_own || (holder && holder->holding == holding))
            slowest = fmin(slowest, occupancy_chip_speed(occupancy, chips[i], hardware));
    }
    /* Any slower, and times would overflow; nothing would end before the horizon anyway. */
    return slowest > 1e-30 ? slowest : 0;
}
