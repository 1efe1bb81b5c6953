#include "sim/metrics/ledger.h"

struct ledger ledger_open(struct outcome *outcome, const struct hardware *hardware)
{
    int chips = hardware->config.pods->total[UNIT_CHIP];
    outcome->chips = allocate(chips, sizeof *outcome->chips);
    return (struct ledger){outcome, hardware, .unheld[CHIP_USABLE] = chips, .free_account = IDLE};
}

void ledger_advance(struct ledger *ledger, double now_s)
{
    double *chip_s = ledger->outcome->chip_s;
    double elapsed_s = now_s - ledger->now_s;
    chip_s[DOWN] += elapsed_s * ledger->unheld[CHIP_DOWN];
    chip_s[DRAINED] += elapsed_s * ledger->unheld[CHIP_DRAINED];
    chip_s[ledger->free_account] += elapsed_s * ledger->unheld[CHIP_USABLE];
    ledger->now_s = now_s;
}

void ledger_note_holds(struct ledger *ledger, const int *chips, int count, int sign)
{
    const struct chip *states = ledger->hardware->chips;
    struct chip_record *records = ledger->outcome->chips;
    double change_s = sign * ledger->now_s; /* the other end of each hold makes up the difference */
    for (int i = 0; i < count; i++) {
        ledger->unheld[states[chips[i]].availability] -= sign;
        records[chips[i]].held_s -= change_s;
    }
}

void ledger_note_chip(struct ledger *ledger, const struct chip_change *change, bool is_held)
{
    const struct chip *chip = &ledger->hardware->chips[change->chip];
    struct chip_record *record = &ledger->outcome->chips[change->chip];
    int went_down = (chip->availability == CHIP_DOWN) - (change->before.availability == CHIP_DOWN);
    record->faults += chip->failed && !change->before.failed;
    record->down_s -= went_down * ledger->now_s; /* the end is added when it comes */
    ledger->down_chips += went_down;
    if (!is_held) {
        ledger->unheld[change->before.availability]--;
        ledger->unheld[chip->availability]++;
    }
}

void ledger_charge(struct ledger *ledger, struct usage_meter *meter, enum activity activity,
                   double held_chips)
{
    static const enum account accounts[] = {
        [STARTING] = STARTUP, [RESTORING] = RESTORE, [SAVING] = CHECKPOINT, [BROKEN] = DETECT};
    struct job_record *job = meter->job;
    double elapsed_s = ledger->now_s - meter->charged_s;
    meter->charged_s = ledger->now_s;
    job->cost_usd += elapsed_s / 3600 * held_chips * meter->device->price;

    int unpadded = job->job_template->unpadded_chips;
    double used_chips = unpadded ? unpadded : held_chips;
    job->chip_s[PADDING] += elapsed_s * (held_chips - used_chips);
    if (activity != WORKING) {
        job->chip_s[accounts[activity]] += elapsed_s * used_chips;
        return;
    }
    meter->unsaved_chip_s += elapsed_s * used_chips;
    ledger->busy_energy_j +=
        elapsed_s * used_chips * (meter->device->busy_power_w - meter->device->idle_power_w);
}

void ledger_note_work(struct usage_meter *meter, double undisturbed_s)
{
    int unpadded = meter->job->job_template->unpadded_chips;
    meter->undisturbed_chip_s += undisturbed_s * (unpadded ? unpadded : meter->chips);
}

void ledger_settle_work(const struct ledger *ledger, struct usage_meter *meter,
                        enum account account)
{
    double slowed = meter->unsaved_chip_s - meter->undisturbed_chip_s;
    /* Progress carries the rounding of the whole job's length, and times that of the clock. */
    double span_s = meter->job->undisturbed_s + ledger->now_s;
    if (account == PRODUCTIVE &&
        slowed > 1e-9 * meter->unsaved_chip_s + 1e-14 * span_s * meter->chips) {
        meter->job->chip_s[SLOWED] += slowed;
        meter->unsaved_chip_s -= slowed;
    }
    meter->job->chip_s[account] += meter->unsaved_chip_s;
    meter->unsaved_chip_s = 0;
    meter->undisturbed_chip_s = 0;
}

void ledger_close(struct ledger *ledger)
{
    struct outcome *outcome = ledger->outcome;
    const struct pods *pods = ledger->hardware->config.pods;
    outcome->end_s = ledger->now_s;
    for (size_t i = 0; i < outcome->jobs.count; i++)
        for (int account = 0; account < HELD_ACCOUNTS; account++)
            outcome->chip_s[account] += outcome->jobs.items[i]->chip_s[account];
    for (int chip = 0; chip < pods->total[UNIT_CHIP]; chip++)
        if (ledger->hardware->chips[chip].availability == CHIP_DOWN)
            outcome->chips[chip].down_s += outcome->end_s;

    outcome->energy_j = ledger->busy_energy_j;
    for (const struct pod_kind *kind = pods->kinds; kind < pods->kinds + pods->kind_count; kind++) {
        double chip_s = outcome->end_s * kind->count * kind->each[UNIT_CHIP];
        outcome->energy_j += chip_s * kind->model->idle_power_w;
        outcome->cost_usd += chip_s / 3600 * kind->model->price;
    }
}
