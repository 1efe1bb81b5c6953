#include "sim/network/internal/batch_share.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rates are put in order by their leading bits: 16 classes to each doubling. */
enum { DROPPED_BITS = 19, RATE_CLASSES = 1 << (31 - DROPPED_BITS) };

/* Among more flows than these, one more or fewer hardly changes a rate. */
enum { CROWD = 16 };

enum { HORIZON = INT32_MIN }; /* the subject of the event at `horizon_s` */

struct batch_flow {
    const struct resource_use *uses;
    int use_count;
    struct owned_task name;
    int place; /* in `moving` */
    int version;
    int bottleneck;
    bool is_listed; /* among those that its bottleneck holds, which a crowd is not */
    int next;       /* plus one: in its class while rates are found, and then at its bottleneck */
    float held_weight; /* of its use of that */
    float bytes;
    double rate;
    double left_bytes;
    double since_s; /* when `left_bytes` was true */
};

/* A thinned message may weigh a million others, so what is left after it needs doubles. */
struct supply {
    double bytes_per_s;
    double weight; /* of the flows that are to share it */
};

struct batch_resource {
    struct supply whole;
    struct supply held; /* by the flows whose bottleneck it is */
    int first_held;     /* of those, plus one */
    double bytes;
    double flow_bytes; /* each byte times the flows that it met */
};

struct batch_share {
    struct resources *resources;
    struct time_queue *queue;
    double lives;
    LIST(struct batch_flow) flows;
    struct int_list unused; /* flows */
    LIST(struct batch_resource) states;
    LIST(struct supply) spare; /* by resource: for the flows that have no rate */
    bool has_traffic;

    struct int_list moving;
    struct int_list started;  /* at this instant */
    struct int_list relieved; /* the bottlenecks of those that ended at it */
    struct int_list unrated;
    size_t visits;
    size_t changes; /* starts and ends, since all rates were found */
    double now_s;
    double horizon_s; /* when they are found again; later ends are not queued */
    int horizon_version;
    int classes[RATE_CLASSES]; /* the first flow of each, plus one */
};

struct batch_share *batch_share_create(struct resources *resources, struct time_queue *queue,
                                       double lives)
{
    struct batch_share *share = allocate(1, sizeof *share);
    share->resources = resources;
    share->queue = queue;
    share->lives = lives;
    return share;
}

void batch_share_destroy(struct batch_share *share)
{
    for (size_t i = 0; i < share->states.count; i++) {
        const struct batch_resource *state = &share->states.items[i];
        struct resource *resource = &share->resources->list.items[i];
        resource->bytes = state->bytes;
        resource->flows = state->bytes > 0 ? state->flow_bytes / state->bytes : 0;
    }
    free(share->flows.items);
    free(share->unused.items);
    free(share->states.items);
    free(share->spare.items);
    free(share->moving.items);
    free(share->started.items);
    free(share->relieved.items);
    free(share->unrated.items);
    free(share);
}

static void add_new_resources(struct batch_share *share)
{
    while (share->states.count < share->resources->list.count) {
        const struct resource *resource = &share->resources->list.items[share->states.count];
        struct supply whole = {resource->bytes_per_s, 0};
        APPEND(share->states, (struct batch_resource){.whole = whole});
        APPEND(share->spare, whole);
        share->has_traffic |= resource->traffic_bytes_per_s > 0;
    }
}

void batch_share_start(struct batch_share *share, struct owned_task name,
                       const struct resource_use *uses, int count, double bytes)
{
    add_new_resources(share);
    if (share->unused.count == 0) {
        APPEND(share->unused, (int)share->flows.count);
        APPEND(share->flows, (struct batch_flow){0});
    }
    int index = share->unused.items[--share->unused.count];
    struct batch_flow *flow = &share->flows.items[index];
    *flow = (struct batch_flow){.uses = uses,
                                .use_count = count,
                                .name = name,
                                .place = (int)share->moving.count,
                                .version = flow->version,
                                .bytes = (float)bytes,
                                .left_bytes = bytes};
    share->visits += 4 * (size_t)count;
    APPEND(share->moving, index);
    APPEND(share->started, index);
    for (int i = 0; i < count; i++) {
        share->states.items[uses[i].resource].whole.weight += uses[i].weight;
        share->spare.items[uses[i].resource].weight += uses[i].weight;
    }
    share->changes++;
}

static void add_to_held(struct batch_share *share, const struct batch_flow *flow, double sign)
{
    struct supply *held = &share->states.items[flow->bottleneck].held;
    held->bytes_per_s += sign * flow->held_weight * flow->rate;
    held->weight += sign * flow->held_weight;
}

static void leave_bottleneck(struct batch_share *share, int index)
{
    const struct batch_flow *flow = &share->flows.items[index];
    add_to_held(share, flow, -1);
    if (!flow->is_listed)
        return;
    int *link = &share->states.items[flow->bottleneck].first_held;
    while (*link != index + 1)
        link = &share->flows.items[*link - 1].next;
    *link = flow->next;
    APPEND(share->relieved, flow->bottleneck);
}

bool batch_share_handle(struct batch_share *share, struct timed_event event,
                        struct owned_task *ended)
{
    if (event.subject == HORIZON) {
        share->horizon_s = event.detail == share->horizon_version ? 0 : share->horizon_s;
        return false;
    }
    struct batch_flow *flow = &share->flows.items[~event.subject];
    if (flow->version != event.detail)
        return false;
    flow->version++;
    int last = share->moving.items[--share->moving.count];
    share->moving.items[flow->place] = last;
    share->flows.items[last].place = flow->place;
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        share->states.items[use->resource].whole.weight -= use->weight;
        share->spare.items[use->resource].bytes_per_s += flow->rate * use->weight;
    }
    leave_bottleneck(share, ~event.subject);
    share->changes++;
    APPEND(share->unused, ~event.subject);
    *ended = flow->name;
    return true;
}

/* Background traffic is one more flow, unless it wants less. */
static inline double equal_share(const struct batch_share *share, int resource, struct supply of)
{
    if (!share->has_traffic)
        return of.bytes_per_s / of.weight;
    double traffic = share->resources->list.items[resource].traffic_bytes_per_s;
    return MAX((of.bytes_per_s - traffic) / of.weight, of.bytes_per_s / (of.weight + 1));
}

/* A newcomer gets what is spare. Or it joins the flows that the resource holds back, or at least
 * gets an equal share. */
static double share_for_newcomer(const struct batch_share *share, int resource)
{
    const struct batch_resource *state = &share->states.items[resource];
    struct supply spare = share->spare.items[resource];
    struct supply joined = {spare.bytes_per_s + state->held.bytes_per_s,
                            spare.weight + state->held.weight};
    double most = MAX(equal_share(share, resource, spare), equal_share(share, resource, joined));
    return MAX(most, equal_share(share, resource, state->whole));
}

/* The least that it would get anywhere. Of like links, the receiver's is the likeliest to be
 * shared, so the last counts as its bottleneck. */
static inline double offer(const struct batch_share *share, struct batch_flow *flow,
                           bool is_newcomer)
{
    double least = INFINITY;
    const struct resource_use *bottleneck = flow->uses;
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        double rate = is_newcomer
                          ? share_for_newcomer(share, use->resource)
                          : equal_share(share, use->resource, share->spare.items[use->resource]);
        bottleneck = rate <= 1.001 * least ? use : bottleneck;
        least = MIN(least, rate);
    }
    flow->bottleneck = bottleneck->resource;
    flow->held_weight = bottleneck->weight;
    return least;
}

static void take_rate(struct batch_share *share, int index, double rate)
{
    struct batch_flow *flow = &share->flows.items[index];
    flow->rate = rate;
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        share->spare.items[use->resource].bytes_per_s -= rate * use->weight;
        share->spare.items[use->resource].weight -= use->weight;
    }
    struct batch_resource *bottleneck = &share->states.items[flow->bottleneck];
    add_to_held(share, flow, 1);
    flow->is_listed = bottleneck->whole.weight <= CROWD;
    if (flow->is_listed) {
        flow->next = bottleneck->first_held;
        bottleneck->first_held = index + 1;
    }
}

static int class_of(double rate)
{
    float rounded = (float)rate;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (int)(bits >> DROPPED_BITS) % RATE_CLASSES;
}

static void put_in_class(struct batch_share *share, int index, int class)
{
    share->flows.items[index].next = share->classes[class];
    share->classes[class] = index + 1;
}

static void forget_rates(struct batch_share *share)
{
    for (size_t i = 0; i < share->moving.count; i++) {
        const struct batch_flow *flow = &share->flows.items[share->moving.items[i]];
        share->visits += 2 * (size_t)flow->use_count;
        for (int j = 0; j < flow->use_count; j++) {
            struct batch_resource *state = &share->states.items[flow->uses[j].resource];
            share->spare.items[flow->uses[j].resource] = state->whole;
            state->held = (struct supply){0};
            state->first_held = 0;
        }
    }
}

/* The slowest flows take their shares first, which only raises the offers to the rest. */
static void find_rates(struct batch_share *share)
{
    forget_rates(share);
    int lowest = RATE_CLASSES;
    for (size_t i = 0; i < share->moving.count; i++) {
        int class = class_of(offer(share, &share->flows.items[share->moving.items[i]], false));
        put_in_class(share, share->moving.items[i], class);
        lowest = MIN(lowest, class);
    }
    for (size_t left = share->moving.count; left > 0;) {
        while (!share->classes[lowest])
            lowest++;
        int index = share->classes[lowest] - 1;
        share->classes[lowest] = share->flows.items[index].next;
        double rate = offer(share, &share->flows.items[index], false);
        if (class_of(rate) > lowest) {
            put_in_class(share, index, class_of(rate));
        } else {
            take_rate(share, index, rate);
            left--;
        }
    }
}

static void foresee_end(struct batch_share *share, int index)
{
    struct batch_flow *flow = &share->flows.items[index];
    double end_s = flow->since_s + MAX(0, flow->left_bytes) / flow->rate;
    flow->version++;
    if (end_s <= share->horizon_s)
        time_queue_add(share->queue, end_s, ~index, flow->version);
}

static void bring_up_to_now(const struct batch_share *share, struct batch_flow *flow)
{
    flow->left_bytes -= flow->rate * (share->now_s - flow->since_s);
    flow->since_s = share->now_s;
}

/* The horizon is a little over `lives` away, so that like flows which end then are not put off. It
 * must be a later instant, or the clock would never move. */
static void rate_all(struct batch_share *share)
{
    for (size_t i = 0; i < share->moving.count; i++)
        bring_up_to_now(share, &share->flows.items[share->moving.items[i]]);
    if (share->changes > 0)
        find_rates(share);
    share->changes = 0;
    double ends_per_s = 0;
    for (size_t i = 0; i < share->moving.count; i++) {
        const struct batch_flow *flow = &share->flows.items[share->moving.items[i]];
        ends_per_s += flow->rate / flow->bytes;
    }
    double batch_s = 1.01 * share->lives * (double)share->moving.count / ends_per_s;
    share->horizon_s = share->now_s + MAX(batch_s, time_queue_least_delay_s(share->now_s));
    for (size_t i = 0; i < share->moving.count; i++)
        foresee_end(share, share->moving.items[i]);
    time_queue_add(share->queue, share->horizon_s, HORIZON, ++share->horizon_version);
}

static void unrate_held(struct batch_share *share, int resource)
{
    int *first = &share->states.items[resource].first_held;
    for (; *first; *first = share->flows.items[*first - 1].next) {
        struct batch_flow *flow = &share->flows.items[*first - 1];
        bring_up_to_now(share, flow);
        add_to_held(share, flow, -1);
        for (int i = 0; i < flow->use_count; i++) {
            struct supply *spare = &share->spare.items[flow->uses[i].resource];
            spare->bytes_per_s += flow->rate * flow->uses[i].weight;
            spare->weight += flow->uses[i].weight;
        }
        APPEND(share->unrated, *first - 1);
    }
}

static void rate_nearby(struct batch_share *share)
{
    for (size_t i = 0; i < share->relieved.count; i++)
        unrate_held(share, share->relieved.items[i]);
    for (size_t i = 0; i < share->started.count; i++) {
        struct batch_flow *flow = &share->flows.items[share->started.items[i]];
        offer(share, flow, true);
        unrate_held(share, flow->bottleneck);
        APPEND(share->unrated, share->started.items[i]);
    }
    for (size_t i = 0; i < share->unrated.count; i++) {
        int index = share->unrated.items[i];
        take_rate(share, index, offer(share, &share->flows.items[index], true));
        foresee_end(share, index);
    }
    share->unrated.count = 0;
}

static void record_start(struct batch_share *share, struct batch_flow *flow)
{
    flow->since_s = share->now_s;
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        struct batch_resource *state = &share->states.items[use->resource];
        state->bytes += flow->left_bytes * use->weight;
        state->flow_bytes += flow->left_bytes * use->weight * state->whole.weight;
    }
}

void batch_share_settle(struct batch_share *share, double now_s)
{
    share->now_s = now_s;
    for (size_t i = 0; i < share->started.count; i++)
        record_start(share, &share->flows.items[share->started.items[i]]);
    bool is_due = now_s >= share->horizon_s || share->changes >= 2 * share->moving.count ||
                  8 * share->started.count >= share->moving.count;
    if (is_due && share->moving.count > 0)
        rate_all(share);
    else
        rate_nearby(share);
    share->started.count = share->relieved.count = 0;
}

size_t batch_share_visits(const struct batch_share *share)
{
    return share->visits;
}
