#include "sim/network/internal/joint_graphs.h"

#include "sim/network/internal/body_work.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/joint_graph_loads.h"
#include "sim/network/internal/joint_phases.h"
#include "sim/network/internal/joint_sample.h"
#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/simulation_cost.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>
#include <stdlib.h>

/* Of the longest step. Link loads get as many as have so many operations, and at least one. */
static const double most_steps = 64;
static const double wanted_ops = 2e5;

/* In one such step. Groups of rounds may yet leave few enough of the messages. */
static const double most_ops = 2e6;
static const double most_played = 4 * MOST_WORK_TOGETHER;

/* Past those, the longest step is cut to a sample with about so many messages, and by this much at
 * least. */
static const double sampled_messages = 4e5;
static const double largest_sample = 0.25;

/* A job's repeats, and steps far shorter than another's, are played as fewer and longer ones, to
 * leave it about so many messages in the longest step. */
static const double wanted_messages = 2e5;
static const double fewest_short_steps = 16;

struct graph_group {
    struct joint_graph *jobs;
    size_t count;
    size_t results;
    double longest_s; /* of the steps, as they are played */
    double steps;     /* of that length */
};

/* Each plays one step, stretched or cut to the longest, until choose_detail allows more. */
static void plan_jobs(struct graph_group *group)
{
    group->steps = most_steps;
    group->results = 0;
    for (struct joint_graph *it = group->jobs; it < group->jobs + group->count; it++) {
        const struct step_timing *timing = it->contender->timing;
        double progress = it->contender->progress;
        double ratio = timing->current_step_s > 0 ? group->longest_s / timing->current_step_s : 1;
        double left = fmax(timing->steps - progress, 1e-6);
        /* Far enough off, the job's end is the same as no end, and must not spoil the key. */
        it->plan = (struct joint_plan){
            .rest = fmin(left, floor(progress) + 1 - progress),
            .steps_left = left > 4 * most_steps * ratio ? INFINITY : left,
            .stretch = ratio,
            .graph_steps = timing->scheduled ? fmin(ratio, 1) : 1,
            .timed_ops = timing->scheduled ? 0 : timing->count,
        };
        it->runs = 1;
        group->results += joint_results_of(&it->plan);
        group->steps = fmin(group->steps, ceil(left / ratio) + 1);
    }
}

static void hash_group(const struct graph_group *group, uint64_t key[2])
{
    struct byte_buffer question = {0};
    for (const struct joint_graph *it = group->jobs; it < group->jobs + group->count; it++) {
        const struct step_timing *timing = it->timing;
        const double place[] = {round(it->plan.rest / OFFSET_GRAIN),
                                round(it->plan.steps_left - it->plan.rest), timing->flops,
                                timing->speed, it->contender->shares_only_uplinks};
        PUT(&question, place);
        PUT(&question, timing->scheduled);
        for (int i = 0; !timing->scheduled && i < timing->count; i++) {
            PUT(&question, timing->phases[i].phase->repeat);
            PUT(&question, timing->phases[i].compute_s);
            streams_pack(timing->phases[i].phase, &question);
        }
        PUT_LIST(&question, timing->rank_speeds);
        network_view_pack(it->contender->view, &question);
    }
    hash_question(&question, key);
    free(question.bytes);
}

static void choose_detail(struct joint_graph *job)
{
    bool folds = job->contender->shares_only_uplinks;
    double ratio = job->plan.stretch;
    job->plan.most_repeats = body_most_repeats(job->timing, folds, wanted_messages / ceil(ratio));
    g_autofree struct body_work *work = body_work_of(job->timing, job->plan.most_repeats);
    double most_runs = fmax(fewest_short_steps, wanted_messages / body_messages(work, folds));
    job->plan.stretch = fmin(ratio, ceil(ratio / most_runs));
    job->runs = ratio / job->plan.stretch;
}

/* Of all that happens in the longest step. `folded_cpu_s` and `played` count only the folding that
 * is possible. */
static struct body_work work_of_a_step(const struct graph_group *group)
{
    struct body_work sum = {0};
    for (const struct joint_graph *it = group->jobs; it < group->jobs + group->count; it++) {
        g_autofree struct body_work *own = body_work_of(it->timing, it->plan.most_repeats);
        bool folds = it->contender->shares_only_uplinks && it->timing->count == 1;
        sum.ops += it->runs * own->ops;
        sum.played += it->runs * (it->contender->shares_only_uplinks ? own->played : own->messages);
        sum.folded_cpu_s += it->runs * (folds ? own->folded_cpu_s : own->unfolded_cpu_s);
    }
    return sum;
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

/* Stores the times by mean loads. */
static bool find_if_slight(struct comm_timer *timer, const struct graph_group *group, double steps,
                           double *added_s, bool *is_slight, struct podsim_error *err)
{
    g_autofree double *peak_s = allocate(group->results, sizeof *peak_s);
    *is_slight = true;
    for (int at_peak = 0; *is_slight && at_peak < 2; at_peak++) {
        double *times_s = at_peak ? peak_s : added_s;
        if (!load_joint_graphs(timer, group->jobs, group->count, steps, at_peak, times_s, err))
            return false;
        *is_slight =
            worst_slowdown(group, times_s) < (at_peak ? SLIGHT_PEAK_SLOWDOWN : SLIGHT_SLOWDOWN);
    }
    return true;
}

static bool find_added(struct comm_timer *timer, const struct graph_group *group, double *added_s,
                       bool *is_timed, struct podsim_error *err)
{
    for (size_t i = 0; i < group->count; i++)
        choose_detail(&group->jobs[i]);
    struct body_work work = work_of_a_step(group);
    double cpu_s = (group->steps + 1) * work.folded_cpu_s;
    double steps = CLAMP(floor(wanted_ops / work.ops), 1, group->steps);
    *is_timed = false;
    if (work.ops > most_ops)
        return true;
    if (cpu_s > TRIFLING_CPU_S && !find_if_slight(timer, group, steps, added_s, is_timed, err))
        return false;
    bool uses_simgrid = !*is_timed && cpu_s <= SIMGRID_LIMIT_S;
    enum timing_method method = uses_simgrid ? METHOD_SIMGRID : METHOD_LINK_LOAD;
    if (!*is_timed && work.played <= most_played &&
        !simulate_joint_graphs(timer, group->jobs, group->count,
                               uses_simgrid ? group->steps : steps, method, added_s, is_timed, err))
        return false;
    for (size_t i = 0; *is_timed && i < group->count; i++)
        timer->timed[method] += group->jobs[i].timing->count;
    return true;
}

static bool find_from_samples(struct comm_timer *timer, struct graph_group *group, double *added_s,
                              bool *is_timed, struct podsim_error *err)
{
    g_autofree struct step_sample *samples = allocate(group->count, sizeof *samples);
    group->longest_s *= fmin(largest_sample, sampled_messages / work_of_a_step(group).played);
    plan_jobs(group);
    bool found = true;
    for (size_t i = 0; found && i < group->count; i++) {
        struct joint_graph *job = &group->jobs[i];
        if (job->plan.graph_steps == 1)
            continue;
        found = step_sample_take(job->timing, job->plan.graph_steps, &samples[i], err);
        job->timing = &samples[i].timing;
    }
    found = found && find_added(timer, group, added_s, is_timed, err);
    for (size_t i = 0; i < group->count; i++)
        step_sample_release(&samples[i]);
    return found;
}

/* NULL after a failure. The first is NAN if even samples are too much to play. */
static double *time_group(struct comm_timer *timer, struct graph_group *group,
                          struct podsim_error *err)
{
    g_autofree struct phase_graph *graphs = allocate(group->count, sizeof *graphs);
    bool timed = true;
    for (size_t i = 0; timed && i < group->count; i++) {
        if (group->jobs[i].timing->scheduled)
            continue;
        timed = phase_graph_of(timer, group->jobs[i].contender, &graphs[i], err);
        group->jobs[i].timing = &graphs[i].timing;
    }
    g_autofree double *added_s = allocate(group->results, sizeof *added_s);
    bool is_timed = false;
    timed = timed && find_added(timer, group, added_s, &is_timed, err) &&
            (is_timed || find_from_samples(timer, group, added_s, &is_timed, err));
    added_s[0] = is_timed ? added_s[0] : NAN;
    for (size_t i = 0; i < group->count; i++)
        phase_graph_release(&graphs[i]);
    return timed ? g_steal_pointer(&added_s) : NULL;
}

bool time_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         bool *is_timed, struct podsim_error *err)
{
    g_autofree struct joint_graph *jobs = allocate(count, sizeof *jobs);
    struct graph_group group = {jobs, .count = count};
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (struct joint_graph){&members[i], .timing = members[i].timing};
        group.longest_s = fmax(group.longest_s, members[i].timing->current_step_s);
    }
    plan_jobs(&group);
    uint64_t key[2];
    hash_group(&group, key);
    void **known = table_place(&timer->joint_times, key, sizeof key);
    if (!*known)
        *known = time_group(timer, &group, err);
    const double *added_s = *known;
    *is_timed = added_s && !isnan(*added_s);
    for (size_t i = 0; *is_timed && i < count; added_s += joint_results_of(&jobs[i++].plan)) {
        if (members[i].timing->scheduled)
            members[i].timing->current_step_s += fmax(0, *added_s);
        else
            slow_phases(members[i].timing, fmax(0, *added_s), added_s + 1);
    }
    return *known;
}
