/* What events do to the jobs that are running. */
#include "sim/cluster/fleet.h"

#include <stdlib.h>

typedef void interruption(struct fleet *fleet, struct job *job, const char *reason);

/* Jobs may leave the chip on the way, so each round looks afresh. */
static void interrupt_tenants(struct fleet *fleet, int chip, interruption *interrupt,
                              const char *cause)
{
    for (const struct tenancy *tenancy = fleet->tenants[chip]; tenancy;) {
        if (tenancy->attempt->activity == BROKEN) {
            tenancy = tenancy->next;
            continue;
        }
        interrupt(fleet, tenancy->attempt->job, show_format("chip %d %s", chip, cause).text);
        tenancy = fleet->tenants[chip];
    }
}

static void react_to_chip(struct fleet *fleet, const struct chip_change *change)
{
    const struct chip *chip = &fleet->hardware->chips[change->chip];
    if (chip->failed)
        interrupt_tenants(fleet, change->chip, job_break, "failed");
    else if (chip->health < fleet->scenario->scheduling.move_below)
        interrupt_tenants(fleet, change->chip, job_move, "is below move_below in health");
    else if (chip->speed != change->before.speed)
        for (const struct tenancy *tenancy = fleet->tenants[change->chip]; tenancy;
             tenancy = tenancy->next)
            attempt_pause(tenancy->attempt);
}

static void touch(struct attempt *attempt)
{
    if (attempt->presence) {
        attempt->presence->is_stale = true;
        attempt_pause(attempt);
    }
}

/* Whether the changes may matter to a job, whose own chips may be far from them. */
static bool is_affected(const struct attempt *attempt)
{
    const struct presence *presence = attempt->presence;
    const struct hardware *hardware = attempt->fleet->hardware;
    if (hardware->dcn_changed && presence->view.spec.islands > 1)
        return true;
    for (size_t i = 0; presence->uses_pod_links && i < hardware->changed_links.count; i++) {
        int link = hardware->changed_links.items[i];
        bool may_move_detours =
            presence->is_damaged && hardware->routes_changed &&
            hardware_pod_of(hardware, podsim_link_chip(link)) == attempt->placement.pod;
        if (may_move_detours || footprint_crosses(&presence->footprint, link) ||
            footprint_crosses(&presence->healthy_footprint, link))
            return true;
    }
    return false;
}

static void break_cut_jobs(struct fleet *fleet, bool everywhere)
{
    int count;
    const struct podsim_job *const *running = podsim_scheduler_running(fleet->scheduler, &count);
    LIST(struct job *) cut = {0};
    for (int i = 0; i < count; i++) {
        struct job *job = running[i]->context;
        struct attempt *attempt = job->attempt;
        if ((everywhere || attempt->may_be_cut) && placement_is_cut(attempt_placement(attempt)))
            APPEND(cut, job);
        attempt->may_be_cut = false;
    }
    for (size_t i = 0; i < cut.count; i++)
        job_break(fleet, cut.items[i], "failed links cut it in two");
    free(cut.items);
}

static void react_to_links(struct fleet *fleet)
{
    const struct hardware *hardware = fleet->hardware;
    bool any_failed = false;
    bool everywhere = hardware->dcn_changed && hardware->dcn.share == 0;
    for (size_t i = 0; i < hardware->changed_links.count; i++) {
        int link = hardware->changed_links.items[i];
        int chip = podsim_link_chip(link);
        bool failed = hardware->links[link].share == 0;
        any_failed |= failed;
        everywhere |= failed && hardware_pod_of(hardware, chip)->parts;
        for (const struct tenancy *tenancy = fleet->tenants[chip]; tenancy;
             tenancy = tenancy->next) {
            touch(tenancy->attempt);
            tenancy->attempt->may_be_cut |= failed;
        }
    }
    for (size_t i = 0; i < fleet->communicating.count; i++)
        if (is_affected(fleet->communicating.items[i]))
            touch(fleet->communicating.items[i]);
    if (any_failed || everywhere)
        break_cut_jobs(fleet, everywhere);
}

static void react(struct fleet *fleet, const char *what, const struct occurrence *occurrence)
{
    const struct hardware *hardware = fleet->hardware;
    uint64_t number = occurrence->number & LASTING ? 0 : occurrence->number;
    fleet_tell(fleet, (struct log_record){.what = what,
                                          .event = occurrence->event,
                                          .target = occurrence->target,
                                          .occurrence = number});
    /* All are counted before any job lets go of its chips. */
    for (size_t i = 0; i < hardware->changed_chips.count; i++)
        ledger_note_chip(fleet, &hardware->changed_chips.items[i]);
    for (size_t i = 0; i < hardware->changed_chips.count; i++)
        react_to_chip(fleet, &hardware->changed_chips.items[i]);
    if (hardware->changed_links.count > 0 || hardware->dcn_changed)
        react_to_links(fleet);
    fleet->needs_scheduling = true;
}

static void on_strike(void *fleet, const struct occurrence *occurrence)
{
    react(fleet, fault_kind_names[occurrence->event->kind], occurrence);
}

static void on_undo(void *fleet, const struct occurrence *occurrence)
{
    react(fleet, "undo", occurrence);
}

static void on_grace_over(void *context, const struct occurrence *occurrence)
{
    struct fleet *fleet = context;
    struct int_list chips = {0};
    target_chips(&fleet->scenario->pods, &occurrence->target, &chips);
    for (size_t i = 0; i < chips.count; i++)
        if (effects_include(fleet->hardware->chips[chips.items[i]].effects, FAULT_DRAIN,
                            occurrence->number))
            interrupt_tenants(fleet, chips.items[i], job_drain, "is drained");
    free(chips.items);
}

struct injector_hooks fault_hooks(struct fleet *fleet)
{
    return (struct injector_hooks){fleet, on_strike, on_undo, on_grace_over};
}
