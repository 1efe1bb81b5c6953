#include "sim/network/internal/joint_graph_simulation.h"

#include "sim/network/internal/body_work.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/graph_follower.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>

/* Groups of rounds hide how one job's delays spread through another, so steps are given up first.
 * This is for the longest step, which is played at least twice. */
static const double wanted_work = USUAL_WORK;

/* The subsimulation. What it allocates lasts until the process ends. */

struct part {
    struct schedule schedule;
    struct compiled_collectives compiled;
    bool is_private;
    double *runs; /* by phase */
};

struct simulation {
    size_t count;
    struct joint_effort effort;
    struct part *parts;
    struct joint_job *jobs;
    struct link_table network;
    struct graph_follower *follower;
};

static bool take_job(struct byte_buffer *request, struct part *part, struct joint_job *job,
                     struct podsim_error *err)
{
    size_t ranks;
    size_t phases;
    *job = (struct joint_job){&part->schedule, .compiled = &part->compiled};
    TAKE(request, job->plan);
    TAKE(request, job->rate.flops);
    TAKE(request, job->rate.speed);
    job->rate.rank_speeds = byte_buffer_take_array(request, &ranks, sizeof(double));
    TAKE(request, part->is_private);
    bool taken = compiled_open(&part->compiled, network_view_unpack(request), err);
    part->schedule = schedule_unpack(request);
    part->runs = byte_buffer_take_array(request, &phases, sizeof *part->runs);
    job->collectives = (int)phases;
    for (size_t i = 0; taken && i < phases; i++) {
        struct algorithm_choice choice;
        TAKE(request, choice);
        taken = compiled_add(&part->compiled, streams_unpack(request).streams->collective, &choice,
                             err);
    }
    return taken;
}

static bool build_programs(struct simulation *simulation, struct podsim_error *err)
{
    for (size_t i = 0; i < simulation->count; i++) {
        struct part *part = &simulation->parts[i];
        int family = part->is_private ? FIRST_PRIVATE_FAMILY + (int)i : FAMILY_CHANNELS;
        if (!compiled_build(&part->compiled, family, &simulation->network, err))
            return false;
    }
    return true;
}

static bool open_follower(struct simulation *simulation, struct graph_backend **out,
                          struct podsim_error *err)
{
    struct graph_follower *follower = simulation->follower = graph_follower_create();
    for (const struct part *it = simulation->parts; it < simulation->parts + simulation->count;
         it++)
        if (!graph_follower_add(follower, &it->compiled, it->runs, it->is_private, err))
            return false;
    return graph_follower_open(follower, wanted_work, simulation->effort.most_work, out, err);
}

/* The answer is empty if there is too much to follow. */
static bool simulate(struct byte_buffer *request, struct byte_buffer *answer,
                     struct podsim_error *err)
{
    static struct simulation simulation;
    TAKE(request, simulation.count);
    TAKE(request, simulation.effort);
    simulation.parts = allocate(simulation.count, sizeof *simulation.parts);
    simulation.jobs = allocate(simulation.count, sizeof *simulation.jobs);
    size_t results = 0;
    for (size_t i = 0; i < simulation.count; i++) {
        if (!take_job(request, &simulation.parts[i], &simulation.jobs[i], err))
            return false;
        results += joint_results_of(&simulation.jobs[i].plan);
    }
    struct graph_backend *backend = NULL;
    bool follows = simulation.effort.method == METHOD_LINK_LOAD;
    if (!(follows ? open_follower(&simulation, &backend, err) : build_programs(&simulation, err)))
        return false;
    if (follows && !backend)
        return true;
    g_autofree double *added_s = allocate(results, sizeof *added_s);
    if (!joint_steps_play(simulation.jobs, simulation.count, simulation.effort.steps, backend,
                          added_s, err))
        return false;
    byte_buffer_put(answer, added_s, results * sizeof *added_s);
    return true;
}

/* Asking for it. */

static void pack_job(const struct joint_graph *job, struct byte_buffer *request)
{
    const struct step_timing *timing = job->timing;
    const struct schedule *schedule = &timing->scheduled->schedule;
    g_autofree double *body_runs = allocate(schedule->bodies.count, sizeof *body_runs);
    g_autofree double *runs = allocate(timing->count, sizeof *runs);
    body_runs[0] = job->runs;
    body_count_runs(schedule, job->plan.most_repeats, body_runs, runs);
    PUT(request, job->plan);
    PUT(request, timing->flops);
    PUT(request, timing->speed);
    PUT_LIST(request, timing->rank_speeds);
    PUT(request, job->contender->shares_only_uplinks);
    network_view_pack(job->contender->view, request);
    schedule_pack(schedule, request);
    byte_buffer_put_array(request, runs, timing->count, sizeof *runs);
    for (int i = 0; i < timing->count; i++) {
        PUT(request, timing->phases[i].cost->choices[0]);
        streams_pack(timing->phases[i].phase, request);
    }
}

bool simulate_joint_graphs(struct comm_timer *timer, const struct joint_graph *jobs, size_t count,
                           struct joint_effort effort, double **added_s, struct podsim_error *err)
{
    timer->request.size = 0;
    PUT(&timer->request, count);
    PUT(&timer->request, effort);
    for (size_t i = 0; i < count; i++)
        pack_job(&jobs[i], &timer->request);
    if (!subsimulate(timer->fork_server, simulate, &timer->request, &timer->answer, err))
        return false;
    *added_s =
        timer->answer.size > 0 ? duplicate(timer->answer.bytes, timer->answer.size, 1) : NULL;
    return true;
}
