#include "sim/network/internal/joint_graphs.h"

#include "sim/network/internal/graph_group.h"
#include "sim/network/internal/joint_graph_loads.h"
#include "sim/network/internal/joint_phases.h"
#include "sim/network/internal/joint_sample.h"
#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/simulation_cost.h"
#include "sim/network/internal/timer_state.h"
#include "sim/network/internal/work_limits.h"

#include <glib.h>
#include <stdlib.h>

/* Link loads get as many of the longest steps as have so many operations, and at least one. */
static const double wanted_ops = 2e5;
static const double most_ops = 2e6; /* in one */

/* Of following one such step. Mean loads can be 30% off, so a sample has no limit, and nor
 * has a step that no sample would shorten. */
static const double usual_limit = MOST_WORK_TOGETHER / 2;

/* Past that, the longest step is cut to a sample with about so many messages, if that leaves
 * no more than this share of them. A sample of only a few collectives would be a poor one. */
static const double sampled_messages = 4e5;
static const double largest_sample = 0.25;

/* What sharing adds to whole steps or to samples, by result. */
struct findings {
    struct body_work work;
    double *at_mean_loads_s; /* NULL if it was not needed, or the operations are too many */
    bool is_slight;
    double *played_s; /* or NULL */
    bool uses_simgrid;
};

static double steps_by_loads(const struct graph_group *group, const struct findings *findings)
{
    return CLAMP(floor(wanted_ops / findings->work.ops), 1, group->steps);
}

static double simgrid_cpu_s(const struct graph_group *group, const struct findings *findings)
{
    return (group->steps + 1) * findings->work.folded_cpu_s;
}

static bool has_folded_stages(const struct graph_group *group)
{
    bool has = false;
    for (size_t i = 0; i < group->count; i++)
        has |= group->jobs[i].timing->folds_stages;
    return has;
}

static double worst_slowdown(const struct graph_group *group, const double *added_s)
{
    double worst = 0;
    for (const struct joint_graph *it = group->jobs; it < group->jobs + group->count; it++) {
        worst = fmax(worst, *added_s / it->contender->timing->current_step_s);
        added_s += joint_results_of(&it->plan);
    }
    return worst;
}

static bool find_by_loads(const struct graph_group *group, struct findings *out,
                          struct podsim_error *err)
{
    g_autofree double *peak_s = allocate(group->results, sizeof *peak_s);
    out->at_mean_loads_s = allocate(group->results, sizeof *peak_s);
    out->is_slight = true;
    for (int at_peak = 0; out->is_slight && at_peak < 2; at_peak++) {
        double *times_s = at_peak ? peak_s : out->at_mean_loads_s;
        if (!load_joint_graphs(group->jobs, group->count, steps_by_loads(group, out), at_peak,
                               times_s, err))
            return false;
        out->is_slight =
            worst_slowdown(group, times_s) < (at_peak ? SLIGHT_PEAK_SLOWDOWN : SLIGHT_SLOWDOWN);
    }
    return true;
}

static bool awaits_playing(const struct graph_group *group, const struct findings *findings)
{
    return !findings->played_s && !findings->is_slight && !has_folded_stages(group);
}

static bool play(struct comm_timer *timer, const struct graph_group *group, double limit,
                 struct findings *out, struct podsim_error *err)
{
    if (!awaits_playing(group, out) || out->work.ops > most_ops ||
        out->work.played > MOST_GAIN_BY_GROUPS * limit)
        return true;
    out->uses_simgrid = simgrid_cpu_s(group, out) <= SIMGRID_LIMIT_S;
    const struct joint_effort effort = {
        out->uses_simgrid ? group->steps : steps_by_loads(group, out), limit,
        out->uses_simgrid ? METHOD_SIMGRID : METHOD_LINK_LOAD};
    return simulate_joint_graphs(timer, group->jobs, group->count, effort, &out->played_s, err);
}

/* Leaves `out` without times if the sample would save too little. */
static bool find_from_samples(struct comm_timer *timer, struct graph_group group,
                              const struct findings *whole, struct findings *out,
                              struct podsim_error *err)
{
    g_autofree struct joint_graph *jobs = group.jobs =
        duplicate(group.jobs, group.count, sizeof *jobs);
    g_autofree struct step_sample *samples = allocate(group.count, sizeof *samples);
    group.longest_s *= fmin(largest_sample / 2, sampled_messages / whole->work.played);
    graph_group_plan(&group);
    bool found = true;
    for (size_t i = 0; found && i < group.count; i++) {
        if (jobs[i].plan.graph_steps == 1)
            continue;
        found = step_sample_take(jobs[i].timing, jobs[i].plan.graph_steps, &samples[i], err);
        jobs[i].timing = &samples[i].timing;
    }
    if (found)
        out->work = graph_group_refine(&group);
    if (found &&
        (!whole->at_mean_loads_s || out->work.played <= largest_sample * whole->work.played))
        found = find_by_loads(&group, out, err) && play(timer, &group, INFINITY, out, err);
    for (size_t i = 0; i < group.count; i++)
        step_sample_release(&samples[i]);
    return found;
}

static bool find_added(struct comm_timer *timer, const struct graph_group *group,
                       struct findings *whole, struct findings *sample, struct podsim_error *err)
{
    whole->work = graph_group_refine(group);
    bool is_trifling = simgrid_cpu_s(group, whole) <= TRIFLING_CPU_S && !has_folded_stages(group);
    if (!is_trifling && whole->work.ops <= most_ops && !find_by_loads(group, whole, err))
        return false;
    if (!play(timer, group, usual_limit, whole, err))
        return false;
    if (!awaits_playing(group, whole) && whole->work.ops <= most_ops)
        return true;
    return find_from_samples(timer, *group, whole, sample, err) &&
           (sample->at_mean_loads_s || play(timer, group, INFINITY, whole, err));
}

/* A sample errs alike by either method, so it shows what mean loads miss in whole steps. */
static double *best_of(struct findings *whole, struct findings *sample, size_t results)
{
    struct findings *best = whole->played_s || whole->at_mean_loads_s ? whole : sample;
    if (best->played_s)
        return g_steal_pointer(&best->played_s);
    for (size_t i = 0; sample->played_s && i < results; i++)
        best->at_mean_loads_s[i] += sample->played_s[i] - sample->at_mean_loads_s[i];
    return g_steal_pointer(&best->at_mean_loads_s);
}

/* NULL after a failure. */
static double *time_graphs(struct comm_timer *timer, const struct graph_group *group,
                           struct podsim_error *err)
{
    struct findings whole = {0};
    struct findings sample = {0};
    double *added_s = find_added(timer, group, &whole, &sample, err)
                          ? best_of(&whole, &sample, group->results)
                          : NULL;
    for (size_t i = 0; i < group->count; i++)
        timer->timed[whole.uses_simgrid ? METHOD_SIMGRID : METHOD_LINK_LOAD] +=
            group->jobs[i].timing->count;
    free(whole.at_mean_loads_s);
    free(sample.at_mean_loads_s);
    free(sample.played_s);
    return added_s;
}

static double *time_group(struct comm_timer *timer, struct graph_group *group,
                          struct podsim_error *err)
{
    g_autofree struct phase_graph *graphs = allocate(group->count, sizeof *graphs);
    bool opened = true;
    for (size_t i = 0; opened && i < group->count; i++) {
        if (plays_as_it_is(group->jobs[i].contender))
            continue;
        opened = phase_graph_of(timer, group->jobs[i].contender, &graphs[i], err);
        group->jobs[i].timing = &graphs[i].timing;
    }
    double *added_s = opened ? time_graphs(timer, group, err) : NULL;
    for (size_t i = 0; i < group->count; i++)
        phase_graph_release(&graphs[i]);
    return added_s;
}

bool time_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         struct podsim_error *err)
{
    g_autofree struct joint_graph *jobs = allocate(count, sizeof *jobs);
    struct graph_group group = {jobs, .count = count};
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (struct joint_graph){&members[i], .timing = members[i].timing};
        group.longest_s = fmax(group.longest_s, members[i].timing->current_step_s);
    }
    graph_group_plan(&group);
    uint64_t key[2];
    graph_group_hash(&group, key);
    void **known = table_place(&timer->joint_times, key, sizeof key);
    if (!*known)
        *known = time_group(timer, &group, err);
    const double *added_s = *known;
    for (size_t i = 0; added_s && i < count; added_s += joint_results_of(&jobs[i++].plan)) {
        if (members[i].timing->scheduled)
            members[i].timing->current_step_s += fmax(0, *added_s);
        else
            slow_phases(members[i].timing, fmax(0, *added_s), added_s + 1);
    }
    return *known;
}
