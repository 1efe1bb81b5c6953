#include "sim/network/internal/stage_sharing.h"

#include "sim/network/internal/body_work.h"
#include "sim/network/internal/graph_executor.h"
#include "sim/network/internal/graph_loads.h"
#include "sim/network/internal/op_sharing.h"
#include "sim/network/internal/stage_cost.h"

#include <stdlib.h>
#include <string.h>

struct player {
    struct graph_executor executor;
    struct op_times *times;
};

static void end_step(void *context, const struct body_run *run)
{
    struct player *player = context;
    struct body_time *top = player->times->bodies;
    memcpy(player->times->ops, run->times, run->body->count * sizeof *run->times);
    top->time_s = graph_executor_now(&player->executor);
    top->last = run->last;
    top->is_played = true;
    top->method = METHOD_LINK_LOAD;
}

static bool play(const struct step_timing *timing, const struct resource_loads *loads,
                 struct op_times *times, struct podsim_error *err)
{
    g_autofree double *alone_s = allocate(timing->count, sizeof *alone_s);
    g_autofree int *numbers = allocate(timing->count, sizeof *numbers);
    for (int i = 0; i < timing->count; i++) {
        alone_s[i] = timing->phases[i].current_s;
        numbers[i] = i;
    }
    struct player player = {{times->schedule, step_timing_rate(timing), 1, .context = &player,
                             .finished = end_step,
                             graph_loads_create(alone_s, loads, timing->count), numbers,
                             .most_repeats = FEWEST_REPEATS},
                            times};
    graph_executor_start(&player.executor, 0);
    bool played = graph_backend_run(player.executor.backend, err);
    graph_loads_destroy(player.executor.backend);
    return played;
}

bool share_stage_loads(const struct step_timing *timing, struct op_times *times,
                       struct podsim_error *err)
{
    if (!is_pipeline_timing(timing) || !body_overlaps(times->bodies) || times->bodies->is_played)
        return true;
    g_autofree struct resource_loads *loads = allocate(timing->count, sizeof *loads);
    bool found = true;
    for (int i = 0; found && i < timing->count; i++) {
        found = scheduled_cost_with_loads(timing, i, &loads[i], err);
        resource_loads_merge(&loads[i]);
    }
    found = found && play(timing, loads, times, err);
    for (int i = 0; i < timing->count; i++)
        free(loads[i].items);
    return found;
}
