/* Records the pools, the power and the repairs over time, in the outcome's series. */
#ifndef SIM_METRICS_FLEET_SERIES_H
#define SIM_METRICS_FLEET_SERIES_H

#include "sim/metrics/ledger.h"

struct pool_series {
    struct series *held, *usable, *power, *cost;
};

/* Start from all zeroes. */
struct fleet_series {
    struct series *power, *down, *waiting;
    struct pool_series pools[MAX_POD_KINDS];
};

/* The state from the ledger's time on. */
void fleet_series_note(struct fleet_series *fleet, const struct ledger *ledger,
                       size_t waiting_repairs);

/* Once the ledger is closed: adds each pool's cost by period, and closes all the run's series. */
void fleet_series_close(const struct ledger *ledger);

#endif
