#include "sim/metrics/team_ledger.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* The prices run on for all teams at once, so that a moment costs the same however many they are.
 */
struct flavor_state {
    double nominal_chips;
    double unused_chips;
    double unused_chip_usd;  /* that a chip of quota would have cost, if it had never been used */
    double nominal_chip_usd; /* that every chip of quota has cost */
    double unused_chip_usd_per_s; /* how those two grow */
    double nominal_chip_usd_per_s;
};

/* Of a team in a flavor. */
struct holding_state {
    int chips;
    int nominal;
    double since_s;
    double unused_chip_usd; /* the flavor's, then */
    double nominal_chip_usd;
    struct series *held; /* these two are NULL until it has chips or quota, or without details */
    struct series *quota;
};

struct team_ledger {
    const struct ledger *ledger;
    const struct teams *teams;
    double charged_s;
    bool has_changed; /* since the rates were set */
    struct flavor_state flavors[MAX_POD_KINDS];
    struct holding_state holdings[]; /* by team, then flavor */
};

struct team_ledger *team_ledger_open(const struct ledger *ledger, const struct teams *teams)
{
    ledger->outcome->teams = allocate(teams->all.count, sizeof *ledger->outcome->teams);
    if (!teams->have_quotas)
        return NULL;
    struct team_ledger *own =
        allocate(1, sizeof *own + teams->all.count * teams->flavor_count * sizeof *own->holdings);
    own->ledger = ledger;
    own->teams = teams;
    for (int team = 0; team < (int)teams->all.count; team++)
        for (int flavor = 0; flavor < teams->flavor_count; flavor++)
            team_ledger_set_quota(own, team, flavor, teams->all.items[team].quotas[flavor].nominal);
    return own;
}

static void set_rates(struct team_ledger *teams, int flavor)
{
    const struct pods *pods = teams->ledger->hardware->config.pods;
    double idle_chips = 0;
    double usd_per_s = 0;
    for (int pool = 0; pool < pods->kind_count; pool++) {
        int chips =
            teams->teams->flavors[pool] == flavor ? ledger_idle_chips(teams->ledger, pool) : 0;
        idle_chips += chips;
        usd_per_s += chips * pods->kinds[pool].model->price / 3600;
    }
    struct flavor_state *state = &teams->flavors[flavor];
    state->unused_chip_usd_per_s = state->nominal_chip_usd_per_s = 0;
    if (usd_per_s == 0 || state->nominal_chips == 0)
        return;
    double chips = MAX(idle_chips, state->unused_chips);
    state->unused_chip_usd_per_s = usd_per_s / chips;
    state->nominal_chip_usd_per_s =
        usd_per_s * (1 - state->unused_chips / chips) / state->nominal_chips;
}

static void charge(struct team_ledger *teams)
{
    double elapsed_s = teams->ledger->now_s - teams->charged_s;
    teams->charged_s = teams->ledger->now_s;
    for (struct flavor_state *it = teams->flavors; it < teams->flavors + teams->teams->flavor_count;
         it++) {
        it->unused_chip_usd += elapsed_s * it->unused_chip_usd_per_s;
        it->nominal_chip_usd += elapsed_s * it->nominal_chip_usd_per_s;
    }
}

void team_ledger_end_instant(struct team_ledger *teams)
{
    if (!teams || (!teams->has_changed && teams->ledger->unheld_since_s < teams->ledger->now_s))
        return;
    charge(teams);
    for (int flavor = 0; flavor < teams->teams->flavor_count; flavor++)
        set_rates(teams, flavor);
    teams->has_changed = false;
}

static struct holding_state *holding_of(struct team_ledger *teams, int team, int flavor)
{
    return &teams->holdings[team * teams->teams->flavor_count + flavor];
}

/* A flavor goes by its first pool. It needs no name if it is the only one. */
static const char *flavor_name(const struct team_ledger *teams, int flavor)
{
    const struct pods *pods = teams->ledger->hardware->config.pods;
    for (int pool = 0; teams->teams->flavor_count > 1 && pool < pods->kind_count; pool++)
        if (teams->teams->flavors[pool] == flavor)
            return pods->kinds[pool].name;
    return NULL;
}

static void record_holding(struct team_ledger *teams, int team, int flavor)
{
    struct holding_state *holding = holding_of(teams, team, flavor);
    if (!holding->held) {
        const struct series_owner owner = {"team", teams->teams->all.items[team].name,
                                           flavor_name(teams, flavor)};
        struct series_list *list = &teams->ledger->outcome->series;
        holding->held = series_add(list, owner, "held_chips", MERGE_MEAN);
        holding->quota = series_add(list, owner, "quota_chips", MERGE_MEAN);
        series_set(holding->held, 0, 0);
        series_set(holding->quota, 0, 0);
    }
    series_set(holding->held, holding->since_s, holding->chips);
    series_set(holding->quota, holding->since_s, holding->nominal);
}

/* Charges the team up to now, and then changes the chips that it holds and its quota by so many. */
static void change_holding(struct team_ledger *teams, int team, int flavor, int chips, int nominal)
{
    charge(teams);
    teams->has_changed = true;
    struct team_usage *usage = &teams->ledger->outcome->teams[team];
    struct flavor_state *state = &teams->flavors[flavor];
    struct holding_state *holding = holding_of(teams, team, flavor);
    int unused = MAX(holding->nominal - holding->chips, 0);
    double elapsed_s = teams->ledger->now_s - holding->since_s;
    usage->borrowed_chip_s += elapsed_s * MAX(holding->chips - holding->nominal, 0);
    usage->unused_quota_chip_s += elapsed_s * unused;
    usage->idle_cost_usd +=
        unused * (state->unused_chip_usd - holding->unused_chip_usd) +
        holding->nominal * (state->nominal_chip_usd - holding->nominal_chip_usd);

    *holding = (struct holding_state){holding->chips + chips,  holding->nominal + nominal,
                                      teams->ledger->now_s,    state->unused_chip_usd,
                                      state->nominal_chip_usd, holding->held,
                                      holding->quota};
    if (teams->ledger->follows_chips && (chips != 0 || nominal != 0))
        record_holding(teams, team, flavor);
    state->unused_chips += MAX(holding->nominal - holding->chips, 0) - unused;
    state->nominal_chips += nominal;
}

void team_ledger_note(struct team_ledger *teams, int team, struct ledger_place place, int chips)
{
    if (!teams)
        return;
    FOR_EACH_POOL (pool, teams->ledger, place)
        if (teams->teams->flavors[pool] >= 0)
            change_holding(teams, team, teams->teams->flavors[pool],
                           (int)lround(chips * ledger_share(place, pool)), 0);
}

void team_ledger_set_quota(struct team_ledger *teams, int team, int flavor, int nominal)
{
    if (teams)
        change_holding(teams, team, flavor, 0, nominal - holding_of(teams, team, flavor)->nominal);
}

void team_ledger_close(struct team_ledger *teams)
{
    for (int team = 0; teams && team < (int)teams->teams->all.count; team++)
        for (int flavor = 0; flavor < teams->teams->flavor_count; flavor++)
            change_holding(teams, team, flavor, 0, 0);
    free(teams);
}
