#include "sim/network/internal/phase_group_loads.h"

#include "sim/network/internal/cost_cache.h"
#include "sim/network/internal/joint_load.h"

#include <glib.h>
#include <stdlib.h>

/* Drops what only its own job can use. */
static void number_for_fleet(const struct contender *member, struct resource_loads *loads)
{
    size_t kept = 0;
    for (size_t i = 0; i < loads->count; i++) {
        struct resource_load load = loads->items[i];
        if (load.resource >= UPLINK_RESOURCES && member->shares_only_uplinks)
            continue;
        load.resource = fleet_resource(member->view, load.resource);
        loads->items[kept++] = load;
    }
    loads->count = kept;
}

static bool open_member(const struct phase_group *group, const struct contender *contender,
                        struct comm_timer *timer, struct joint_member *member,
                        struct podsim_error *err)
{
    const struct step_timing *timing = contender->timing;
    *member = (struct joint_member){group_specs_of(group, contender),
                                    allocate(timing->count, sizeof *member->loads), timing->count,
                                    group_offset_of(group, contender)};
    for (int i = 0; i < timing->count; i++) {
        if (timing->phases[i].cost &&
            !cached_cost_with_loads(timer, contender->view, timing->phases[i].phase,
                                    &member->loads[i], err))
            return false;
        number_for_fleet(contender, &member->loads[i]);
    }
    return true;
}

static void raise_to_peak(struct joint_member *member)
{
    for (int phase = 0; phase < member->phases; phase++)
        for (size_t i = 0; i < member->loads[phase].count; i++)
            member->loads[phase].items[i].share = 1;
}

bool group_time_by_loads(const struct phase_group *group, enum loads loads,
                         struct comm_timer *timer, double *mean_s, struct start_offset *ends,
                         struct podsim_error *err)
{
    g_autofree struct joint_member *members = allocate(group->count, sizeof *members);
    bool opened = true;
    for (size_t i = 0; opened && i < group->count; i++)
        opened = open_member(group, &group->members[i], timer, &members[i], err);
    for (size_t i = 0; opened && loads == PEAK_LOADS && i < group->count; i++)
        raise_to_peak(&members[i]);
    if (opened)
        joint_load_times(members, (int)group->count, group->steps, mean_s);
    for (size_t i = 0; i < group->count; i++) {
        if (ends)
            ends[i] = members[i].offset;
        for (int j = 0; j < members[i].phases; j++)
            free(members[i].loads[j].items);
        free(members[i].loads);
        free((void *)members[i].specs);
    }
    return opened;
}
