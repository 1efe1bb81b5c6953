#include "sim/scenario/teams.h"

#include "sim/cluster/quota_shares.h"
#include "sim/scenario/pool_names.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const reclaim_names[] = {"never", "lower_priority", "any", NULL};

/* What the table stores. */
struct team_entry {
    const char *name;
    const char *cohort;
    double weight;
    int reclaim;
    int preempt;
    int borrow_below;
    bool is_strict;
};

enum { MAX_QUOTA = MAX_JOB_CHIPS };

// clang-format off
#define AT(member) KEY_AT(struct team_entry, member)
#define CHIPS KEY_OWN, .schema = SCHEMA({"anyOf": ["@quota", {"type": "object", \
                                                             "additionalProperties": "@quota"}]})
const struct key_table team_keys = {"team", KEY_ROWS(
    {"name", "Unique among the teams. Required.", KEY_NAME, AT(name), .is_required = true},
    {"quota", "The chips that it owns, by pool or device: a number, or a share such as 40%. In a "
     "fleet of one pool, just that number. Default: 0.", CHIPS},
    {"borrow", "The most chips that it may hold above its quota, written likewise. Default: no "
     "limit.", CHIPS},
    {"lend", "The most of its quota that others may use, written likewise. Default: all.", CHIPS},
    {"weight", "Its weight under fair_sharing. Default: 1.", KEY_NUMBER, AT(weight), .initial = 1,
     .max = 1e9},
    {"cohort", "Teams of one cohort share their idle quota. Default: all that name none.", KEY_NAME,
     AT(cohort)},
    {"pools", "The pools or devices that its jobs may use, in order of preference. Default: all.",
     POOL_ORDER_KEY},
    {"reclaim", "Whom it may evict among those that borrow. Default: the scheduler's.", KEY_CHOICE,
     AT(reclaim), .what = "rule", .names = reclaim_names},
    {"preempt", "Whom it may evict among its own jobs. Default: lower_priority with the "
     "scheduler's preemption, and otherwise never.", KEY_CHOICE, AT(preempt), .what = "rule",
     .names = NAMES("never", "lower_priority", "lower_or_newer")},
    {"borrow_below", "Lets it evict borrowers even in order to borrow, if their priority is below "
     "both this and its job's. Default: never.", KEY_INT, AT(borrow_below), .min = -MAX_PRIORITY,
     .max = MAX_PRIORITY + 1},
    {"strict", "Under best_effort, a job of its own that cannot start still blocks its others. "
     "Default: false.", KEY_FLAG, AT(is_strict)})};
// clang-format on

static const char *const amount_keys[] = {"quota", "borrow", "lend"};
enum { QUOTA, BORROW, LEND };

struct reader {
    struct scenario *scenario;
    uint64_t flavor_pools[MAX_POD_KINDS];
    double shares[MAX_POD_KINDS];     /* of each flavor, that the teams so far own */
    struct quota_shares *team_shares; /* by flavor, of the team that is being read */
    struct table cohorts;
};

/* The flavor of these pools, which is added if it is new; -1 if they overlap another. */
static int flavor_for(struct reader *reader, uint64_t pools)
{
    struct teams *teams = &reader->scenario->teams;
    for (int flavor = 0; flavor < teams->flavor_count; flavor++)
        if (reader->flavor_pools[flavor] & pools)
            return reader->flavor_pools[flavor] == pools ? flavor : -1;
    reader->flavor_pools[teams->flavor_count] = pools;
    return teams->flavor_count++;
}

static bool read_amount(struct reader *reader, struct field field, uint64_t pools, int key,
                        struct podsim_quota *quotas)
{
    int flavor = flavor_for(reader, pools);
    if (flavor < 0)
        return field_fail(field, "counts chips by pool that another quota counts by device, or the "
                                 "reverse; name them the same way in every team");
    struct podsim_quota *quota = &quotas[flavor];
    const char *text = json_string_value(field.json);
    if (!text || !g_str_has_suffix(text, "%"))
        return field_int(field, 0, MAX_QUOTA,
                         (int *[]){&quota->nominal, &quota->borrow, &quota->lend}[key]);

    struct quota_shares *shares = &reader->team_shares[flavor];
    if (!field_quantity(field, QUANTITY_FRACTION,
                        (double *[]){&shares->nominal, &shares->borrow, &shares->lend}[key]))
        return false;
    if (key == QUOTA) {
        shares->before = reader->shares[flavor];
        reader->shares[flavor] += shares->nominal;
    }
    quota_shares_apply(shares, most_in_service(&reader->scenario->pods, pools), quota);
    /* A share for lend that is below the quota's may yet round to more. */
    if (shares->lend < shares->nominal)
        quota->lend = MIN(quota->lend, quota->nominal);
    return true;
}

/* Nobody owns chips on demand, so a device stands for its reserved pools if it has any. */
static uint64_t pools_counted(const struct pods *pods, uint64_t named)
{
    uint64_t reserved = named & ~pods_on_demand(pods);
    return reserved ? reserved : named;
}

static bool read_amounts(struct reader *reader, struct field field, int key,
                         struct podsim_quota *quotas)
{
    const struct pods *pods = &reader->scenario->pods;
    if (!field.json)
        return true;
    if (!json_is_object(field.json))
        return pods->kind_count == 1 ? read_amount(reader, field, 1, key, quotas)
                                     : field_fail(field,
                                                  "must say which chips it counts, since the fleet "
                                                  "has several pools, as in {\"%s\": 64}",
                                                  sanitize(pods->kinds->name).text);

    uint64_t named = 0;
    const char *name;
    json_t *value;
    json_object_foreach(field.json, name, value)
    {
        const struct field amount = {value, &field, name, .err = field.err};
        uint64_t pools = 0;
        if (json_is_null(value) || (same_name(name, "note") && !pools_named(pods, name)))
            continue;
        if (!read_pools_named(amount, pods, name, &pools))
            return false;
        pools = pools_counted(pods, pools);
        if (pools & named)
            return field_fail(amount, "counts chips that another key here counts too");
        if (!read_amount(reader, amount, pools, key, quotas))
            return false;
        named |= pools;
    }
    return true;
}

static bool read_quotas(struct reader *reader, const struct field *object,
                        struct podsim_quota *quotas)
{
    for (int flavor = 0; flavor < reader->scenario->pods.kind_count; flavor++) {
        quotas[flavor] = (struct podsim_quota){0, INT_MAX, INT_MAX};
        reader->team_shares[flavor] = (struct quota_shares){0, NAN, NAN, NAN};
    }
    for (int key = QUOTA; key <= LEND; key++)
        if (!read_amounts(reader, field_key(object, amount_keys[key]), key, quotas))
            return false;
    for (const struct podsim_quota *it = quotas; it < quotas + reader->scenario->teams.flavor_count;
         it++)
        if (it->lend != INT_MAX && it->lend > it->nominal)
            return field_fail(field_key(object, "lend"),
                              "is %s chips, and the team's quota there is only %s",
                              show_count(it->lend).text, show_count(it->nominal).text);
    return true;
}

static bool check_rules(const struct field *object, const struct team_entry *entry,
                        const struct scheduling *scheduling)
{
    struct field below = field_key(object, "borrow_below");
    if (below.json && entry->reclaim == 0)
        return field_fail(below, "needs reclaim, which is never");
    return !below.json || !scheduling->fair_sharing ||
           field_fail(below,
                      "cannot go with fair_sharing, under which shares decide who may borrow");
}

static void add_team(struct scenario *scenario, struct podsim_team team)
{
    team.name = duplicate_text(team.name);
    table_number(&scenario->team_numbers, team.name, strlen(team.name), scenario->teams.all.count);
    APPEND(scenario->teams.all, team);
}

static bool read_team(struct reader *reader, const struct field *object, struct int_list *pools)
{
    static const enum podsim_victims reclaims[] = {
        PODSIM_VICTIMS_NONE, PODSIM_VICTIMS_LOWER_PRIORITY, PODSIM_VICTIMS_ANY};
    struct scenario *scenario = reader->scenario;
    const struct scheduling *scheduling = &scenario->scheduling;
    struct team_entry entry = {.cohort = "",
                               .reclaim = scheduling->reclaim,
                               .preempt = scheduling->preemption ? PODSIM_VICTIMS_LOWER_PRIORITY
                                                                 : PODSIM_VICTIMS_NONE,
                               .borrow_below = INT_MIN};
    if (!field_require(*object) || !keys_read(*object, &team_keys, ANY_PLACE, &entry) ||
        !check_rules(object, &entry, scheduling))
        return false;
    if (table_find(&scenario->team_numbers, entry.name, strlen(entry.name)))
        return field_fail(field_key(object, "name"), "another team is named \"%s\" too",
                          sanitize(entry.name).text);

    struct podsim_quota *quotas = allocate(scenario->pods.kind_count, sizeof *quotas);
    int cohort =
        table_number(&reader->cohorts, entry.cohort, strlen(entry.cohort), reader->cohorts.count);
    add_team(scenario,
             (struct podsim_team){entry.name, cohort, entry.weight, quotas,
                                  (enum podsim_victims)entry.preempt, reclaims[entry.reclaim],
                                  entry.borrow_below, entry.is_strict});
    return read_quotas(reader, object, quotas) &&
           read_pool_order(field_key(object, "pools"), &scenario->pods, pools);
}

/* A reserved pool that no team names is a flavor of which all have none. One on demand is outside
 * the quotas. */
static void settle_flavors(struct reader *reader)
{
    struct scenario *scenario = reader->scenario;
    for (int pool = 0; pool < scenario->pods.kind_count; pool++) {
        int *flavor = &scenario->teams.flavors[pool];
        *flavor = scenario->teams.flavor_count - 1;
        while (*flavor >= 0 && !(reader->flavor_pools[*flavor] >> pool & 1))
            --*flavor;
        if (*flavor < 0 && scenario->pods.kinds[pool].billing == BILLING_RESERVED)
            *flavor = flavor_for(reader, (uint64_t)1 << pool);
    }
}

bool read_teams(const struct field *root, struct scenario *scenario)
{
    struct field list = field_key(root, "teams");
    if (!list.json)
        return true;
    if (!field_array(list, MAX_TEAMS))
        return false;
    size_t count = json_array_size(list.json);
    struct int_list *pools = allocate(count + 1, sizeof *pools);
    scenario->teams.pools = pools;
    scenario->teams.have_quotas = true;
    struct quota_shares *shares = allocate(count * scenario->pods.kind_count + 1, sizeof *shares);
    scenario->teams.shares = shares;
    struct reader reader = {.scenario = scenario};
    bool read = count > 0 || field_fail(list, "needs at least one team");
    for (size_t i = 0; read && i < count; i++) {
        struct field item = field_item(&list, i);
        reader.team_shares = shares + i * scenario->pods.kind_count;
        read = read_team(&reader, &item, &pools[i]);
    }
    settle_flavors(&reader);
    table_release(&reader.cohorts, free);
    return read;
}

void release_teams(struct scenario *scenario)
{
    struct teams *teams = &scenario->teams;
    for (size_t i = 0; i < teams->all.count; i++) {
        free((void *)teams->all.items[i].name);
        free((void *)teams->all.items[i].quotas);
        if (teams->pools)
            free(teams->pools[i].items);
    }
    free((void *)teams->pools);
    free((void *)teams->shares);
    free(teams->all.items);
    table_release(&scenario->team_numbers, free);
}

static bool refuse_team(const struct teams *teams, const char *name, struct podsim_error *err)
{
    g_autofree const char **names = allocate(teams->all.count + 1, sizeof *names);
    for (size_t i = 0; i < teams->all.count; i++)
        names[i] = teams->all.items[i].name;
    const char *nearest = nearest_name(names, name);
    return podsim_fail(err, PODSIM_INVALID, "teams has no \"%s\"%s%s%s", sanitize(name).text,
                       nearest ? "; did you mean \"" : "", nearest ? sanitize(nearest).text : "",
                       nearest ? "\"?" : "");
}

bool find_team(struct scenario *scenario, const char *name, int *out, struct podsim_error *err)
{
    const struct teams *teams = &scenario->teams;
    const int *known = name ? table_find(&scenario->team_numbers, name, strlen(name)) : NULL;
    *out = known ? *known : -1;
    if (known || (!name && !teams->have_quotas))
        return true;
    if (!name)
        return podsim_fail(
            err, PODSIM_INVALID,
            "there are teams, so every job needs a team, such as \"%s\"; defaults can give one",
            sanitize(teams->all.items->name).text);
    if (teams->have_quotas)
        return refuse_team(teams, name, err);
    *out = (int)teams->all.count;
    add_team(scenario, (struct podsim_team){.name = name});
    return true;
}
