#include "sim/cluster/demand.h"

#include "select/space_internal.h"
#include "sim/cluster/rejection.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <limits.h>
#include <stdlib.h>

void demands_release(struct demands *demands)
{
    table_release(&demands->known, free);
    table_release(&demands->requests, free);
    free(demands->queued.items);
    for (size_t i = 0; i < LENGTH(demands->lone_pods); i++)
        podsim_space_destroy(demands->lone_pods[i]);
}

static uint64_t pool_bit(int pool)
{
    return (uint64_t)1 << pool;
}

static int lowest_pool(uint64_t pools)
{
    return __builtin_ctzll(pools);
}

/* A pool's pods are all alike. Pools whose pods are of one `kind` can share a job's slices. */
static const struct podsim_pod *pod_of_pool(const struct run_context *run, int pool)
{
    return podsim_space_pod(run->empty->space, run->config.pods->kinds[pool].first[UNIT_POD]);
}

static const struct podsim_space *lone_pod(struct demands *demands, int pool)
{
    const struct run_context *run = demands->run;
    if (!demands->lone_pods[pool]) {
        demands->lone_pods[pool] = checked(podsim_space_clone(run->empty->space, NULL));
        podsim_space_confine(demands->lone_pods[pool],
                             run->config.pods->kinds[pool].first[UNIT_POD]);
    }
    return demands->lone_pods[pool];
}

/* It may hold only some of the slices, if like pools hold the rest. */
static bool could_use(struct demands *demands, const struct podsim_request *request, int pool)
{
    if (request->barred_pools & pool_bit(pool))
        return false;
    struct podsim_request narrowed = *request;
    narrowed.barred_kinds |= ~pool_bit(pod_of_pool(demands->run, pool)->kind);
    return podsim_space_may_have_room(lone_pod(demands, pool), request) &&
           podsim_space_has_room(demands->run->empty->space, &narrowed);
}

/* For a request that the fleet admits. */
static uint64_t usable_pools(struct demands *demands, const struct podsim_request *request)
{
    const struct pods *pods = demands->run->config.pods;
    if (pods->kind_count == 1)
        return pool_bit(0);
    if (request->need == PODSIM_NEED_THESE)
        return pool_bit(pods_pool_of(pods, UNIT_CHIP, request->on[0]));
    uint64_t pools = 0;
    for (int pool = 0; pool < pods->kind_count; pool++)
        if (could_use(demands, request, pool))
            pools |= pool_bit(pool);
    return pools;
}

/* What it asks for, even if no pod would take it. */
static int chips_asked(const struct podsim_space *space, const struct podsim_request *request)
{
    struct podsim_request anywhere = *request;
    int least = podsim_space_least_chips(space, request);
    anywhere.barred_kinds = 0;
    return least < INT_MAX ? least : podsim_space_least_chips(space, &anywhere);
}

/* `own` is the template's request, and `changed` differs from it only in its slices and pools. */
static const struct podsim_request *share(struct demands *demands, const struct podsim_request *own,
                                          struct podsim_request changed)
{
    if (changed.barred_pools == own->barred_pools &&
        changed.preferred_pools == own->preferred_pools && changed.slices == own->slices)
        return own;
    const uint64_t key[] = {(uintptr_t)own, changed.barred_pools,
                            (uintptr_t)changed.preferred_pools, changed.slices};
    void **place = table_place(&demands->requests, key, sizeof key);
    if (!*place)
        *place = duplicate(&changed, 1, sizeof changed);
    return *place;
}

/* Bars the pools that the team may not use, or in which it could never have the quota. Returns the
 * most that it could have in a pool that is barred for that. */
static int keep_to_team(const struct run_context *run, int team, uint64_t pools,
                        struct podsim_request *request)
{
    const struct int_list *listed = &run->config.teams->pools[team];
    uint64_t allowed = listed->count > 0 ? 0 : UINT64_MAX;
    for (size_t i = 0; i < listed->count; i++)
        allowed |= pool_bit(listed->items[i]);
    if (request->preferred_count == 0 && listed->count > 0) {
        request->preferred_pools = listed->items;
        request->preferred_count = (int)listed->count;
    }

    int most = 0;
    for (uint64_t left = pools & allowed; left; left &= left - 1) {
        int reach = podsim_scheduler_quota_reach(run->scheduler, team, lowest_pool(left));
        if (podsim_chips_wanted(pod_of_pool(run, lowest_pool(left)), request) > reach) {
            allowed &= ~pool_bit(lowest_pool(left));
            most = reach > most ? reach : most;
        }
    }
    request->barred_pools |= pools & ~allowed;
    return most;
}

static void apply_quotas(struct demands *demands, struct demand *demand,
                         struct podsim_request *request)
{
    struct run_context *run = demands->run;
    int most = keep_to_team(run, demand->team, demand->pools, request);
    demand->pools =
        podsim_space_has_room(run->empty->space, request) ? usable_pools(demands, request) : 0;
    if (demand->pools)
        return;
    struct sanitized_text team = sanitize(run->config.teams->all.items[demand->team].name);
    demand->rejection =
        most == 0
            ? outcome_text(run->outcome,
                           "quota: team %s has no quota where it fits, or its pools leave that out",
                           team.text)
            : outcome_text(run->outcome,
                           "quota: it needs %s chips, and team %s could never hold more than %s "
                           "where it fits",
                           show_count(podsim_space_least_chips(run->empty->space, request)).text,
                           team.text, show_count(most).text);
}

static struct demand new_demand(struct demands *demands, const struct job_template *job_template,
                                int team)
{
    struct run_context *run = demands->run;
    struct podsim_request request = least_request(job_template);
    struct demand demand = {.team = team,
                            .asked_chips = chips_asked(run->empty->space, job_template->request)};
    struct podsim_error why;
    if (!is_admitted(run->empty, job_template, &request, &why)) {
        demand.rejection = outcome_text(run->outcome, "%s", why.message);
        return demand;
    }

    demand.pools = usable_pools(demands, &request);
    if (run->config.teams->have_quotas)
        apply_quotas(demands, &demand, &request);
    demand.least_chips = podsim_space_least_chips(run->empty->space, &request);
    demand.request = share(demands, job_template->request, request);
    uint64_t on_demand = demand.pools & run->empty->fleet.on_demand_pools;
    request.barred_pools |= on_demand;
    if (on_demand && run->config.scheduling->burst_after_s > 0)
        demand.reserved_request = share(demands, job_template->request, request);
    return demand;
}

struct demand *demand_for(struct demands *demands, const struct job_template *job_template)
{
    int team = demands->run->config.teams->have_quotas ? job_template->team : 0;
    /* Jobs that ask alike may yet be rejected for different reasons. */
    const uint64_t key[] = {job_template->rejection ? (uintptr_t)job_template
                                                    : (uintptr_t)job_template->request,
                            (uint64_t)team << 32 | job_template->min_slices};
    void **place = table_place(&demands->known, key, sizeof key);
    if (!*place) {
        const struct demand demand = new_demand(demands, job_template, team);
        *place = duplicate(&demand, 1, sizeof demand);
    }
    return *place;
}

void demand_count(struct demands *demands, struct demand *demand, int change)
{
    demands->queued_jobs += change;
    demand->queued += change;
    if (change > 0 && demand->queued == 1) {
        demand->place = demands->queued.count;
        APPEND(demands->queued, demand);
    } else if (demand->queued == 0) {
        struct demand *last = demands->queued.items[--demands->queued.count];
        demands->queued.items[demand->place] = last;
        last->place = demand->place;
    }
}

int demand_next_pool(const struct run_context *run, struct demand *demand, double submit_s)
{
    uint64_t pools = 0;
    for (int pool = 0; pool < run->config.pods->kind_count; pool++) {
        const struct pod_kind *kind = &run->config.pods->kinds[pool];
        pools |= kind->from_s < run_now(run) && kind->to_s > submit_s ? pool_bit(pool) : 0;
    }
    pools = pools & demand->pools ? pools & demand->pools : demand->pools;
    uint64_t left = demand->unused & pools ? demand->unused & pools : pools;
    demand->unused = left & (left - 1);
    return lowest_pool(left);
}

/* Those of its pools that have as many free chips as it needs, counting like pools together. */
static uint64_t pools_with_enough(const struct run_context *run, const struct demand *demand)
{
    uint64_t enough = 0;
    for (uint64_t left = demand->pools, alike; left; left &= ~alike) {
        const struct podsim_pod *pod = pod_of_pool(run, lowest_pool(left));
        int free_chips = 0;
        alike = 0;
        for (uint64_t rest = left; rest; rest &= rest - 1) {
            int pool = lowest_pool(rest);
            if (pod_of_pool(run, pool)->kind == pod->kind) {
                alike |= pool_bit(pool);
                free_chips += run->ledger.pools[pool].unheld[CHIP_USABLE];
            }
        }
        if (podsim_chips_wanted(pod, demand->request) <= free_chips)
            enough |= alike;
    }
    return enough;
}

/* The pools in which it lacks only a shape with working links, or none if they are all `known`
 * already. A job that names its chips has no shape to miss. */
static uint64_t fragmented_pools(const struct run_context *run, const struct demand *demand,
                                 uint64_t known)
{
    if (demand->request->need == PODSIM_NEED_THESE ||
        demand->least_chips > run->ledger.unheld[CHIP_USABLE] ||
        (demand->request->slices > 1 && run->hardware->fleet.network_failed))
        return 0;
    uint64_t enough = pools_with_enough(run, demand) & ~run->hardware->fleet.on_demand_pools;
    if (enough & ~known)
        enough &= podsim_scheduler_quota_pools(
            run->scheduler,
            &(struct podsim_job){demand->request, .least_chips = demand->least_chips,
                                 .pools = demand->pools, .team = demand->team});
    struct podsim_request request = *demand->request;
    request.barred_pools |= ~enough;
    return enough & ~known && !podsim_space_fits(run->hardware->space, &request) &&
                   !podsim_space_lacks_only_power(run->hardware->space, &request)
               ? enough
               : 0;
}

void demands_set_free_accounts(const struct demands *demands)
{
    struct run_context *run = demands->run;
    int count = run->config.pods->kind_count;
    uint64_t all = UINT64_MAX >> (MAX_POD_KINDS - count);
    uint64_t wanted = 0;
    uint64_t fragmented =
        run->hardware->fleet.on_demand_pools; /* whose free chips are absent anyway */
    for (size_t i = 0; i < demands->queued.count && fragmented != all; i++) {
        wanted |= demands->queued.items[i]->pools;
        fragmented |= fragmented_pools(run, demands->queued.items[i], fragmented);
    }
    for (int pool = 0; pool < count; pool++) {
        enum account unfragmented = wanted & pool_bit(pool) ? RESERVED : IDLE;
        ledger_set_free_account(&run->ledger, pool,
                                fragmented & pool_bit(pool) ? FRAGMENTED : unfragmented);
    }
}
