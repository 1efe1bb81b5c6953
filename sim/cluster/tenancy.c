/* Which jobs hold which chips. */
#include "sim/cluster/fleet.h"

#include <math.h>
#include <stdlib.h>

bool tenancy_is_shared(const struct attempt *attempt)
{
    return attempt->fleet->scenario->scheduling.sharing &&
           attempt->job->job_template->request->need == PODSIM_NEED_MEMORY;
}

/* Pauses those on a shared chip, and gives each its part of the chip, or takes that back. */
static void divide(const struct fleet *fleet, int chip, int sign)
{
    for (const struct tenancy *tenancy = fleet->tenants[chip]; tenancy; tenancy = tenancy->next) {
        attempt_pause(tenancy->attempt);
        tenancy->attempt->held_chips += (double)sign / fleet->sharers[chip];
    }
}

static void note_use(struct fleet *fleet, int chip, int sign)
{
    fleet->ledger.unheld[fleet->hardware->chips[chip].availability] -= sign;
    fleet->outcome->chips[chip].held_s -= sign * fleet_now(fleet);
}

static double load_a_chip(const struct attempt *attempt)
{
    return (double)attempt->job->job_template->request->memory_bytes / attempt->chip_count /
           (double)attempt->model->hbm;
}

void tenancy_begin(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    bool shared = tenancy_is_shared(attempt);
    attempt->held_chips = shared ? 0 : attempt->chip_count;
    attempt->tenancies = allocate(shared ? attempt->chip_count : 1, sizeof *attempt->tenancies);
    attempt->tenancies->attempt = attempt;
    for (int i = 0; i < attempt->chip_count; i++) {
        int chip = attempt->chips[i];
        struct tenancy **tenants = &fleet->tenants[chip];
        fleet->outcome->chips[chip].jobs++;
        if (!*tenants)
            note_use(fleet, chip, 1);
        if (!shared) {
            *tenants = attempt->tenancies;
            continue;
        }
        divide(fleet, chip, -1);
        fleet->sharers[chip]++;
        attempt->tenancies[i] = (struct tenancy){attempt, *tenants};
        *tenants = &attempt->tenancies[i];
        divide(fleet, chip, 1);
        hardware_add_shared_load(fleet->hardware, chip, load_a_chip(attempt));
    }
}

static void leave_shared(const struct attempt *attempt, int chip)
{
    divide(attempt->fleet, chip, -1);
    attempt->fleet->sharers[chip]--;
    struct tenancy **link = &attempt->fleet->tenants[chip];
    while (*link && (*link)->attempt != attempt)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
    divide(attempt->fleet, chip, 1);
    hardware_add_shared_load(attempt->fleet->hardware, chip, -load_a_chip(attempt));
}

void tenancy_end(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    bool shared = tenancy_is_shared(attempt);
    for (int i = 0; i < attempt->chip_count; i++) {
        int chip = attempt->chips[i];
        if (shared)
            leave_shared(attempt, chip);
        else
            fleet->tenants[chip] = NULL;
        if (!fleet->tenants[chip])
            note_use(fleet, chip, -1);
    }
    free(attempt->tenancies);
}

double tenancy_speed(const struct attempt *attempt, const struct hardware *hardware)
{
    const struct fleet *fleet = attempt->fleet;
    const struct int_list *slow = &hardware->slow_chips;
    /* Either list will do, so a large job goes by the few slow chips. */
    bool by_own = tenancy_is_shared(attempt) || (size_t)attempt->chip_count < slow->count;
    const int *chips = by_own ? attempt->chips : slow->items;
    double slowest = 1;
    for (int i = 0; i < (by_own ? attempt->chip_count : (int)slow->count); i++) {
        const struct tenancy *tenant = fleet->tenants[chips[i]];
        if (by_own || (tenant && tenant->attempt == attempt))
            slowest =
                fmin(slowest, hardware->chips[chips[i]].speed / fmax(1, fleet->sharers[chips[i]]));
    }
    /* Any slower, and times would overflow; nothing would end before the horizon anyway. */
    return slowest > 1e-30 ? slowest : 0;
}
