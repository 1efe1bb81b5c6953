#include "sim/metrics/ledger.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static const struct pods *pods_of(const struct ledger *ledger)
{
    return ledger->hardware->config.pods;
}

static void add_period(const struct ledger *ledger)
{
    for (int pool = 0; isfinite(ledger->period_s) && pool < pods_of(ledger)->kind_count; pool++)
        APPEND(ledger->outcome->periods, (struct usage){0});
}

struct ledger ledger_open(struct outcome *outcome, const struct hardware *hardware,
                          bool follows_chips, double period_s)
{
    const struct pods *pods = hardware->config.pods;
    int chips = pods->total[UNIT_CHIP];
    outcome->chips = allocate(chips, sizeof *outcome->chips);
    outcome->held_s = allocate(chips, sizeof *outcome->held_s);
    outcome->starts = allocate(chips, sizeof *outcome->starts);
    outcome->pools = allocate(pods->kind_count, sizeof *outcome->pools);
    struct ledger ledger = {outcome,
                            hardware,
                            follows_chips,
                            period_s,
                            .unheld[CHIP_USABLE] = chips,
                            .chips[CHIP_USABLE] = chips};
    for (int pool = 0; pool < pods->kind_count; pool++)
        ledger.pools[pool] = (struct pool_state){
            .unheld[CHIP_USABLE] = pool_chips(&pods->kinds[pool]), .free_account = IDLE};
    add_period(&ledger);
    return ledger;
}

struct ledger_span ledger_span_in(const struct ledger *ledger, int period, double from_s)
{
    double start_s = period > 0 ? period * ledger->period_s : 0;
    double end_s = period < ledger->period ? (period + 1) * ledger->period_s : ledger->now_s;
    return (struct ledger_span){period, end_s - (from_s > start_s ? from_s : start_s)};
}

struct ledger_span ledger_first_span(const struct ledger *ledger, double from_s)
{
    int period = ledger->period;
    while (period > 0 && period * ledger->period_s > from_s)
        period--;
    return ledger_span_in(ledger, period, from_s);
}

static void add_at(struct usage *usage, size_t offset, double amount)
{
    *(double *)((char *)usage + offset) += amount;
}

void ledger_add(const struct ledger *ledger, struct ledger_place place, int period, size_t offset,
                double amount)
{
    struct outcome *outcome = ledger->outcome;
    FOR_EACH_POOL (pool, ledger, place) {
        double part = amount * ledger_share(place, pool);
        add_at(&outcome->pools[pool], offset, part);
        if (outcome->periods.count > 0)
            add_at(&outcome->periods.items[period * pods_of(ledger)->kind_count + pool], offset,
                   part);
    }
}

void ledger_add_since(const struct ledger *ledger, struct ledger_place place, double from_s,
                      size_t offset, double per_s)
{
    if (per_s == 0)
        return;
    FOR_EACH_SPAN (span, ledger, from_s)
        ledger_add(ledger, place, span.period, offset, span.length_s * per_s);
}

static int unheld_chips(const struct pool_state *state)
{
    int chips = 0;
    for (enum chip_availability availability = 0; availability < AVAILABILITIES; availability++)
        chips += state->unheld[availability];
    return chips;
}

/* Out of service, or on demand and not held. */
static int absent_chips(const struct ledger *ledger, int pool)
{
    const struct pool_state *state = &ledger->pools[pool];
    return pods_of(ledger)->kinds[pool].billing == BILLING_ON_DEMAND ? unheld_chips(state)
                                                                     : state->unheld[CHIP_ABSENT];
}

int ledger_idle_chips(const struct ledger *ledger, int pool)
{
    return unheld_chips(&ledger->pools[pool]) - absent_chips(ledger, pool);
}

int ledger_held_chips(const struct ledger *ledger, int pool)
{
    return pool_chips(&pods_of(ledger)->kinds[pool]) - unheld_chips(&ledger->pools[pool]);
}

double ledger_power_w(const struct ledger *ledger, int pool)
{
    const struct pod_kind *kind = &pods_of(ledger)->kinds[pool];
    const struct device_model *device = kind->model;
    /* The count is a running sum of fractions. */
    double busy_chips = rint(ledger->pools[pool].busy_chips * 1024) / 1024;
    return (pool_chips(kind) - absent_chips(ledger, pool)) * device->idle_power_w +
           busy_chips * (device->busy_power_w - device->idle_power_w);
}

static void note_power(struct ledger *ledger, double elapsed_s)
{
    double *peaks = ledger->outcome->peak_power_w;
    double fleet_w = 0;
    for (int pool = 0; pool < pods_of(ledger)->kind_count; pool++) {
        double power_w = ledger_power_w(ledger, pool);
        peaks[pool] = MAX(peaks[pool], power_w);
        fleet_w += power_w;
    }
    peaks[MAX_POD_KINDS] = MAX(peaks[MAX_POD_KINDS], fleet_w);
    ledger->energy_j += fleet_w * elapsed_s;
}

static void charge_unheld(const struct ledger *ledger, int pool, double elapsed_s,
                          struct usage *usage)
{
    const struct pool_state *state = &ledger->pools[pool];
    usage->chip_s[ABSENT] += elapsed_s * absent_chips(ledger, pool);
    if (pods_of(ledger)->kinds[pool].billing == BILLING_ON_DEMAND)
        return;
    usage->chip_s[DOWN] += elapsed_s * state->unheld[CHIP_DOWN];
    usage->chip_s[DRAINED] += elapsed_s * state->unheld[CHIP_DRAINED];
    usage->chip_s[state->free_account] += elapsed_s * state->unheld[CHIP_USABLE];
}

void ledger_advance(struct ledger *ledger, double now_s)
{
    double from_s = ledger->now_s;
    ledger->now_s = now_s;
    if (now_s == from_s)
        return;
    note_power(ledger, now_s - from_s);
    /* An end that misses a period's only by rounding begins no other. */
    for (; (ledger->period + 1) * ledger->period_s < now_s * (1 - 1e-12); ledger->period++)
        add_period(ledger);
}

/* Most instants change nothing of the unheld chips, so they are charged only before a change. */
static void charge_all_unheld(struct ledger *ledger)
{
    struct outcome *outcome = ledger->outcome;
    int pools = pods_of(ledger)->kind_count;
    double from_s = ledger->unheld_since_s;
    if (from_s == ledger->now_s)
        return;
    ledger->unheld_since_s = ledger->now_s;
    for (int pool = 0; pool < pools; pool++)
        charge_unheld(ledger, pool, ledger->now_s - from_s, &outcome->pools[pool]);
    if (outcome->periods.count == 0)
        return;
    FOR_EACH_SPAN (span, ledger, from_s)
        for (int pool = 0; pool < pools; pool++)
            charge_unheld(ledger, pool, span.length_s,
                          &outcome->periods.items[span.period * pools + pool]);
}

void ledger_set_free_account(struct ledger *ledger, int pool, enum account account)
{
    if (account != ledger->pools[pool].free_account)
        charge_all_unheld(ledger);
    ledger->pools[pool].free_account = account;
}

/* How many chips at the head of the list are in one pool, which it stores. */
static int chips_in_first_pool(const struct pods *pods, const int *chips, int count, int *pool)
{
    *pool = 0;
    if (pods->kind_count == 1)
        return count;
    *pool = pods_pool_of(pods, UNIT_CHIP, chips[0]);
    int first = pods->kinds[*pool].first[UNIT_CHIP];
    int end = first + pool_chips(&pods->kinds[*pool]);
    int within = 1;
    while (within < count && chips[within] >= first && chips[within] < end)
        within++;
    return within;
}

static void note_unheld(struct ledger *ledger, int pool, enum chip_availability availability,
                        int change)
{
    ledger->unheld[availability] += change;
    ledger->pools[pool].unheld[availability] += change;
}

/* Moves those that are not usable out of `held[CHIP_USABLE]`. */
static void count_unusable(struct ledger *ledger, const int *chips, int count,
                           int held[AVAILABILITIES])
{
    for (int i = 0; ledger->held_unusable > 0 && i < count; i++) {
        enum chip_availability availability = ledger->hardware->chips[chips[i]].availability;
        if (availability != CHIP_USABLE) {
            held[CHIP_USABLE]--;
            held[availability]++;
            ledger->held_unusable--;
        }
    }
}

void ledger_note_holds(struct ledger *ledger, const int *chips, int count, int sign)
{
    if (count > 0)
        charge_all_unheld(ledger);
    for (int i = 0, pool, within; i < count; i += within) {
        within = chips_in_first_pool(pods_of(ledger), chips + i, count - i, &pool);
        int held[AVAILABILITIES] = {[CHIP_USABLE] = within};
        if (sign < 0) /* jobs are given usable chips only */
            count_unusable(ledger, chips + i, within, held);
        for (enum chip_availability availability = 0; availability < AVAILABILITIES; availability++)
            note_unheld(ledger, pool, availability, -sign * held[availability]);
    }
    double *held_s = ledger->outcome->held_s;
    double change_s = sign * ledger->now_s; /* the other end of each hold makes up the difference */
    int followed = ledger->follows_chips ? count : 0;
#pragma GCC unroll 4
    for (int i = 0; i < followed; i++)
        held_s[chips[i]] -= change_s;
}

void ledger_note_start(const struct ledger *ledger, const int *chips, int count)
{
    int *starts = ledger->outcome->starts;
    int followed = ledger->follows_chips ? count : 0;
#pragma GCC unroll 4
    for (int i = 0; i < followed; i++)
        starts[chips[i]]++;
}

void ledger_note_chip(struct ledger *ledger, const struct chip_change *change, bool is_held)
{
    const struct chip *chip = &ledger->hardware->chips[change->chip];
    struct chip_record *record = &ledger->outcome->chips[change->chip];
    int went_down = (chip->availability == CHIP_DOWN) - (change->before.availability == CHIP_DOWN);
    record->faults += chip->failed && !change->before.failed && chip->availability != CHIP_ABSENT;
    record->down_s -= went_down * ledger->now_s; /* the end is added when it comes */
    ledger->chips[change->before.availability]--;
    ledger->chips[chip->availability]++;
    if (is_held) {
        ledger->held_unusable +=
            (chip->availability != CHIP_USABLE) - (change->before.availability != CHIP_USABLE);
    } else {
        int pool = pods_pool_of(pods_of(ledger), UNIT_CHIP, change->chip);
        charge_all_unheld(ledger);
        note_unheld(ledger, pool, change->before.availability, -1);
        note_unheld(ledger, pool, chip->availability, 1);
    }
}

struct ledger_place ledger_place_of(const struct ledger *ledger, const int *chips, int count)
{
    const struct pods *pods = pods_of(ledger);
    struct ledger_place place = {0};
    if (chips_in_first_pool(pods, chips, count, &place.pool) == count)
        return place;
    double shares[MAX_POD_KINDS] = {0};
    for (int i = 0, pool, within; i < count; i += within) {
        within = chips_in_first_pool(pods, chips + i, count - i, &pool);
        shares[pool] += (double)within / count;
        place.pool = MIN(place.pool, pool);
    }
    void **kept =
        table_place(&ledger->outcome->pool_shares, shares, pods->kind_count * sizeof *shares);
    if (!*kept)
        *kept = duplicate(shares, pods->kind_count, sizeof *shares);
    place.shares = *kept;
    return place;
}

static void close_usage(struct usage *usage, const struct pod_kind *kind, double span_s)
{
    const struct device_model *device = kind->model;
    const double *chip_s = usage->chip_s;
    double paid_chip_s = chip_s[ABSENT] > 0 ? 0 : span_s * pool_chips(kind);
    for (enum account account = 0; chip_s[ABSENT] > 0 && account < ABSENT; account++)
        paid_chip_s += chip_s[account];
    double busy_chip_s = chip_s[PRODUCTIVE] + chip_s[SLOWED] + chip_s[LOST] + chip_s[EVICTED];
    usage->energy_j = paid_chip_s * device->idle_power_w +
                      busy_chip_s * (device->busy_power_w - device->idle_power_w);
    usage->cost_usd = paid_chip_s / 3600 * device->price;
}

void ledger_close(struct ledger *ledger)
{
    struct outcome *outcome = ledger->outcome;
    const struct pods *pods = pods_of(ledger);
    charge_all_unheld(ledger);
    outcome->end_s = ledger->now_s;
    for (int chip = 0; chip < pods->total[UNIT_CHIP]; chip++)
        if (ledger->hardware->chips[chip].availability == CHIP_DOWN)
            outcome->chips[chip].down_s += outcome->end_s;
    for (int pool = 0; pool < pods->kind_count; pool++)
        close_usage(&outcome->pools[pool], &pods->kinds[pool], outcome->end_s);
    for (int i = 0; i < (int)outcome->periods.count; i++)
        close_usage(&outcome->periods.items[i], &pods->kinds[i % pods->kind_count],
                    ledger_span_in(ledger, i / pods->kind_count, 0).length_s);
}
