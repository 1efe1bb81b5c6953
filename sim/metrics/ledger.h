/* Charges every chip-second to one account. Held and unheld chips are counted apart, so that the
 * accounts' adding up to the total is a check and not a tautology. */
#ifndef SIM_METRICS_LEDGER_H
#define SIM_METRICS_LEDGER_H

#include "sim/hardware/hardware.h"
#include "sim/metrics/log_record.h"
#include "sim/metrics/outcome.h"

/* Only `free_account` is for others to set. */
struct ledger {
    struct outcome *outcome;
    const struct hardware *hardware;
    double now_s;
    int unheld[AVAILABILITIES];
    int down_chips;            /* held or not */
    enum account free_account; /* that usable, unheld chips are charged to now */
    double busy_energy_j;      /* beyond what idle chips draw */
};

struct ledger ledger_open(struct outcome *outcome, const struct hardware *hardware);
/* Charges the unheld chips up to this time, which the other calls then take as now. */
void ledger_advance(struct ledger *ledger, double now_s);
/* Adds up the outcome, once no job holds chips. */
void ledger_close(struct ledger *ledger);

/* `sign` is 1 when chips get their first job, and -1 when they lose their last. */
void ledger_note_holds(struct ledger *ledger, const int *chips, int count, int sign);

void ledger_note_chip(struct ledger *ledger, const struct chip_change *change, bool is_held);

/* Meters one attempt. Set the first four, and zero the rest. */
struct usage_meter {
    struct job_record *job;
    const struct device_model *device;
    int chips;
    double charged_s;
    /* Whether work was of use is known only at the next save, or at the end. */
    double unsaved_chip_s;
    double undisturbed_chip_s; /* the same work, with nothing to slow it */
};

/* Charges the time since the last call. A shared chip counts as a part in `held_chips`. */
void ledger_charge(struct ledger *ledger, struct usage_meter *meter, enum activity activity,
                   double held_chips);
void ledger_note_work(struct usage_meter *meter, double undisturbed_s);
/* Moves the unsaved work to an account. PRODUCTIVE keeps it, with any excess time as SLOWED. */
void ledger_settle_work(const struct ledger *ledger, struct usage_meter *meter,
                        enum account account);

#endif
