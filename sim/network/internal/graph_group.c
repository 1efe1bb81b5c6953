#include "sim/network/internal/graph_group.h"

#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>
#include <stdlib.h>

static const double most_steps = 64; /* of the longest */

/* A job's repeats, and steps far shorter than another's, are played as fewer and longer ones, to
 * leave it about so many messages in the longest step. */
static const double wanted_messages = 2e5;
static const double fewest_short_steps = 16;

void graph_group_plan(struct graph_group *group)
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

void graph_group_hash(const struct graph_group *group, uint64_t key[2])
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

struct body_work graph_group_refine(const struct graph_group *group)
{
    struct body_work sum = {0};
    for (struct joint_graph *it = group->jobs; it < group->jobs + group->count; it++) {
        choose_detail(it);
        g_autofree struct body_work *own = body_work_of(it->timing, it->plan.most_repeats);
        bool folds = it->contender->shares_only_uplinks && it->timing->count == 1;
        sum.ops += it->runs * own->ops;
        sum.played += it->runs * (it->contender->shares_only_uplinks ? own->played : own->messages);
        sum.folded_cpu_s += it->runs * (folds ? own->folded_cpu_s : own->unfolded_cpu_s);
    }
    return sum;
}
