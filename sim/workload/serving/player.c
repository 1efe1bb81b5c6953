/* An instant has four parts: iterations and transfers end, replicas change, requests arrive, and
 * then iterations start. */
#include "sim/workload/serving/player.h"

#include "sim/workload/serving/request.h"
#include "sim/workload/serving/server.h"

#include <glib.h>
#include <stdlib.h>

static bool fires_before(const void *first, const void *second)
{
    const struct timer *a = first;
    const struct timer *b = second;
    return a->time_s != b->time_s ? a->time_s < b->time_s : a->order < b->order;
}

/* Changes. */

static void free_server(struct player *player, struct server *server)
{
    size_t kept = 0;
    for (size_t i = 0; i < player->starting.count; i++)
        if (player->starting.items[i] != server)
            player->starting.items[kept++] = player->starting.items[i];
    player->starting.count = kept;
    struct server *last = player->servers.items[--player->servers.count];
    player->servers.items[last->place = server->place] = last;
    podsim_batcher_release(&server->batcher);
    free(server);
}

/* The requests of a replica that goes down are put in `orphans`. */
static void apply(struct player *player, const struct server_change *change,
                  struct podsim_sequences *orphans)
{
    struct server *server = change->server;
    switch (change->kind) {
    case NETWORK_CHANGED:
        servers_change_network(player, change);
        return;
    case SERVER_FREED:
        free_server(player, server);
        return;
    case SERVER_UP:
        server_bring_up(server, &change->cost);
        break;
    case SERVER_DOWN:
        server_empty(server, orphans);
        podsim_batcher_release(&server->batcher);
        server->is_up = false;
        break;
    default:
        server->drains = change->kind == SERVER_DRAINS;
    }
    server_set_open(server);
}

static double next_change_s(const struct player *player)
{
    return player_has_changes(player)
               ? player->changes.items[player->changes_done].time_s - player->skipped_s
               : INFINITY;
}

/* All at once, so that no request goes to a replica that is just about to fail too. */
static void apply_changes(struct player *player, double until_s)
{
    struct podsim_sequences orphans = {0};
    while (next_change_s(player) <= until_s)
        apply(player, &player->changes.items[player->changes_done++], &orphans);
    if (!player_has_changes(player))
        player->changes.count = player->changes_done = 0;

    struct podsim_sequence *next;
    for (enum replica_role role = 0; role < REPLICA_ROLES; role++) {
        struct stage *stage = &player->stages[role];
        struct podsim_sequence *first = stage->router.open.count > 0 ? stage->unrouted.first : NULL;
        stage->unrouted = first ? (struct podsim_sequences){0} : stage->unrouted;
        for (struct podsim_sequence *it = first; it; it = next) {
            next = it->next;
            servers_route(player, request_of(it), role);
        }
    }
    for (struct podsim_sequence *it = orphans.first; it; it = next) {
        next = it->next;
        servers_begin(player, request_of(it));
    }
}

/* Time. */

static double next_s(const struct player *player)
{
    double time_s = player->starting.count > 0 ? player->now_s : next_timer_s(player);
    const double others_s[] = {traffic_next_s(&player->traffic) - player->skipped_s,
                               next_change_s(player),
                               deadline_of(player->stages[REPLICA_MAIN].unrouted.first),
                               deadline_of(player->stages[REPLICA_PREFILL].unrouted.first)};
    for (size_t i = 0; i < LENGTH(others_s); i++)
        time_s = MIN(time_s, others_s[i]);
    return time_s;
}

static void advance(struct player *player, double time_s)
{
    if (time_s <= player->now_s)
        return;
    player->tally.counts.in_flight_s += player->in_flight * (time_s - player->now_s);
    player->now_s = time_s;
}

static void play_instant(struct player *player)
{
    double end_s = player->now_s + slack_s(player->now_s + player->skipped_s);
    servers_fire_timers(player, end_s);
    if (next_change_s(player) <= end_s)
        apply_changes(player, end_s);
    for (struct stage *it = player->stages; it < player->stages + REPLICA_ROLES; it++)
        servers_expire(player, &it->unrouted, it->unrouted.first, NULL);
    while (traffic_next_s(&player->traffic) - player->skipped_s <= end_s &&
           player->in_flight <= MAX_IN_FLIGHT) {
        servers_begin(player, request_arrive(player));
        servers_fire_timers(player, end_s); /* it may have cut a run short at this very time */
    }
    servers_fire_timers(player, end_s);
    for (size_t i = 0; i < player->starting.count; i++) {
        player->starting.items[i]->awaits_start = false;
        if (player->starting.items[i]->is_up)
            server_start_run(player->starting.items[i]);
    }
    player->starting.count = 0;
}

bool player_play(struct player *player, double until_s, bool is_last)
{
    double slack = slack_s(until_s);
    until_s -= player->skipped_s;
    for (double time_s; (time_s = next_s(player)) <= until_s + (is_last ? -slack : slack);) {
        advance(player, time_s);
        play_instant(player);
        if (player->in_flight > MAX_IN_FLIGHT ||
            traffic_loops_too_fast(&player->traffic, player->now_s))
            return false;
    }
    advance(player, until_s);
    if (is_last)
        servers_fire_timers(player, until_s + slack);
    return true;
}

static struct podsim_sequence *take_all(struct player *player)
{
    struct podsim_sequences all = {0};
    for (size_t i = 0; i < player->servers.count; i++)
        server_empty(player->servers.items[i], &all);
    for (struct stage *stage = player->stages; stage < player->stages + REPLICA_ROLES; stage++) {
        for (struct podsim_sequence *it; (it = stage->unrouted.first);) {
            podsim_sequences_remove(&stage->unrouted, it);
            podsim_sequences_insert(&all, it, NULL);
        }
    }
    return all.first;
}

static void forget_all(struct player *player, struct podsim_sequence *first)
{
    for (struct podsim_sequence *next; first; first = next) {
        next = first->next;
        request_forget(player, request_of(first));
    }
}

void player_skip(struct player *player, double to_s, bool keeps_requests)
{
    if (!keeps_requests && player->in_flight > 0)
        forget_all(player, take_all(player));
    player->skipped_s = to_s - player->now_s;
    if (next_change_s(player) <= player->now_s)
        apply_changes(player, player->now_s);
    traffic_skip_to(&player->traffic, to_s);
}

double player_close(struct player *player, double longest_ttft_s)
{
    /* So that the tokens of a run that is under way count. */
    for (size_t i = 0; i < player->servers.count; i++) {
        struct server *server = player->servers.items[i];
        if (isinf(server->run_end.time_s))
            continue;
        server_cut_run(server, player->now_s + 2 * slack_s(player->now_s));
        if (server->run.times > 1)
            podsim_batcher_end(&server->batcher, &server->run.first, server->run.times - 1, NULL);
    }
    struct podsim_sequence *all = take_all(player);
    double missed = 0;
    longest_ttft_s = fmax(longest_ttft_s, player->tally.latencies[TTFT].max);
    for (struct podsim_sequence *it = all; it; it = it->next) {
        missed += request_tally_unfinished(player, request_of(it), longest_ttft_s);
    }
    forget_all(player, all);
    return missed;
}

struct player *player_create(const struct serving *serving, struct traffic traffic)
{
    struct player *player = allocate(1, sizeof *player);
    *player =
        (struct player){serving, traffic, .now_s = traffic.start_s, .network.share = 1,
                        .timers = {fires_before, .place_offset = offsetof(struct timer, place)}};
    for (enum replica_role role = 0; role < REPLICA_ROLES; role++)
        player->stages[role].router = podsim_router_of(serving->routing);
    return player;
}

void player_destroy(struct player *player)
{
    forget_all(player, take_all(player));
    for (struct podsim_sequence *next; player->spare; player->spare = next) {
        next = player->spare->next;
        free(player->spare);
    }
    while (player->servers.count > 0)
        free_server(player, player->servers.items[0]);
    for (enum replica_role role = 0; role < REPLICA_ROLES; role++)
        podsim_router_release(&player->stages[role].router);
    tally_release(&player->tally);
    free(player->servers.items);
    free(player->starting.items);
    free(player->timers.items);
    free(player->changes.items);
    free(player);
}

struct server *player_add_server(struct player *player, enum replica_role role)
{
    struct server *server = allocate(1, sizeof *server);
    const struct timer unset = {INFINITY, .server = server};
    *server = (struct server){.player = player,
                              .place = player->servers.count,
                              .role = role,
                              .run_end = unset,
                              .sent = unset};
    APPEND(player->servers, server);
    if (!podsim_heap_reserve(&player->timers, 2 * (int)player->servers.count))
        checked(NULL);
    return server;
}

struct player *play_on_one_replica(const struct serving *serving, struct traffic traffic,
                                   const struct replica_cost *cost)
{
    struct player *player = player_create(serving, traffic);
    player_note(player,
                &(struct server_change){traffic.start_s, SERVER_UP,
                                        player_add_server(player, REPLICA_MAIN), .cost = *cost});
    while (isfinite(player_next_s(player)))
        player_play(player, player_next_s(player), false);
    return player;
}

void player_note(struct player *player, const struct server_change *change)
{
    APPEND(player->changes, *change);
}

bool player_has_changes(const struct player *player)
{
    return player->changes_done < player->changes.count;
}

double player_now_s(const struct player *player)
{
    return player->now_s + player->skipped_s;
}

double player_next_s(const struct player *player)
{
    return next_s(player) + player->skipped_s;
}

struct traffic *player_traffic(struct player *player)
{
    return &player->traffic;
}

void player_record_in(struct player *player, struct minutes *minutes)
{
    player->minutes = minutes;
}

struct request_tally *player_tally(struct player *player)
{
    return &player->tally;
}

static double wait_of(const struct player *player, const struct podsim_sequences *list)
{
    return list->first ? player->now_s - request_of(list->first)->arrival_s : 0;
}

bool player_times_out(const struct player *player, double wait_s)
{
    return wait_s > 0.99 * player->serving->timeout_s;
}

struct backlog player_backlog(const struct player *player)
{
    double wait_s = 0;
    for (enum replica_role role = 0; role < REPLICA_ROLES; role++)
        wait_s = fmax(wait_s, wait_of(player, &player->stages[role].unrouted));
    for (size_t i = 0; player->in_flight > 0 && i < player->servers.count; i++) {
        const struct server *server = player->servers.items[i];
        /* One that was preempted stands first, and is as old as its tokens make it. */
        struct podsim_sequences fresh = server->batcher.waiting;
        while (fresh.first && isinf(deadline_of(fresh.first)))
            fresh.first = fresh.first->next;
        wait_s = fmax(wait_s, fmax(wait_of(player, &fresh), wait_of(player, &server->outbox)));
    }
    return (struct backlog){player->in_flight, wait_s, player_times_out(player, wait_s)};
}

int server_load(const struct server *server)
{
    return server->backend.load;
}

double server_next_s(const struct server *server)
{
    return server->run_end.time_s + server->player->skipped_s;
}
