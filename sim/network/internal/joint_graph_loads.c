#include "sim/network/internal/joint_graph_loads.h"

#include "sim/network/internal/graph_loads.h"
#include "sim/network/internal/op_sharing.h"
#include "sim/network/internal/stage_cost.h"

#include <glib.h>
#include <stdlib.h>

struct gathered {
    LIST(double) alone_s; /* these two are by collective */
    LIST(struct resource_loads) loads;
    struct table numbers; /* of the resources, by their owner and its number for them */
};

/* The links of a job that shares only uplinks are its own. All others are the fleet's. */
static int number_of(struct gathered *gathered, const struct contender *contender, int job,
                     int resource)
{
    bool is_own = contender->shares_only_uplinks && resource >= UPLINK_RESOURCES;
    const int key[] = {is_own ? job : -1,
                       is_own ? resource : fleet_resource(contender->view, resource)};
    return table_number(&gathered->numbers, key, sizeof key, gathered->numbers.count);
}

static bool gather(const struct joint_graph *job, int number, bool at_peak,
                   struct gathered *gathered, struct podsim_error *err)
{
    const struct step_timing *timing = job->timing;
    for (int phase = 0; phase < timing->count; phase++) {
        APPEND(gathered->alone_s, timing->phases[phase].cost->time_s);
        APPEND(gathered->loads, (struct resource_loads){0});
        struct resource_loads *loads = &gathered->loads.items[gathered->loads.count - 1];
        if (!scheduled_cost_with_loads(timing, phase, loads, err))
            return false;
        for (struct resource_load *it = loads->items; it < loads->items + loads->count; it++) {
            it->resource = number_of(gathered, job->contender, number, it->resource);
            it->share = at_peak ? 1 : it->share;
        }
        resource_loads_merge(loads);
    }
    return true;
}

bool load_joint_graphs(const struct joint_graph *jobs, size_t count, double steps, bool at_peak,
                       double *added_s, struct podsim_error *err)
{
    struct gathered gathered = {0};
    g_autofree struct joint_job *players = allocate(count, sizeof *players);
    bool timed = true;
    for (size_t i = 0; timed && i < count; i++) {
        const struct step_timing *timing = jobs[i].timing;
        players[i] = (struct joint_job){&timing->scheduled->schedule, step_timing_rate(timing),
                                        timing->count, .plan = jobs[i].plan};
        timed = gather(&jobs[i], (int)i, at_peak, &gathered, err);
    }
    if (timed) {
        struct graph_backend *backend = graph_loads_create(
            gathered.alone_s.items, gathered.loads.items, (int)gathered.loads.count);
        timed = joint_steps_play(players, count, steps, backend, added_s, err);
        graph_loads_destroy(backend);
    }
    for (size_t i = 0; i < gathered.loads.count; i++)
        free(gathered.loads.items[i].items);
    free(gathered.loads.items);
    free(gathered.alone_s.items);
    table_release(&gathered.numbers, free);
    return timed;
}
