/* Charges every chip-second to one account. Held and unheld chips are counted apart, so that the
 * accounts' adding up to the total is a check and not a tautology. */
#ifndef SIM_METRICS_LEDGER_H
#define SIM_METRICS_LEDGER_H

#include "sim/hardware/hardware.h"
#include "sim/metrics/log_record.h"
#include "sim/metrics/outcome.h"

struct pool_state {
    int unheld[AVAILABILITIES];
    double busy_chips;         /* whose jobs are working */
    enum account free_account; /* that usable, unheld chips are charged to now */
};

struct ledger {
    struct outcome *outcome;
    const struct hardware *hardware;
    bool follows_chips; /* it keeps how long, and how often, each is held */
    double period_s;    /* infinite for none */
    double now_s;
    double unheld_since_s;      /* when the unheld chips last changed */
    double energy_j;            /* so far */
    int period;                 /* in which the time up to now ends */
    int unheld[AVAILABILITIES]; /* in all pools */
    int chips[AVAILABILITIES];  /* held or not */
    int held_unusable;          /* chips that went down, or were drained, under a job */
    struct pool_state pools[MAX_POD_KINDS];
};

struct ledger ledger_open(struct outcome *outcome, const struct hardware *hardware,
                          bool follows_chips, double period_s);

/* The other calls then take this time as now. */
void ledger_advance(struct ledger *ledger, double now_s);

void ledger_set_free_account(struct ledger *ledger, int pool, enum account account);

/* Adds up the outcome, once no job holds chips. */
void ledger_close(struct ledger *ledger);

/* `sign` is 1 when chips get their first job, and -1 when they lose their last. */
void ledger_note_holds(struct ledger *ledger, const int *chips, int count, int sign);
void ledger_note_start(const struct ledger *ledger, const int *chips, int count);
void ledger_note_chip(struct ledger *ledger, const struct chip_change *change, bool is_held);

/* The chips of a pool that are paid for, and that no job holds. */
int ledger_idle_chips(const struct ledger *ledger, int pool);
int ledger_held_chips(const struct ledger *ledger, int pool);
double ledger_power_w(const struct ledger *ledger, int pool);

/* The pools that some chips lie in. */
struct ledger_place {
    int pool; /* the first */
    const double
        *shares; /* by pool; NULL unless there are several. They last as long as the outcome. */
};

struct ledger_place ledger_place_of(const struct ledger *ledger, const int *chips, int count);

/* Visits the pools of a place. Each has `ledger_share` of it. */
#define FOR_EACH_POOL(it, ledger, place)                                                           \
    for (int(it) = (place).pool;                                                                   \
         (it) < ((place).shares ? (ledger)->hardware->config.pods->kind_count : (place).pool + 1); \
         (it)++)

static inline double ledger_share(struct ledger_place place, int pool)
{
    return place.shares ? place.shares[pool] : 1;
}

/* Adds to the double at this offset in the usage of the pools, and of the pools in a period. */
void ledger_add(const struct ledger *ledger, struct ledger_place place, int period, size_t offset,
                double amount);

/* The same for so much a second, from this time until now. */
void ledger_add_since(const struct ledger *ledger, struct ledger_place place, double from_s,
                      size_t offset, double per_s);

static inline size_t account_offset(enum account account)
{
    return offsetof(struct usage, chip_s) + account * sizeof(double);
}

/* The part of a time up to now that lies in one period. */
struct ledger_span {
    int period;
    double length_s;
};

/* The first such part of the time since `from_s`, and the part in a later period. */
struct ledger_span ledger_first_span(const struct ledger *ledger, double from_s);
struct ledger_span ledger_span_in(const struct ledger *ledger, int period, double from_s);

#define FOR_EACH_SPAN(span, ledger, from_s)                                                        \
    for (struct ledger_span(span) = ledger_first_span(ledger, from_s);                             \
         (span).period <= (ledger)->period;                                                        \
         (span) = ledger_span_in(ledger, (span).period + 1, from_s))

#endif
