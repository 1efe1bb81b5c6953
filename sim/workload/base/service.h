/* Work that outlives its jobs. An entry of `jobs` with such work submits no job itself: it opens a
 * service, which asks for jobs as its replicas and retires them. Their work has no end, and no
 * fault undoes it. */
#ifndef SIM_WORKLOAD_BASE_SERVICE_H
#define SIM_WORKLOAD_BASE_SERVICE_H

#include "sim/engine/event_queue.h"
#include "support/field.h"
#include "support/histogram.h"
#include "support/series.h"

/* Each is one of the entry's job templates. */
enum replica_role { REPLICA_MAIN, REPLICA_PREFILL, REPLICA_ROLES };

/* All that a service may use. It lasts until the service is destroyed. */
struct service_host {
    struct event_queue *events;
    uint64_t seed;
    uint64_t key;   /* of its random streams */
    uint64_t order; /* of its events among arrivals; it may use the next too */
    bool exact;
    void *context;
    /* Queues a job, whose every start is given `replica`. NULL if the job is rejected. */
    void *(*submit)(void *context, enum replica_role role, void *replica);
    /* Ends such a job, queued or not. Call it only from an event. */
    void (*retire)(void *context, void *job);
    /* It has no requests left, and no replicas. */
    void (*ended)(void *context);
    /* Ends the run. */
    void (*fail)(void *context, const char *cause);
    struct series_list *series; /* for its figures over time; NULL if none are kept */
    struct series_owner owner;  /* of those */
};

/* Of the data-centre network. */
struct network_state {
    double share;               /* of its bandwidth */
    double traffic_bytes_per_s; /* in the background, on each chip's link */
};

enum latency { TTFT, TPOT, END_TO_END, LATENCIES };

/* What a service came to. Shares and rates of nothing are NaN. */
struct service_report {
    double submitted;
    double completed;
    double dropped;
    double unfinished;
    struct statistic latencies[LATENCIES];
    double output_tokens;
    double output_tokens_per_s;
    double within_targets;
    double mean_replicas;
    double max_replicas;
    double played; /* the share of the requests */
};

struct service_type {
    /* The object in a job that describes its prefill replicas, which may be absent. Its `slice` or
     * `chips` take the place of the job's. */
    struct field (*prefill_of)(const struct field *work);

    void *(*open)(void *spec, const struct service_host *host);
    void (*note_network)(void *state, struct network_state network);
    /* At the end of the run. Its replicas are stopped afterwards. */
    struct service_report (*close)(void *state);
    void (*destroy)(void *state);
};

#endif
