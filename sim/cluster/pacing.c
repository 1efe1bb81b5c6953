/* At the end of an instant, gives each paused job its new pace. */
#include "sim/cluster/fleet.h"

#include "sim/network/internal/contention.h"

#include <stdlib.h>

/* Pauses, in turn, all whose pace depends on a paused job's. The list grows as it is read. */
static bool find_solo_paces(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->paused.count; i++) {
        struct attempt *attempt = fleet->paused.items[i];
        if (!attempt)
            continue;
        if (!presence_refresh(attempt)) {
            fleet_fail(fleet, attempt->job->record);
            return false;
        }
        presence_pause_rivals(attempt);
        attempt->speed = tenancy_speed(attempt, fleet->hardware);
        if (attempt->speed > 0)
            step_timing_set_speed(&attempt->timing, attempt->speed);
    }
    return true;
}

static bool would_contend(const struct attempt *attempt)
{
    return attempt->is_paused && attempt->speed > 0 && !attempt_is_done(attempt);
}

static int by_arrival(const void *a, const void *b)
{
    uint64_t first = (*(struct attempt *const *)a)->job->entry->arrival;
    uint64_t second = (*(struct attempt *const *)b)->job->entry->arrival;
    return (first > second) - (first < second);
}

static struct contender contender_of(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    struct contender contender = {&presence->view,   true,           &attempt->timing,
                                  attempt->progress, attempt->speed, presence_footprint(attempt)};
    for (size_t i = 0; i < presence->rivals.count; i++)
        if (presence->rivals.items[i].on_channels)
            contender.keeps_to_itself = false;
    /* The fleet's numbers would only keep like crowds apart in the cache. */
    if (!contender.keeps_to_itself)
        placement_number_links(&attempt->placement, &presence->view);
    return contender;
}

/* The crowd is this job, its rivals, their rivals, and so on. */
static bool pace_crowd_of(struct attempt *first)
{
    LIST(struct attempt *) group = {0};
    first->is_in_crowd = true;
    APPEND(group, first);
    for (size_t i = 0; i < group.count; i++) {
        const struct presence *presence = group.items[i]->presence;
        for (size_t j = 0; j < presence->rivals.count; j++) {
            struct attempt *rival = presence->rivals.items[j].attempt;
            if (!rival->is_in_crowd && would_contend(rival)) {
                rival->is_in_crowd = true;
                APPEND(group, rival);
            }
        }
    }
    qsort(group.items, group.count, sizeof(struct attempt *), by_arrival);
    struct contender *contenders = allocate(group.count, sizeof *contenders);
    for (size_t i = 0; i < group.count; i++)
        contenders[i] = contender_of(group.items[i]);
    struct fleet *fleet = first->fleet;
    bool is_fluid = false;
    bool paced = group.count == 1 || contention_set_times(&fleet->cache, contenders, group.count,
                                                          &is_fluid, fleet->err);
    for (size_t i = 0; i < group.count; i++)
        group.items[i]->has_rough_pace = is_fluid;
    free(contenders);
    free(group.items);
    return paced;
}

void pace_paused_attempts(struct fleet *fleet)
{
    if (!find_solo_paces(fleet))
        return;
    for (size_t i = 0; i < fleet->paused.count && !fleet->failed; i++) {
        struct attempt *attempt = fleet->paused.items[i];
        if (attempt && attempt->presence && attempt->presence->rivals.count > 0 &&
            !attempt->is_in_crowd && would_contend(attempt) && !pace_crowd_of(attempt))
            fleet_fail(fleet, attempt->job->record);
    }
    for (size_t i = 0; i < fleet->paused.count && !fleet->failed; i++) {
        struct attempt *attempt = fleet->paused.items[i];
        fleet->paused.items[i] = NULL;
        if (attempt) {
            attempt->is_in_crowd = false;
            attempt_resume(attempt);
        }
    }
    if (!fleet->failed)
        fleet->paused.count = 0;
}
