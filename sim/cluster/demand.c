#include "sim/cluster/demand.h"

#include "sim/cluster/rejection.h"

#include <limits.h>
#include <stdlib.h>

void demands_release(struct demands *demands)
{
    table_release(&demands->known, free);
    free(demands->queued.items);
}

/* What it asks for, even if no pod would take it. */
static int chips_asked(const struct podsim_space *space, const struct podsim_request *request)
{
    struct podsim_request anywhere = *request;
    int least = podsim_space_least_chips(space, request);
    anywhere.barred_kinds = 0;
    return least < INT_MAX ? least : podsim_space_least_chips(space, &anywhere);
}

bool lacks_shape(const struct hardware *hardware, const struct podsim_request *request)
{
    bool needs_failed_network = request->slices > 1 && hardware->fleet.network_failed;
    return !needs_failed_network && !podsim_space_has_room(hardware->space, request);
}

struct demand *demand_for(struct demands *demands, const struct job_template *job_template)
{
    const struct podsim_request *request = job_template->request;
    /* Jobs that ask alike may yet be rejected for different reasons. */
    const void *key = job_template->rejection ? (const void *)job_template : request;
    void **place = table_place(&demands->known, &key, sizeof key);
    if (!*place) {
        const struct podsim_space *space = demands->run->empty->space;
        struct podsim_error why;
        const struct demand demand = {
            .request = request,
            .rejection = is_admitted(demands->run->empty, job_template, &why)
                             ? NULL
                             : outcome_text(demands->run->outcome, "%s", why.message),
            .least_chips = chips_asked(space, request),
        };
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

/* A job that names its chips has no shape to miss. */
static bool lacks_only_shape(const struct hardware *hardware, const struct demand *demand)
{
    return demand->request->need != PODSIM_NEED_THESE &&
           demand->least_chips <= podsim_space_free_chips(hardware->space) &&
           lacks_shape(hardware, demand->request);
}

enum account demands_free_account(const struct demands *demands)
{
    for (size_t i = 0; i < demands->queued.count; i++)
        if (lacks_only_shape(demands->run->hardware, demands->queued.items[i]))
            return FRAGMENTED;
    return demands->queued_jobs > 0 ? RESERVED : IDLE;
}
