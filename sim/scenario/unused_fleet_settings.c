/* Settings of teams, pools, storage and crews that are sound but cannot affect this run. */

#include "sim/cluster/quota_shares.h"
#include "sim/scenario/warnings.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static void warn_of_key(bool is_unused, struct scenario *scenario, const struct field *object,
                        const char *key, const char *why)
{
    struct field field = field_key(object, key);
    if (is_unused && field.json)
        scenario_warn_idle(scenario, field, "has no effect: %s", why);
}

static bool shares_a_cohort(const struct teams *teams)
{
    /* Cohorts are numbered as they first appear. */
    for (size_t i = 0; teams->have_quotas && i < teams->all.count; i++)
        if ((size_t)teams->all.items[i].cohort != i)
            return true;
    return false;
}

static void check_teams(const struct field *root, struct scenario *scenario)
{
    const struct scheduling *set = &scenario->scheduling;
    struct field scheduler = field_key(root, "scheduler");
    struct field list = field_key(root, "teams");
    bool is_shared = shares_a_cohort(&scenario->teams);
    const char *why = list.json ? "no two teams are in one cohort" : "there are no teams";
    warn_of_key(set->reclaim && !is_shared, scenario, &scheduler, "reclaim", why);
    warn_of_key(set->fair_sharing && !is_shared, scenario, &scheduler, "fair_sharing", why);
    g_autofree int *members = allocate(scenario->teams.all.count + 1, sizeof *members);
    for (size_t i = 0; i < json_array_size(list.json); i++)
        members[scenario->teams.all.items[i].cohort]++;
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        const struct podsim_team *team = &scenario->teams.all.items[i];
        struct field item = field_item(&list, i);
        warn_of_key(team->weight != 1 && !set->fair_sharing, scenario, &item, "weight",
                    "scheduler.fair_sharing is off");
        warn_of_key(team->is_strict && strcmp(set->queue->name, "best_effort") != 0, scenario,
                    &item, "strict", "the queue is not best_effort");
        const char *const needing_others[] = {"borrow", "lend", team->reclaims ? "reclaim" : NULL};
        for (size_t j = 0; j < LENGTH(needing_others) && needing_others[j]; j++)
            warn_of_key(members[team->cohort] == 1, scenario, &item, needing_others[j],
                        "no other team is in its cohort");
    }
}

static void check_quotas(const struct field *root, int pool, struct scenario *scenario)
{
    const struct teams *teams = &scenario->teams;
    int flavor = teams->flavors[pool];
    uint64_t pools = 0;
    double owned = 0;
    for (int i = 0; i < scenario->pods.kind_count; i++) {
        if (teams->flavors[i] == flavor && i < pool)
            return;
        pools |= (uint64_t)(teams->flavors[i] == flavor) << i;
    }
    double chips = most_in_service(&scenario->pods, pools);
    for (size_t i = 0; flavor >= 0 && i < teams->all.count; i++)
        owned += teams->all.items[i].quotas[flavor].nominal;
    if (flavor >= 0 && owned != chips)
        scenario_warn(scenario, field_key(root, "teams"),
                      "own %s of the %s chips like those of pool %s, so %s", show_count(owned).text,
                      show_count(chips).text, sanitize(scenario->pods.kinds[pool].name).text,
                      owned < chips ? "the rest are never used at once"
                                    : "a job may wait within its quota");
}

static void check_pools(const struct field *root, struct scenario *scenario)
{
    struct field pods = field_key(root, "pod");
    struct field scheduler = field_key(root, "scheduler");
    warn_of_key(scenario->scheduling.burst_after_s > 0 && !pods_on_demand(&scenario->pods),
                scenario, &scheduler, "burst_after", "no pool is on_demand");
    for (int i = 0; i < scenario->pods.kind_count; i++) {
        const struct pod_kind *pool = &scenario->pods.kinds[i];
        struct field item = json_is_array(pods.json) ? field_item(&pods, i) : pods;
        warn_of_key(pool->power_limit == 0, scenario, &item, "power_cap",
                    "a pod stays under it with every chip busy");
        warn_of_key(pool->to_s >= scenario->until_s, scenario, &item, "to", "the run ends first");
        if (pool->from_s >= scenario->until_s)
            scenario_warn(scenario, field_key(&item, "from"),
                          "is after the run ends, so the pool is never in service");
        if (scenario->teams.have_quotas)
            check_quotas(root, i, scenario);
    }
}

static bool uses_storage(const struct scenario *scenario)
{
    for (const struct job_source *source = scenario->sources.items;
         source < scenario->sources.items + scenario->sources.count; source++)
        for (const struct job_template *it = source->job_templates;
             it < source->job_templates + source->template_count; it++)
            for (int i = 0; i < it->tier_count; i++)
                if (checkpoint_uses_storage(&it->tiers[i], scenario->storage_bytes_per_s) &&
                    (isfinite(it->tiers[i].every_s) || it->tiers[i].automatic ||
                     it->tiers[i].on_notice))
                    return true;
    return false;
}

void warn_of_unused_fleet_settings(const struct field *root, struct scenario *scenario)
{
    check_teams(root, scenario);
    check_pools(root, scenario);
    bool needs_crews = false;
    for (size_t i = 0; i < scenario->events.count; i++)
        needs_crews |= fault_takes_crew(&scenario->events.items[i]);
    warn_of_key(!needs_crews, scenario, root, "repairs", "no fail event has a `for`");
    warn_of_key(!uses_storage(scenario), scenario, root, "storage",
                "no job saves a checkpoint that has bytes and survives anything");
}
