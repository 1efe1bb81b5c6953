/* What player.c, server.c and request.c share. Times are on the player's own clock, which leaves
 * out what it has skipped. */
#ifndef SIM_WORKLOAD_SERVING_PLAYER_STATE_H
#define SIM_WORKLOAD_SERVING_PLAYER_STATE_H

#include "sim/workload/serving/iteration_run.h"
#include "sim/workload/serving/player.h"

struct request {
    struct podsim_sequence sequence; /* a prefill replica sees an output of one token */
    int output;
    double arrival_s;
    double first_token_s; /* NaN before it */
    double deadline_s;    /* by which it must have that, or go on from it; then infinite */
};

static inline struct request *request_of(struct podsim_sequence *sequence)
{
    return (struct request *)sequence;
}

struct timer {
    double time_s; /* infinite unless it is set */
    int place;
    uint64_t order;
    struct server *server;
};

struct server {
    struct podsim_backend backend;
    struct player *player;
    size_t place; /* in the player's list */
    enum replica_role role;
    bool is_up;
    bool drains;
    bool awaits_start; /* of an iteration, at the end of this instant */
    struct replica_cost cost;
    struct podsim_batcher batcher;
    struct iteration_run run;
    struct timer run_end;

    /* A prefill replica sends one request's keys and values at a time. */
    struct podsim_sequences outbox;
    double sent_s;
    struct timer sent; /* for then, or for when that request times out */
};

/* The replicas of one role. */
struct stage {
    struct podsim_router router;
    struct podsim_sequences unrouted; /* for want of a replica */
};

struct player {
    const struct serving *serving;
    struct traffic traffic;
    struct request_tally tally;
    struct minutes *minutes; /* that it also counts in, or NULL */
    double now_s;
    double skipped_s; /* by which the run's clock is ahead */
    double in_flight;

    struct stage stages[REPLICA_ROLES];
    LIST(struct server *) servers;
    LIST(struct server *) starting;
    struct podsim_heap timers;
    uint64_t timers_set;
    LIST(struct server_change) changes;
    size_t changes_done;
    struct network_state network;
    struct podsim_sequence *spare; /* requests to use again */
    long long refused_in_a_row;    /* for being too long */
};

/* Times this close are one instant. */
static inline double slack_s(double time_s)
{
    return time_s * 0x1p-44 + 1e-15;
}

#endif
