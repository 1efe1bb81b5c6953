/* Max-min fair rates for the flows on some resources, found locally. Each resource has a level, the
 * rate of the flows that it holds back, and a flow goes at the lowest level on its route. A change
 * spreads only as far as it moves rates noticeably, so it costs little however many flows there
 * are. */
#ifndef SIM_NETWORK_INTERNAL_FAIR_SHARE_H
#define SIM_NETWORK_INTERNAL_FAIR_SHARE_H

#include "sim/network/internal/resources.h"

struct flow {
    const struct resource_use *uses;
    int use_count;
    int owner; /* these three are the caller's */
    int task;
    int version;
    double rate;      /* along each path */
    double next_rate; /* while rates are being found */
    double left_bytes;
    double since_s; /* when `left_bytes` was true */
    float started_s;
    int bottleneck; /* the resource whose level is its rate; -1 until that is known */
    int changer;    /* the resource that changed its rate in this pass; -1 for several */
    bool has_changed;
    bool must_spread;
};

struct fair_share {
    struct resource *resources;
    size_t resource_count;
    struct shared_resource *states;
    LIST(struct flow) flows;
    struct int_list unused;    /* flows */
    struct int_list stale;     /* resources whose levels may be wrong */
    struct int_list changed;   /* flows whose rates the last fair_share_settle changed */
    struct int_list spreading; /* flows whose other resources have yet to see their new rates */
    LIST(double) bounds;
    size_t crowded_visits; /* by the last fair_share_settle, to flows on resources with many */
    size_t visits;         /* ever, to a flow on a resource */
};

/* Borrows the resources, and records their `flows` when it is closed. */
struct fair_share fair_share_open(struct resources *resources);
void fair_share_close(struct fair_share *share);

/* Returns its index. Unless it has a rate already, the next fair_share_settle gives it one, which
 * holds from now. */
int fair_share_start(struct fair_share *share, const struct resource_use *uses, int count,
                     double bytes, double now_s);
void fair_share_end(struct fair_share *share, int index, double now_s);

/* Finds the rates, and brings the flows whose rates change up to now. */
void fair_share_settle(struct fair_share *share, double now_s);

#endif
