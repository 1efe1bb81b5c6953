/* Records a service's requests minute by minute, as series. It keeps a tally of its own, so that
 * recording changes no result. A latency counts in the minute in which its request ends. */
#ifndef SIM_WORKLOAD_SERVING_MINUTES_H
#define SIM_WORKLOAD_SERVING_MINUTES_H

#include "sim/workload/serving/serving.h"
#include "sim/workload/serving/tally.h"

/* The first two are counts here, and rates in their series. */
enum minute_figure {
    MINUTE_REQUESTS,
    MINUTE_DROPS,
    MINUTE_TTFT_P50,
    MINUTE_TTFT_P99,
    MINUTE_TPOT_P50,
    MINUTE_TPOT_P99,
    MINUTE_WITHIN_TARGETS,
    MINUTE_FIGURES,
};

struct minute {
    double figures[MINUTE_FIGURES];
};

struct minute minute_of(const struct packed_tally *tally);

struct minutes;

/* NULL if the host keeps no series. */
struct minutes *minutes_open(const struct serving *serving, const struct service_host *host);

/* Where to count what happens at this time, which must not go back. */
struct request_tally *minutes_tally(struct minutes *minutes, double time_s);

/* The minute that begins then is like one that was played, with `scale` times its requests. */
void minutes_reuse(struct minutes *minutes, double from_s, struct minute like, double scale);

/* Records the rest, and frees it. It may be NULL. */
void minutes_close(struct minutes *minutes, double end_s);

#endif
