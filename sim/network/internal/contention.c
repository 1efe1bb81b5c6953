/* Jobs that share links have no step time of their own. They are followed together from where each
 * is, for some steps, and each then goes on at the mean times that it showed. */
#include "sim/network/internal/joint_graphs.h"
#include "sim/network/internal/phase_group_loads.h"
#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/simulation_cost.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>
#include <math.h>

/* A phase that was not reached keeps its own time, and none is quicker than alone. */
static void apply(const struct phase_group *group, const double *mean_s)
{
    for (size_t i = 0; i < group->count; i++) {
        struct step_timing *timing = group->members[i].timing;
        for (int j = 0; j < timing->count; j++, mean_s++)
            if (timing->phases[j].cost)
                timing->phases[j].current_s = fmax(timing->phases[j].current_s, *mean_s);
        step_timing_add_up(timing, NULL);
    }
}

static void count_collectives(const struct phase_group *group, size_t *timed)
{
    for (size_t i = 0; i < group->count; i++)
        for (int j = 0; j < group->members[i].timing->count; j++)
            *timed += group->members[i].timing->phases[j].phase->stream_count;
}

/* Replaces the times of the phases that it reaches. */
static bool play(const struct phase_group *group, enum timing_method method,
                 struct comm_timer *timer, double *mean_s, struct podsim_error *err)
{
    uint64_t key[3] = {[2] = method};
    group_compose(group, &timer->request, key);
    void **place = table_place(&timer->joint_times, key, sizeof key);
    if (!*place) {
        if (!subsimulate(timer->fork_server,
                         method == METHOD_SIMGRID ? simulate_jointly : follow_jointly,
                         &timer->request, &timer->answer, err))
            return false;
        *place = duplicate(timer->answer.bytes, timer->answer.size, 1);
        count_collectives(group, &timer->timed[method]);
    }
    const double *played_s = *place;
    for (size_t i = 0; i < group->phases; i++)
        mean_s[i] = isnan(played_s[i]) && method != METHOD_SIMGRID ? mean_s[i] : played_s[i];
    return true;
}

/* The most that these times add to a member's step, as a share of it. */
static double worst_slowdown(const struct phase_group *group, const double *mean_s)
{
    double worst = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct step_timing *timing = group->members[i].timing;
        double added_s = 0;
        for (int j = 0; j < timing->count; j++, mean_s++)
            added_s +=
                timing->phases[j].phase->repeat * fmax(0, *mean_s - timing->phases[j].current_s);
        worst = fmax(worst, added_s / timing->current_step_s);
    }
    return worst;
}

/* Where only a few of many steps can be followed, they start from where mean loads leave the
 * members, since the first steps are the least like the rest. */
static bool time_costly(struct phase_group group, struct comm_timer *timer, double *mean_s,
                        struct podsim_error *err)
{
    g_autofree double *peak_s = allocate(group.phases, sizeof *peak_s);
    g_autofree struct start_offset *ends = allocate(group.count, sizeof *ends);
    if (!group_time_by_loads(&group, MEAN_LOADS, timer, mean_s, ends, err))
        return false;
    if (worst_slowdown(&group, mean_s) < SLIGHT_SLOWDOWN) {
        if (!group_time_by_loads(&group, PEAK_LOADS, timer, peak_s, NULL, err))
            return false;
        if (worst_slowdown(&group, peak_s) < SLIGHT_PEAK_SLOWDOWN) {
            count_collectives(&group, &timer->timed[METHOD_LINK_LOAD]);
            return true;
        }
    }
    const struct phase_group coarse = group;
    double steps = group_steps_together(&group);
    group_keep_repeats(&group, SIMGRID_LIMIT_S * fmax(1, FEWEST_JOINT_STEPS / (1 + steps)));
    for (size_t i = 0; i < group.count; i++) {
        const struct phase *phase = group.members[i].timing->phases[(int)ends[i].phase].phase;
        ends[i].repeats *=
            group_repeats_played(&group, phase) / group_repeats_played(&coarse, phase);
        ends[i].steps = group_offset_of(&group, &group.members[i]).steps;
    }
    if ((1 + steps) * group_cpu_s_a_step(&group) <= SIMGRID_LIMIT_S)
        return play(&group, METHOD_SIMGRID, timer, mean_s, err);
    double followed = fmax(FEWEST_JOINT_STEPS, WANTED_JOINT_WORK / group_messages_a_step(&group));
    group.offsets = steps > 4 * followed ? ends : NULL;
    return play(&group, METHOD_LINK_LOAD, timer, mean_s, err);
}

/* None of the contenders has a schedule. */
static bool time_group(struct comm_timer *timer, const struct contender *contenders, size_t count,
                       bool *is_costly, struct podsim_error *err)
{
    struct phase_group group = phase_group_of(contenders, count);
    group_keep_repeats(&group, TRIFLING_CPU_S / TRIFLING_STEPS);
    *is_costly = TRIFLING_STEPS * group_cpu_s_a_step(&group) > TRIFLING_CPU_S;
    g_autofree double *mean_s = allocate(group.phases, sizeof *mean_s);
    /* The first step is only its rest. */
    group.steps = 1 + (*is_costly ? MOST_JOINT_STEPS : TRIFLING_STEPS);
    if (!(*is_costly ? time_costly(group, timer, mean_s, err)
                     : play(&group, METHOD_SIMGRID, timer, mean_s, err)))
        return false;
    apply(&group, mean_s);
    return true;
}

bool comm_timer_time_contention(struct comm_timer *timer, const struct contender *contenders,
                                size_t count, bool *is_costly, struct podsim_error *err)
{
    *is_costly = false;
    for (size_t i = 0; i < count; i++)
        *is_costly |= contenders[i].timing->scheduled != NULL;
    return *is_costly ? time_graphs_jointly(timer, contenders, count, err)
                      : time_group(timer, contenders, count, is_costly, err);
}
