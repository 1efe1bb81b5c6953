#include "sim/network/graph_timing.h"

#include "sim/network/internal/body_simulation.h"
#include "sim/network/internal/body_timing.h"
#include "sim/network/internal/stage_sharing.h"
#include "sim/network/internal/timer_state.h"

#include <stdlib.h>

bool graph_timing_of_ops(const struct step_timing *timing, struct op_times *out,
                         struct podsim_error *err)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    *out = (struct op_times){schedule, allocate(schedule->members.count, sizeof *out->ops),
                             allocate(schedule->bodies.count, sizeof *out->bodies)};
    struct comm_timer *timer = timing->timer;
    if (!timer)
        return time_bodies(timing, out, err);
    bool was_single = timer->is_single;
    timer->is_single = timing->is_single;
    bool timed = time_bodies(timing, out, err) && play_bodies(timing, out, err) &&
                 refine_bodies(timing, out, err) && share_stage_loads(timing, out, err);
    timer->is_single = was_single;
    return timed;
}

void op_times_release(struct op_times *times)
{
    free(times->ops);
    free(times->bodies);
    *times = (struct op_times){0};
}

static void hash_timing(const struct step_timing *timing, uint64_t key[2])
{
    struct byte_buffer question = {0};
    const bool flags[] = {timing->is_single, timing->timer && timing->timer->exact};
    PUT(&question, flags);
    PUT(&question, timing->flops);
    PUT(&question, timing->speed);
    PUT_LIST(&question, timing->rank_speeds);
    for (int i = 0; i < timing->count; i++)
        PUT(&question, timing->phases[i].current_s);
    network_view_pack(&timing->view, &question);
    hash_question(&question, key);
    free(question.bytes);
}

static void count_methods(const struct op_times *times, struct comm_timer *timer)
{
    for (size_t i = 0; timer && i < times->schedule->bodies.count; i++)
        if (body_overlaps(&times->bodies[i]))
            timer->timed[times->bodies[i].is_played ? times->bodies[i].method : METHOD_LINK_LOAD]++;
}

bool graph_timing_of_step(const struct step_timing *timing, double *step_s,
                          struct podsim_error *err)
{
    uint64_t key[2];
    hash_timing(timing, key);
    void **known = table_place(&timing->scheduled->known_times, key, sizeof key);
    struct op_times times = {0};
    if (!*known && graph_timing_of_ops(timing, &times, err)) {
        *known = duplicate(&times.bodies->time_s, 1, sizeof *step_s);
        count_methods(&times, timing->timer);
    }
    op_times_release(&times);
    if (*known)
        *step_s = *(const double *)*known;
    return *known;
}
