#include "sim/workload/serving/service.h"

#include "sim/workload/serving/periods.h"
#include "support/limits.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

struct replica {
    struct service *service;
    enum replica_role role;
    void *job;
    struct server *server;
    struct replica_cost cost; /* without a plan while it is down */
    double pace;              /* 0 then */
    bool drains;
    double drained_s; /* by like periods; NaN if its requests are played */
};

struct service {
    const struct serving *serving;
    const struct service_host *host;
    struct player *player;
    struct periods periods;
    LIST(struct replica *) replicas; /* the oldest first */
    size_t draining;
    double start_s;
    double end_s; /* infinite until it has ended */

    struct event tick; /* at the end of each period */
    long long ticks;
    struct event wake; /* when it may have ended, or a replica have drained */
    double arrivals_last_until_s;
    double least_iteration_s;

    /* In the present period. Its means are still sums over time. */
    struct supply supply;
    double supplied_s;
    int open[REPLICA_ROLES]; /* replicas that take requests */
    int up;                  /* of the main role, draining or not */
    int most_up;
    double up_s;
    struct series *up_series; /* these two are NULL if the host keeps none */
    struct series *wanted_series;
};

static double now_of(const struct service *service)
{
    return service->host->events->now_s;
}

static void note(struct service *service, struct server_change change)
{
    change.time_s = now_of(service);
    player_note(service->player, &change);
    if (event_is_pending(&service->wake) || isfinite(service->serving->requests.count))
        event_schedule(service->host->events, &service->wake, change.time_s);
}

/* Supply. */

static void add_up_supply(struct service *service)
{
    double elapsed_s = now_of(service) - service->supplied_s;
    service->supplied_s = now_of(service);
    if (elapsed_s == 0)
        return;
    service->up_s += elapsed_s * service->up;
    service->most_up = MAX(service->most_up, service->up);
    struct supply *supply = &service->supply;
    supply->least_network_share = fmin(supply->least_network_share, supply->last_network_share);
    for (enum replica_role role = 0; role < REPLICA_ROLES; role++) {
        struct role_supply *it = &supply->roles[role];
        it->pace += elapsed_s * it->last;
        it->replicas += elapsed_s * service->open[role];
        it->least = fmin(it->least, it->last);
    }
}

/* `sign` is -1 before a replica changes, and 1 after. */
static void count_replica(const struct replica *replica, int sign)
{
    struct service *service = replica->service;
    struct role_supply *supply = &service->supply.roles[replica->role];
    add_up_supply(service);
    service->up += replica->pace > 0 && replica->role == REPLICA_MAIN ? sign : 0;
    series_set(service->up_series, now_of(service), service->up);
    if (replica->pace == 0 || replica->drains)
        return;
    service->open[replica->role] += sign;
    supply->last = service->open[replica->role] > 0 ? supply->last + sign * replica->pace : 0;
    supply->slowest = fmin(supply->slowest, replica->pace);
}

static void begin_supply(struct service *service)
{
    struct supply *supply = &service->supply;
    supply->least_network_share = INFINITY;
    for (struct role_supply *it = supply->roles; it < supply->roles + REPLICA_ROLES; it++)
        *it = (struct role_supply){.least = INFINITY, .last = it->last, .slowest = INFINITY};
    for (size_t i = 0; i < service->replicas.count; i++) {
        const struct replica *replica = service->replicas.items[i];
        if (replica->pace > 0 && !replica->drains)
            supply->roles[replica->role].slowest =
                MIN(supply->roles[replica->role].slowest, replica->pace);
    }
}

static struct supply end_supply(struct service *service)
{
    add_up_supply(service);
    struct supply supply = service->supply;
    for (struct role_supply *it = supply.roles; it < supply.roles + REPLICA_ROLES; it++) {
        it->pace /= PODSIM_AUTOSCALER_PERIOD_S;
        it->replicas /= PODSIM_AUTOSCALER_PERIOD_S;
        it->slowest = it->pace > 0 ? it->slowest : 0;
    }
    return supply;
}

/* Replicas. */

static bool costs_the_same(const struct replica_cost *a, const struct replica_cost *b)
{
    bool is_same = a->plan == b->plan && a->speed == b->speed;
    for (int i = 0; i < MAX_TIMED_SIZES; i++)
        is_same &= a->collectives_s[i] == b->collectives_s[i];
    return is_same;
}

void replica_set_cost(struct replica *replica, const struct replica_cost *cost)
{
    struct service *service = replica->service;
    const struct replica_cost given = cost ? *cost : (struct replica_cost){0};
    if (isfinite(service->end_s) || costs_the_same(&replica->cost, &given))
        return;
    count_replica(replica, -1);
    if (!cost && !replica->drains)
        service->supply.roles[replica->role].lost += replica->pace;
    replica->cost = given;
    replica->pace = cost ? 1 / reference_iteration_s(cost) : 0;
    count_replica(replica, 1);
    if (cost)
        service->least_iteration_s =
            fmin(service->least_iteration_s,
                 iteration_s(cost, &(struct podsim_iteration){.prompts = 1, .prompt_tokens = 1}));
    note(service, (struct server_change){.kind = cost ? SERVER_UP : SERVER_DOWN,
                                         .server = replica->server,
                                         .cost = given});
}

/* False if it is rejected. */
static bool add_replica(struct service *service, enum replica_role role)
{
    struct replica *replica = allocate(1, sizeof *replica);
    *replica = (struct replica){service, role, .server = player_add_server(service->player, role)};
    APPEND(service->replicas, replica);
    replica->job = service->host->submit(service->host->context, role, replica);
    return replica->job;
}

static void set_draining(struct replica *replica, bool drains)
{
    struct service *service = replica->service;
    count_replica(replica, -1);
    replica->drains = drains;
    count_replica(replica, 1);
    service->draining += drains ? 1 : -1;
    replica->drained_s =
        service->periods.was_reused ? now_of(service) + service->periods.drain_s : NAN;
    note(service, (struct server_change){.kind = drains ? SERVER_DRAINS : SERVER_REOPENS,
                                         .server = replica->server});
}

static void retire(struct service *service, size_t index)
{
    struct replica *replica = service->replicas.items[index];
    if (replica->job)
        service->host->retire(service->host->context, replica->job);
    note(service, (struct server_change){.kind = SERVER_FREED, .server = replica->server});
    service->draining -= replica->drains;
    struct replica **at = service->replicas.items + index;
    memmove(at, at + 1, (--service->replicas.count - index) * sizeof(struct replica *));
    free(replica);
}

static void end(struct service *service)
{
    add_up_supply(service);
    service->end_s = now_of(service);
    while (service->replicas.count > 0)
        retire(service, service->replicas.count - 1);
    series_set(service->up_series, service->end_s, 0);
    series_set(service->wanted_series, service->end_s, 0);
    event_cancel(&service->tick);
    event_cancel(&service->wake);
    service->host->ended(service->host->context);
}

/* One that serves nothing yet, or else the youngest. */
static struct replica *least_needed(const struct service *service)
{
    struct replica *chosen = NULL;
    for (size_t i = 0; i < service->replicas.count; i++) {
        struct replica *it = service->replicas.items[i];
        if (it->role == REPLICA_MAIN && !it->drains &&
            (!chosen || chosen->pace > 0 || it->pace == 0))
            chosen = it;
    }
    return chosen;
}

/* False if a replica is rejected. */
static bool scale_to(struct service *service, int wanted)
{
    int have =
        (int)(service->replicas.count - service->draining) - service->serving->prefill_replicas;
    series_set(service->wanted_series, now_of(service), wanted);
    for (; have > wanted; have--)
        set_draining(least_needed(service), true);
    for (size_t i = 0; have < wanted && service->draining > 0; i++) {
        if (service->replicas.items[i]->drains) {
            set_draining(service->replicas.items[i], false);
            have++;
        }
    }
    bool is_accepted = true;
    for (; have < wanted; have++)
        is_accepted &= add_replica(service, REPLICA_MAIN);
    return is_accepted;
}

/* Waking. */

static void refuse_backlog(const struct service *service)
{
    g_autofree char *cause =
        player_backlog(service->player).in_flight > MAX_IN_FLIGHT
            ? format_text(
                  "more requests are in flight than the limit of %s; give it a shorter timeout",
                  show_count(MAX_IN_FLIGHT).text)
            : format_text("its closed loop would make more requests than the %s that can be played "
                          "one by one; give it a count, or the scenario an earlier until",
                          show_count(MAX_PLAYED).text);
    service->host->fail(service->host->context, cause);
}

/* Returns the time at which another may have. */
static double retire_drained(struct service *service)
{
    double next_s = INFINITY;
    for (size_t i = service->replicas.count; service->draining > 0 && i-- > 0;) {
        const struct replica *replica = service->replicas.items[i];
        if (!replica->drains)
            continue;
        bool is_played = isnan(replica->drained_s);
        bool has_drained = is_played ? server_load(replica->server) == 0
                                     : replica->drained_s <= now_of(service) * (1 + 1e-12);
        if (replica->pace == 0 || has_drained)
            retire(service, i);
        else
            next_s = fmin(next_s, is_played ? server_next_s(replica->server) : replica->drained_s);
    }
    return next_s;
}

/* Whether the end of its requests is too far off to need watching. */
static bool goes_on_for_long(struct service *service)
{
    const struct traffic *traffic = player_traffic(service->player);
    double now_s = now_of(service);
    return isinf(traffic->spec->count) ||
           (service->periods.may_reuse &&
            traffic->spec->count - service->periods.submitted >
                4 * traffic_expected(traffic, now_s - PODSIM_AUTOSCALER_PERIOD_S,
                                     now_s + PODSIM_AUTOSCALER_PERIOD_S) +
                    1000);
}

/* A time that its last request does not end before. */
static double earliest_end_s(struct service *service)
{
    const struct traffic *traffic = player_traffic(service->player);
    double next_s = player_next_s(service->player);
    if (traffic->left == 0)
        return next_s;
    if (traffic->spec->concurrency > 0) {
        double rounds = floor(traffic->left / traffic->spec->concurrency) - 1;
        return fmax(next_s, now_of(service) + rounds * fmin(service->least_iteration_s,
                                                            service->serving->timeout_s));
    }
    if (service->arrivals_last_until_s <= now_of(service))
        service->arrivals_last_until_s = traffic_lasts_until_s(traffic);
    return fmax(next_s, service->arrivals_last_until_s);
}

static bool needs_playing(struct service *service)
{
    for (size_t i = 0; service->draining > 0 && i < service->replicas.count; i++) {
        const struct replica *replica = service->replicas.items[i];
        if (replica->drains && replica->pace > 0 && isnan(replica->drained_s))
            return true;
    }
    return !goes_on_for_long(service);
}

static void wake(void *context)
{
    struct service *service = context;
    if (needs_playing(service) && !periods_play(&service->periods, now_of(service), false)) {
        refuse_backlog(service);
        return;
    }
    double next_s = retire_drained(service);
    if (!goes_on_for_long(service)) {
        if (isinf(player_next_s(service->player)) &&
            player_backlog(service->player).in_flight == 0) {
            end(service);
            return;
        }
        next_s = fmin(next_s, earliest_end_s(service));
    }
    event_schedule(service->host->events, &service->wake, next_s);
}

static bool has_ticks(const struct service *service)
{
    const struct podsim_autoscaler *autoscaler = &service->serving->replicas;
    return service->periods.may_reuse || autoscaler->least < autoscaler->most;
}

static void schedule_tick(struct service *service)
{
    begin_supply(service);
    if (has_ticks(service))
        event_schedule(service->host->events, &service->tick,
                       service->start_s + (double)++service->ticks * PODSIM_AUTOSCALER_PERIOD_S);
}

static void tick(void *context)
{
    struct service *service = context;
    const struct supply supply = end_supply(service);
    double in_flight = 0;
    if (!periods_end(&service->periods, now_of(service), &supply, &in_flight)) {
        refuse_backlog(service);
    } else if (scale_to(service,
                        podsim_autoscaler_replicas(&service->serving->replicas, in_flight))) {
        schedule_tick(service);
        wake(service);
    } else {
        end(service);
    }
}

/* The interface. */

static struct field prefill_of(const struct field *work)
{
    return field_key(work, "prefill");
}

static void check_played(struct service *service)
{
    const struct traffic *traffic = player_traffic(service->player);
    double count = isfinite(traffic->spec->count) ? traffic->spec->count : 0;
    double requests = traffic_has_rate(traffic) ? traffic_expected_in_all(traffic) : count;
    if (service->periods.may_reuse || requests <= MAX_PLAYED)
        return;
    g_autofree char *cause =
        format_text("its %s requests are more than the %s that can be played one by one",
                    show_count(requests).text, show_count(MAX_PLAYED).text);
    service->host->fail(service->host->context, cause);
}

static void check_minutes(const struct service *service)
{
    const struct request_spec *spec = &service->serving->requests;
    double end_s = service->host->events->end_s;
    if (isfinite(spec->count)) {
        double last_s = rate_profile_run_s(&spec->profile,
                                           rate_profile_stream_s(&spec->profile, service->start_s) +
                                               spec->count * random_time_mean(&spec->gap));
        end_s = isfinite(last_s) ? fmin(end_s, last_s) : service->start_s;
    }
    double minutes = (end_s - service->start_s) / PODSIM_AUTOSCALER_PERIOD_S;
    if (!has_ticks(service) || minutes <= MAX_RUN_EVENTS)
        return;
    g_autofree char *cause = format_text("its requests would last for %s minutes, and the limit is "
                                         "%s; give the scenario an earlier until",
                                         show_count(minutes).text, show_count(MAX_RUN_EVENTS).text);
    service->host->fail(service->host->context, cause);
}

static void *open_service(void *spec, const struct service_host *host)
{
    const struct serving *serving = spec;
    double now_s = host->events->now_s;
    struct service *service = allocate(1, sizeof *service);
    *service = (struct service){
        serving,
        host,
        player_create(serving, traffic_open(&serving->requests, host->seed, host->key, now_s)),
        .start_s = now_s,
        .end_s = INFINITY,
        .tick = {tick, service, PRIORITY_ARRIVALS, .order = host->order},
        .wake = {wake, service, PRIORITY_ARRIVALS, .order = host->order + 1},
        .least_iteration_s = INFINITY,
        .supply.last_network_share = 1,
        .supplied_s = now_s};
    player_traffic(service->player)->end_s = host->events->end_s;
    service->up_series = series_add(host->series, host->owner, "replicas", MERGE_MEAN);
    service->wanted_series = series_add(host->series, host->owner, "wanted_replicas", MERGE_MEAN);
    series_set(service->up_series, now_s, 0);
    service->periods = periods_open(service->player, minutes_open(serving, host),
                                    serving->replicas.least < serving->replicas.most, host->exact);
    check_played(service);
    check_minutes(service);
    bool is_accepted = true;
    for (int i = 0; i < serving->prefill_replicas; i++)
        is_accepted &= add_replica(service, REPLICA_PREFILL);
    if (is_accepted && scale_to(service, serving->replicas.least)) {
        schedule_tick(service);
        event_schedule(host->events, &service->wake, now_s);
    } else {
        end(service);
    }
    return service;
}

static void note_network(void *state, struct network_state network)
{
    struct service *service = state;
    if (service->serving->prefill_replicas == 0 || isfinite(service->end_s))
        return;
    add_up_supply(service);
    /* Traffic takes at most half, and that is all that likeness needs of it. */
    service->supply.last_network_share = network.share / (network.traffic_bytes_per_s > 0 ? 2 : 1);
    note(service, (struct server_change){.kind = NETWORK_CHANGED, .network = network});
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static void stop_recording(struct service *service)
{
    player_record_in(service->player, NULL);
    minutes_close(service->periods.minutes, fmin(service->end_s, now_of(service)));
    service->periods.minutes = NULL;
    service->up_series = service->wanted_series = NULL;
}

static struct service_report close_service(void *state)
{
    struct service *service = state;
    const struct serving *serving = service->serving;
    if (isinf(service->end_s)) {
        add_up_supply(service);
        service->end_s = now_of(service);
        if (!periods_play(&service->periods, service->end_s, true))
            refuse_backlog(service);
    }
    stop_recording(service);
    double unfinished = player_backlog(service->player).in_flight;
    double missed = player_close(service->player, service->periods.total.latencies[TTFT].max);
    struct packed_tally total = periods_total(&service->periods);
    const struct request_counts *counts = &total.counts;

    /* Reused periods count fractions, and need not leave what the played ones find in flight. */
    struct service_report report = {round(service->periods.submitted), .unfinished = unfinished};
    double ended = fmax(report.submitted - unfinished, 0);
    report.dropped =
        round(ended * fmax(ratio(counts->dropped, counts->dropped + counts->completed), 0));
    report.completed = ended - report.dropped;
    for (int latency = 0; latency < LATENCIES; latency++)
        report.latencies[latency] = histogram_statistic(&total.latencies[latency]);
    double span_s = service->end_s - service->start_s;
    report.output_tokens = round(counts->output_tokens);
    report.output_tokens_per_s = ratio(counts->output_tokens, span_s);
    report.within_targets =
        isfinite(serving->ttft_target_s) || isfinite(serving->tpot_target_s)
            ? ratio(counts->within_targets, counts->completed + counts->dropped + missed)
            : NAN;
    report.mean_replicas = ratio(service->up_s, span_s);
    report.max_replicas = service->most_up;
    report.played = ratio(service->periods.played, service->periods.submitted);
    packed_tally_release(&total);
    return report;
}

static void destroy(void *state)
{
    struct service *service = state;
    event_cancel(&service->tick);
    event_cancel(&service->wake);
    for (size_t i = 0; i < service->replicas.count; i++)
        free(service->replicas.items[i]);
    free(service->replicas.items);
    stop_recording(service);
    periods_release(&service->periods);
    player_destroy(service->player);
    free(service);
}

const struct service_type serving_service = {prefill_of, open_service, note_network, close_service,
                                             destroy};
