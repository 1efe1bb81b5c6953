#include "sim/network/internal/fair_share.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, CROWD = 8 };

/* A rate that would change by a smaller share than this stays as it is. */
static const double least_change = 1e-3;

struct sharer {
    int flow;
    float weight;
};

/* It fills one cache line, since on a large slice nearly every use of one is a miss. */
struct shared_resource {
    double level; /* infinite while it holds no flow back */
    double bytes_per_s;
    double busy_s; /* less the time now, while it is busy */
    float flow_s;
    float traffic_bytes_per_s;
    struct sharer *sharers; /* `first_sharers`, until there are more */
    union {
        struct sharer first_sharers[2];
        int last_left; /* from then on: the place of the last to leave */
    };
    int count;
    unsigned char doublings; /* of the room for sharers */
    bool is_stale;
};

struct fair_share fair_share_open(struct resources *resources)
{
    size_t count = resources->list.count;
    struct fair_share share = {
        resources->list.items, count,
        .states = checked(aligned_alloc(CACHE_LINE, (count + 1) * sizeof *share.states))};
    for (size_t i = 0; i < count; i++)
        share.states[i] = (struct shared_resource){
            INFINITY, share.resources[i].bytes_per_s,
            .traffic_bytes_per_s = (float)share.resources[i].traffic_bytes_per_s,
            .sharers = share.states[i].first_sharers};
    return share;
}

void fair_share_close(struct fair_share *share)
{
    for (size_t i = 0; i < share->resource_count; i++) {
        const struct shared_resource *state = &share->states[i];
        share->resources[i].flows = state->busy_s > 0 ? state->flow_s / state->busy_s : 0;
        if (state->doublings > 0)
            free(state->sharers);
    }
    free(share->states);
    free(share->flows.items);
    free(share->unused.items);
    free(share->stale.items);
    free(share->changed.items);
    free(share->spreading.items);
    free(share->bounds.items);
}

static void make_room(struct shared_resource *state)
{
    size_t room = LENGTH(state->first_sharers) << state->doublings;
    if ((size_t)state->count < room)
        return;
    struct sharer *more = allocate(2 * room, sizeof *more);
    memcpy(more, state->sharers, room * sizeof *more);
    if (state->doublings++ > 0)
        free(state->sharers);
    state->sharers = more;
    state->last_left = 0;
}

static void mark_stale(struct fair_share *share, int resource)
{
    if (!share->states[resource].is_stale) {
        share->states[resource].is_stale = true;
        APPEND(share->stale, resource);
    }
}

/* Most flows meet no other, and go at the rate of their slowest resource. */
static void start_alone(struct fair_share *share, struct flow *flow)
{
    flow->rate = INFINITY;
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        double rate = share->states[use->resource].bytes_per_s / use->weight;
        if (rate < flow->rate) {
            flow->rate = rate;
            flow->bottleneck = use->resource;
        }
    }
    share->states[flow->bottleneck].level = flow->next_rate = flow->rate;
}

int fair_share_start(struct fair_share *share, const struct resource_use *uses, int count,
                     double bytes, double now_s)
{
    if (share->unused.count == 0) {
        APPEND(share->unused, (int)share->flows.count);
        APPEND(share->flows, (struct flow){0});
    }
    int index = share->unused.items[--share->unused.count];
    struct flow *flow = &share->flows.items[index];
    *flow = (struct flow){uses,  count,        .version = flow->version, .left_bytes = bytes,
                          now_s, (float)now_s, .bottleneck = -1};
    share->visits += 2 * (size_t)count; /* now and at its end */
    bool is_alone = true;
    for (const struct resource_use *use = uses; use < uses + count; use++) {
        struct shared_resource *state = &share->states[use->resource];
        make_room(state);
        state->busy_s -= state->count == 0 ? now_s : 0;
        state->sharers[state->count++] = (struct sharer){index, use->weight};
        is_alone &= state->count == 1 && state->traffic_bytes_per_s == 0;
    }
    if (is_alone)
        start_alone(share, flow);
    for (int i = 0; !is_alone && i < count; i++)
        mark_stale(share, uses[i].resource);
    return index;
}

/* Flows mostly end in the order in which they started, or the reverse. So in a crowd the next is
 * near the last. */
static struct sharer *find_sharer(struct shared_resource *state, int flow)
{
    int place = state->count - 1;
    if (state->count <= CROWD) {
        while (state->sharers[place].flow != flow)
            place--;
        return &state->sharers[place];
    }
    int up = MIN(state->last_left, place);
    int down = up;
    while (state->sharers[up].flow != flow && state->sharers[down].flow != flow) {
        up = up == place ? 0 : up + 1;
        down = down == 0 ? place : down - 1;
    }
    state->last_left = state->sharers[up].flow == flow ? up : down;
    return &state->sharers[state->last_left];
}

void fair_share_end(struct fair_share *share, int index, double now_s)
{
    const struct flow *flow = &share->flows.items[index];
    for (const struct resource_use *use = flow->uses; use < flow->uses + flow->use_count; use++) {
        struct shared_resource *state = &share->states[use->resource];
        struct sharer *sharer = find_sharer(state, index);
        *sharer = state->sharers[--state->count];
        state->flow_s += ((float)now_s - flow->started_s) * use->weight;
        if (state->count == 0) {
            state->busy_s += now_s;
            state->level = INFINITY;
        } else if (state->level < INFINITY) {
            mark_stale(share, use->resource);
        }
    }
    APPEND(share->unused, index);
}

/* The rate that its other resources allow a flow. */
static double bound_of(const struct fair_share *share, struct flow *flow, int resource)
{
    if (flow->bottleneck >= 0 && flow->bottleneck != resource)
        return flow->next_rate;
    double bound = INFINITY;
    for (int i = 0; i < flow->use_count; i++) {
        int other = flow->uses[i].resource;
        if (other != resource && share->states[other].level < bound) {
            bound = share->states[other].level;
            flow->bottleneck = other;
        }
    }
    return bound;
}

/* Flows that are bound below the level leave the rest more, which raises it for the next round. */
static double find_level(const struct shared_resource *state, const double *bounds)
{
    for (double level = 0;;) {
        double traffic = state->traffic_bytes_per_s;
        double weight = traffic > level;
        double left = state->bytes_per_s - (1 - weight) * traffic;
        double lowest = traffic > level ? traffic : INFINITY;
        for (int i = 0; i < state->count; i++) {
            if (bounds[i] <= level) {
                left -= bounds[i] * state->sharers[i].weight;
            } else {
                weight += state->sharers[i].weight;
                lowest = MIN(lowest, bounds[i]);
            }
        }
        if (weight == 0)
            return INFINITY;
        level = MAX(level, left / weight);
        if (level < lowest)
            return level;
    }
}

static void change_rate(struct fair_share *share, int index, double rate, int resource)
{
    struct flow *flow = &share->flows.items[index];
    if (fabs(rate - flow->next_rate) <= least_change * rate)
        return;
    flow->next_rate = rate;
    if (!flow->has_changed)
        APPEND(share->changed, index);
    flow->has_changed = true;
    if (flow->use_count == 1)
        return;
    if (!flow->must_spread)
        APPEND(share->spreading, index);
    flow->changer = flow->must_spread ? -1 : resource;
    flow->must_spread = true;
}

/* Once a pass, since the rate of a flow with many hops may change at each. */
static void spread_changes(struct fair_share *share)
{
    for (size_t i = 0; i < share->spreading.count; i++) {
        struct flow *flow = &share->flows.items[share->spreading.items[i]];
        flow->must_spread = false;
        for (int j = 0; j < flow->use_count; j++)
            if (flow->uses[j].resource != flow->changer)
                mark_stale(share, flow->uses[j].resource);
    }
    share->spreading.count = 0;
}

static void share_out(struct fair_share *share, int resource)
{
    struct shared_resource *state = &share->states[resource];
    state->is_stale = false;
    if (share->bounds.capacity < (size_t)state->count)
        share->bounds.items =
            reserve(share->bounds.items, &share->bounds.capacity, state->count, sizeof(double));
    double *bounds = share->bounds.items;
    for (int i = 0; i < state->count; i++)
        bounds[i] = bound_of(share, &share->flows.items[state->sharers[i].flow], resource);
    double level = state->level = state->count > 0 ? find_level(state, bounds) : INFINITY;
    for (int i = 0; i < state->count; i++) {
        if (level < bounds[i])
            share->flows.items[state->sharers[i].flow].bottleneck = resource;
        change_rate(share, state->sharers[i].flow, MIN(bounds[i], level), resource);
    }
    share->visits += state->count;
    share->crowded_visits += state->count > CROWD ? state->count : 0;
}

void fair_share_settle(struct fair_share *share, double now_s)
{
    share->changed.count = 0;
    share->crowded_visits = 0;
    while (share->stale.count > 0) {
        for (size_t i = 0; i < share->stale.count; i++)
            share_out(share, share->stale.items[i]);
        share->stale.count = 0;
        spread_changes(share);
    }
    size_t kept = 0;
    for (size_t i = 0; i < share->changed.count; i++) {
        struct flow *flow = &share->flows.items[share->changed.items[i]];
        flow->has_changed = false;
        if (flow->next_rate == flow->rate)
            continue;
        flow->left_bytes -=
            (flow->rate > 0 ? flow->rate : flow->next_rate) * (now_s - flow->since_s);
        flow->since_s = now_s;
        flow->rate = flow->next_rate;
        share->changed.items[kept++] = share->changed.items[i];
    }
    share->changed.count = kept;
}
