/* Plays a service's requests one by one, through the real router and batchers. It lags behind the
 * run's clock: it is told what has happened to the replicas, and catches up when it is asked to.
 * All times here are the run's. */
#ifndef SIM_WORKLOAD_SERVING_PLAYER_H
#define SIM_WORKLOAD_SERVING_PLAYER_H

#include "sim/workload/serving/iteration_cost.h"
#include "sim/workload/serving/minutes.h"
#include "sim/workload/serving/traffic.h"

struct player;
struct server; /* what runs one replica's iterations */

struct player *player_create(const struct serving *serving, struct traffic traffic);
void player_destroy(struct player *player);

/* A player that has played all the traffic, which must have an end. */
struct player *play_on_one_replica(const struct serving *serving, struct traffic traffic,
                                   const struct replica_cost *cost);

/* It is down, and lasts until it is freed by a change or with the player. */
struct server *player_add_server(struct player *player, enum replica_role role);

struct server_change {
    double time_s;
    enum {
        SERVER_UP, /* or it has a new cost */
        SERVER_DOWN,
        SERVER_DRAINS, /* it takes no new requests */
        SERVER_REOPENS,
        SERVER_FREED,
        NETWORK_CHANGED,
    } kind;
    struct server *server;
    struct replica_cost cost;
    struct network_state network;
};

/* In order of time. */
void player_note(struct player *player, const struct server_change *change);
bool player_has_changes(const struct player *player);

/* Up to and including that instant; with `is_last`, without its arrivals. False if the requests in
 * flight pass their limit, or a closed loop goes too fast. */
bool player_play(struct player *player, double until_s, bool is_last);

/* Goes there as if no time passed, with its requests as they are or without any. */
void player_skip(struct player *player, double to_s, bool keeps_requests);

/* How far it has got, and when it next has something to do. */
double player_now_s(const struct player *player);
double player_next_s(const struct player *player);

struct traffic *player_traffic(struct player *player);
struct request_tally *player_tally(struct player *player);

/* From now on it also counts its requests there, unless that is NULL. */
void player_record_in(struct player *player, struct minutes *minutes);

/* What decides how the next minutes go, beside the traffic and the replicas. */
struct backlog {
    double in_flight;
    double longest_wait_s;
    bool times_out; /* that wait is at the limit */
};

struct backlog player_backlog(const struct player *player);
bool player_times_out(const struct player *player, double wait_s);

/* Takes out the requests in flight, and tallies their tokens. Returns how many have already missed
 * a target. `longest_ttft_s` is of the requests that have been taken out of its tally. */
double player_close(struct player *player, double longest_ttft_s);

/* Its requests in flight, and when that may next change. */
int server_load(const struct server *server);
double server_next_s(const struct server *server);

#endif
