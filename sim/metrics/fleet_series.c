#include "sim/metrics/fleet_series.h"

static struct series *add_to_pool(const struct ledger *ledger, const char *group, int pool,
                                  const char *metric, enum series_merge merge)
{
    const struct series_owner owner = {group,
                                       .name = ledger->hardware->config.pods->kinds[pool].name};
    return series_add(&ledger->outcome->series, owner, metric, merge);
}

static void open_series(struct fleet_series *fleet, const struct ledger *ledger)
{
    const struct pods *pods = ledger->hardware->config.pods;
    const struct series_owner owner = {.group = "fleet"};
    fleet->power = series_add(&ledger->outcome->series, owner, "power_w", MERGE_MAX);
    fleet->down = series_add(&ledger->outcome->series, owner, "down_chips", MERGE_MEAN);
    fleet->waiting = series_add(&ledger->outcome->series, owner, "waiting_repairs", MERGE_MEAN);
    for (int pool = 0; pool < pods->kind_count; pool++) {
        const struct pod_kind *kind = &pods->kinds[pool];
        struct pool_series *it = &fleet->pools[pool];
        it->held = add_to_pool(ledger, "pool", pool, "held_chips", MERGE_MEAN);
        it->usable = add_to_pool(ledger, "pool", pool, "held_or_free_chips", MERGE_MEAN);
        it->power = add_to_pool(ledger, "pool", pool, "power_w", MERGE_MAX);
        it->cost = add_to_pool(ledger, "pool", pool, "cost_usd_per_hour", MERGE_MEAN);
        if (kind->power_cap_w > 0)
            series_set(add_to_pool(ledger, "pool", pool, "power_cap_w", MERGE_MAX), 0,
                       kind->count * kind->power_cap_w);
    }
}

void fleet_series_note(struct fleet_series *fleet, const struct ledger *ledger,
                       size_t waiting_repairs)
{
    const struct pods *pods = ledger->hardware->config.pods;
    double now_s = ledger->now_s;
    if (!fleet->down)
        open_series(fleet, ledger);
    series_set(fleet->down, now_s, ledger->chips[CHIP_DOWN]);
    series_set(fleet->waiting, now_s, (double)waiting_repairs);
    double power_w = 0;
    for (int pool = 0; pool < pods->kind_count; pool++) {
        const struct pool_series *it = &fleet->pools[pool];
        int held = ledger_held_chips(ledger, pool);
        series_set(it->held, now_s, held);
        series_set(it->usable, now_s, held + ledger->pools[pool].unheld[CHIP_USABLE]);
        double pool_w = ledger_power_w(ledger, pool);
        power_w += pool_w;
        series_set(it->power, now_s, pool_w);
        series_set(it->cost, now_s,
                   (held + ledger_idle_chips(ledger, pool)) * pods->kinds[pool].model->price);
    }
    series_set(fleet->power, now_s, power_w);
}

void fleet_series_close(const struct ledger *ledger)
{
    struct outcome *outcome = ledger->outcome;
    int pools = ledger->hardware->config.pods->kind_count;
    series_list_close(&outcome->series, ledger->now_s);
    /* These are totals, which must not be merged; the limit on periods bounds them. */
    for (int pool = 0; outcome->periods.count > 0 && pool < pools; pool++) {
        struct series *costs = add_to_pool(ledger, "period", pool, "cost_usd", MERGE_MEAN);
        for (int period = 0; period <= ledger->period; period++)
            APPEND(costs->steps,
                   (struct series_step){period * ledger->period_s,
                                        outcome->periods.items[period * pools + pool].cost_usd});
    }
}
