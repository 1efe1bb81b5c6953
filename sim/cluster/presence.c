/* Which links a job uses, what state they are in, and which other jobs use them too. */
#include "sim/cluster/fleet.h"

#include "support/sanitize.h"

#include <stdlib.h>

static bool has_uplinks(const struct attempt *attempt)
{
    return attempt->presence->view.island_pods.count > 0;
}

/* Jobs that keep to links of their own can meet only those that do not. */
static bool reaches_out(const struct attempt *attempt)
{
    return attempt->presence->uses_pod_links || has_uplinks(attempt) || tenancy_is_shared(attempt);
}

const struct footprint *presence_footprint(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    if (!presence->uses_pod_links && presence->footprint.count == 0)
        placement_fill_footprint(attempt_placement(attempt), &presence->footprint);
    return &presence->footprint;
}

static bool share_an_uplink(const struct attempt *a, const struct attempt *b)
{
    const struct int_list *first = &a->presence->view.island_pods;
    const struct int_list *second = &b->presence->view.island_pods;
    for (size_t i = 0; i < first->count; i++)
        for (size_t j = 0; j < second->count; j++)
            if (first->items[i] == second->items[j])
                return true;
    return false;
}

static bool share_a_channel(struct attempt *a, struct attempt *b)
{
    bool may = a->presence->uses_pod_links || b->presence->uses_pod_links ||
               (tenancy_is_shared(a) && tenancy_is_shared(b));
    return may && footprints_overlap(presence_footprint(a), presence_footprint(b));
}

static void meet_rivals(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    attempt->presence->reaches_out = reaches_out(attempt);
    fleet->reaching_out += attempt->presence->reaches_out;
    /* With --exact, jobs meet on the engine's links by themselves. */
    for (size_t i = 0;
         !fleet->options->exact && fleet->reaching_out && i < fleet->communicating.count; i++) {
        struct attempt *other = fleet->communicating.items[i];
        if (other == attempt)
            continue;
        bool on_channels = share_a_channel(attempt, other);
        if (on_channels || share_an_uplink(attempt, other)) {
            APPEND(attempt->presence->rivals, (struct rival){other, on_channels});
            APPEND(other->presence->rivals, (struct rival){attempt, on_channels});
        }
    }
}

void presence_pause_rivals(const struct attempt *attempt)
{
    for (size_t i = 0; attempt->presence && i < attempt->presence->rivals.count; i++)
        attempt_pause(attempt->presence->rivals.items[i].attempt);
}

static void leave_rivals(struct attempt *attempt)
{
    presence_pause_rivals(attempt);
    struct presence *presence = attempt->presence;
    for (size_t i = 0; i < presence->rivals.count; i++) {
        struct presence *other = presence->rivals.items[i].attempt->presence;
        size_t kept = 0;
        for (size_t j = 0; j < other->rivals.count; j++)
            if (other->rivals.items[j].attempt != attempt)
                other->rivals.items[kept++] = other->rivals.items[j];
        other->rivals.count = kept;
    }
    presence->rivals.count = 0;
    attempt->fleet->reaching_out -= presence->reaches_out;
    presence->reaches_out = false;
}

static void warn_of_second_best(const struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    for (int i = 0; i < attempt->timing.count && !fleet->outcome->warning; i++) {
        const struct collective_cost *cost = attempt->timing.phases[i].cost;
        if (cost && cost->passed_over)
            fleet->outcome->warning = fleet_reason(
                fleet,
                "job %s, at %s: %s is too large to simulate there, so auto took a slower algorithm",
                sanitize(job_name(attempt->job->record).text).text,
                show_time(fleet_now(fleet)).text, cost->passed_over->name);
    }
}

/* Takes over `site`. */
static bool settle_on(struct attempt *attempt, struct network_view view)
{
    struct presence *presence = attempt->presence;
    struct fleet *fleet = attempt->fleet;
    network_view_release(&presence->view);
    compiled_release(&presence->compiled);
    presence->view = view;
    presence->uses_pod_links = view.chips.count > 0;
    presence->footprint.count = 0;
    if (!pace_quote(&attempt->timing, &fleet->cache, &view, &presence->footprint, fleet->err))
        return false;
    warn_of_second_best(attempt);
    footprint_sort(&presence->footprint);
    int first =
        podsim_channel(podsim_link(attempt->placement.pod->first_chip, PODSIM_PORT_X), false);
    for (size_t i = 0; i < presence->footprint.count; i++)
        presence->footprint.items[i].channel += first;
    return true;
}

/* Whether a job that always roams finds all its usual routes in good order. */
static bool is_unharmed(const struct attempt *attempt)
{
    return !attempt->placement.is_isolated &&
           !hardware_impairs_any(attempt->fleet->hardware, &attempt->presence->healthy_footprint);
}

bool presence_refresh(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    if (!presence || !presence->is_stale)
        return true;
    presence->is_stale = false;
    leave_rivals(attempt);
    /* Faults that its routes avoid are left out, so that the answer is one already known. */
    presence->is_damaged = !is_unharmed(attempt);
    const struct placement *placement = &attempt->placement;
    if (!settle_on(attempt, presence->is_damaged ? placement_view(placement)
                                                 : placement_healthy_view(placement)))
        return false;
    meet_rivals(attempt);
    return true;
}

bool presence_open(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    struct presence *presence = allocate(1, sizeof *presence);
    attempt->presence = presence;
    presence->is_stale = true;
    presence->place = fleet->communicating.count;
    APPEND(fleet->communicating, attempt);
    if (!settle_on(attempt, placement_healthy_view(attempt_placement(attempt))))
        return false;
    size_t count = presence->footprint.count;
    if (count > 0)
        presence->healthy_footprint = (struct footprint){
            duplicate(presence->footprint.items, count, sizeof(struct channel_load)), count, count};
    return true;
}

void presence_close(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    if (!presence)
        return;
    leave_rivals(attempt);
    struct fleet *fleet = attempt->fleet;
    struct attempt *last = fleet->communicating.items[--fleet->communicating.count];
    fleet->communicating.items[presence->place] = last;
    last->presence->place = presence->place;

    step_executor_stop(&presence->executor);
    network_view_release(&presence->view);
    compiled_release(&presence->compiled);
    free(presence->executor.phases);
    free(presence->healthy_footprint.items);
    free(presence->footprint.items);
    free(presence->rivals.items);
    free(presence);
    attempt->presence = NULL;
}
