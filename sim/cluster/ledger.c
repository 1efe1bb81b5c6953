/* Charges every chip-second to one account. Held and unheld chips are counted apart, so that the
 * accounts' adding up to the total is a check and not a tautology. */
#include "sim/cluster/fleet.h"

const char *const account_names[ACCOUNTS] = {
    "productive", "slowed", "padding", "startup", "checkpoint", "restore",  "lost",
    "evicted",    "detect", "down",    "drained", "fragmented", "reserved", "idle",
};

void ledger_charge_unheld(struct fleet *fleet)
{
    struct ledger *ledger = &fleet->ledger;
    double *chip_s = fleet->outcome->chip_s;
    double elapsed_s = fleet_now(fleet) - ledger->charged_s;
    chip_s[DOWN] += elapsed_s * ledger->unheld[CHIP_DOWN];
    chip_s[DRAINED] += elapsed_s * ledger->unheld[CHIP_DRAINED];
    chip_s[ledger->free_account] += elapsed_s * ledger->unheld[CHIP_USABLE];
    ledger->charged_s = fleet_now(fleet);
}

/* A job that names its chips has no shape to miss. */
static bool lacks_only_shape(const struct fleet *fleet, const struct demand *demand)
{
    return demand->request->need != PODSIM_NEED_THESE &&
           demand->least_chips <= podsim_space_free_chips(fleet->hardware->space) &&
           lacks_shape(fleet, demand->request);
}

void ledger_classify_free(struct fleet *fleet)
{
    enum account *account = &fleet->ledger.free_account;
    *account = fleet->queued_jobs > 0 ? RESERVED : IDLE;
    for (size_t i = 0; i < fleet->demands_queued.count && *account == RESERVED; i++)
        if (lacks_only_shape(fleet, fleet->demands_queued.items[i]))
            *account = FRAGMENTED;
}

void ledger_charge(struct attempt *attempt)
{
    static const enum account accounts[] = {
        [STARTING] = STARTUP, [RESTORING] = RESTORE, [SAVING] = CHECKPOINT, [BROKEN] = DETECT};
    struct fleet *fleet = attempt->fleet;
    double *chip_s = attempt->job->record->chip_s;
    double elapsed_s = fleet_now(fleet) - attempt->charged_s;
    attempt->charged_s = fleet_now(fleet);
    attempt->job->record->cost_usd +=
        elapsed_s / 3600 * attempt->held_chips * attempt->model->price;
    int unpadded = attempt->job->job_template->unpadded_chips;
    double used_chips = unpadded ? unpadded : attempt->held_chips;
    chip_s[PADDING] += elapsed_s * (attempt->held_chips - used_chips);
    if (attempt->activity != WORKING) {
        chip_s[accounts[attempt->activity]] += elapsed_s * used_chips;
        return;
    }
    /* Whether work was of use is known only at the next save, or at the end. */
    attempt->unsaved_chip_s += elapsed_s * used_chips;
    fleet->ledger.busy_energy_j +=
        elapsed_s * used_chips * (attempt->model->busy_power_w - attempt->model->idle_power_w);
}

void ledger_keep_work(struct attempt *attempt)
{
    double slowed = attempt->unsaved_chip_s - attempt->unsaved_work_chip_s;
    /* Positions carry the rounding of the whole job's length, and times that of the clock. */
    double span_s = attempt->job->record->undisturbed_s + fleet_now(attempt->fleet);
    if (slowed > 1e-9 * attempt->unsaved_chip_s + 1e-14 * span_s * attempt->chip_count) {
        attempt->job->record->chip_s[SLOWED] += slowed;
        attempt->unsaved_chip_s -= slowed;
    }
    ledger_assign_work(attempt, PRODUCTIVE);
}

void ledger_assign_work(struct attempt *attempt, enum account account)
{
    attempt->job->record->chip_s[account] += attempt->unsaved_chip_s;
    attempt->unsaved_chip_s = 0;
    attempt->unsaved_work_chip_s = 0;
}

void ledger_note_chip(struct fleet *fleet, const struct chip_change *change)
{
    const struct chip *chip = &fleet->hardware->chips[change->chip];
    struct chip_record *record = &fleet->outcome->chips[change->chip];
    int went_down = (chip->availability == CHIP_DOWN) - (change->before.availability == CHIP_DOWN);
    record->faults += chip->failed && !change->before.failed;
    record->down_s -= went_down * fleet_now(fleet); /* the end is added when it comes */
    fleet->ledger.down_chips += went_down;
    if (!fleet->tenants[change->chip]) {
        fleet->ledger.unheld[change->before.availability]--;
        fleet->ledger.unheld[chip->availability]++;
    }
}

void ledger_close(struct fleet *fleet)
{
    struct outcome *outcome = fleet->outcome;
    const struct pods *pods = &fleet->scenario->pods;
    outcome->end_s = fleet_now(fleet);
    for (size_t i = 0; i < outcome->jobs.count; i++)
        for (int account = 0; account < HELD_ACCOUNTS; account++)
            outcome->chip_s[account] += outcome->jobs.items[i]->chip_s[account];
    for (int chip = 0; chip < pods->total[UNIT_CHIP]; chip++)
        if (fleet->hardware->chips[chip].availability == CHIP_DOWN)
            outcome->chips[chip].down_s += outcome->end_s;

    outcome->energy_j = fleet->ledger.busy_energy_j;
    for (const struct pod_kind *kind = pods->kinds; kind < pods->kinds + pods->kind_count; kind++) {
        double chip_s = outcome->end_s * kind->count * kind->each[UNIT_CHIP];
        outcome->energy_j += chip_s * kind->model->idle_power_w;
        outcome->cost_usd += chip_s / 3600 * kind->model->price;
    }
}
