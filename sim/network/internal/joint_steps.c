#include "sim/network/internal/joint_steps.h"

#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/graph_executor.h"

#include <stdlib.h>
#include <string.h>

/* Following stops after so many steps, once it has done so much work. */
static const struct {
    double steps, work;
} enough[] = {{6, USUAL_WORK / 4}, {3, USUAL_WORK}, {1, 2 * USUAL_WORK}};

struct player {
    struct joint_steps *joint;
    const struct joint_job *job;
    struct graph_executor executor;
    int *numbers;
    double *added_s;     /* holds sums, until the end */
    double alone_s;      /* a step */
    double *op_alone_s;  /* these two are by place in the top level */
    double *shares_left; /* at first */
    double steps;        /* that it has ended beside the others */
    double playing;      /* steps, now */
    double ended_s;
};

struct joint_steps {
    struct player *players;
    size_t count;
    double steps;
    struct graph_backend *backend;
    size_t timed_alone;
    size_t ended; /* their last steps, since one finished */
    double begun_s;
    double finished_s; /* NAN until one has */
};

static const struct program *program_of(void *context, int phase)
{
    return &((struct player *)context)->job->compiled->list.items[phase].program;
}

static void begin_step(struct player *player, double steps, const double *shares)
{
    player->executor.scale = steps / player->job->plan.graph_steps;
    player->playing = steps;
    player->executor.shares = shares;
    graph_executor_start(&player->executor, 0);
}

/* The step alone also shows which operations are still to do where the job is. */
static void end_step_alone(struct player *player, const struct body_run *run)
{
    struct joint_steps *joint = player->joint;
    double time_s = graph_executor_now(&player->executor) - joint->begun_s;
    double done_s = (1 - player->job->plan.rest) * time_s;
    player->alone_s = time_s / player->playing;
    for (int i = 0; i < run->body->count; i++) {
        double length_s = run->times[i].end_s - run->times[i].start_s;
        double left_s = run->times[i].end_s - done_s;
        player->op_alone_s[i] = length_s / player->playing;
        player->shares_left[i] = left_s >= length_s ? 1 : left_s <= 0 ? 0 : left_s / length_s;
    }
    joint->begun_s += time_s;
    if (++joint->timed_alone < joint->count)
        begin_step(&player[1], player[1].job->plan.stretch, NULL);
    for (size_t i = 0; joint->timed_alone == joint->count && i < joint->count; i++)
        begin_step(&joint->players[i], fmin(1, joint->players[i].job->plan.stretch),
                   joint->players[i].shares_left);
}

static void record_step(struct player *player, const struct body_run *run)
{
    const struct graph_executor *executor = &player->executor;
    for (int i = 0; i < player->job->plan.timed_ops; i++) {
        double share = player->playing * (executor->shares ? executor->shares[i] : 1);
        player->added_s[1 + i] +=
            run->times[i].end_s - run->times[i].start_s - share * player->op_alone_s[i];
    }
    player->steps += player->playing * (executor->shares ? player->job->plan.rest : 1);
    player->ended_s = graph_executor_now(executor) - player->joint->begun_s;
}

static bool have_played_enough(const struct joint_steps *joint)
{
    double steps = INFINITY;
    for (const struct player *it = joint->players; it < joint->players + joint->count; it++)
        steps = fmin(steps, it->steps / it->job->plan.stretch);
    double work = joint->backend && joint->backend->work ? joint->backend->work(joint->backend) : 0;
    bool have = steps >= joint->steps;
    for (size_t i = 0; i < LENGTH(enough); i++)
        have |= steps >= enough[i].steps && work > enough[i].work;
    return have;
}

static void end_step(void *context, const struct body_run *run)
{
    struct player *player = context;
    struct joint_steps *joint = player->joint;
    if (joint->timed_alone < joint->count) {
        end_step_alone(player, run);
        return;
    }
    record_step(player, run);
    double left = player->job->plan.steps_left - player->steps;
    if (left < 1e-9 && isnan(joint->finished_s))
        joint->finished_s = player->ended_s;
    bool goes_on = isnan(joint->finished_s);
    if (goes_on ? have_played_enough(joint) : ++joint->ended == joint->count)
        graph_backend_stop(joint->backend);
    else if (goes_on)
        begin_step(player, fmin(left, player->job->plan.stretch), NULL);
}

/* A job that outlasts another had only come so far by then that the rest, alone, ends it when it
 * did. Where others still slow it, that would leave too little. */
static double mean_step_s(const struct player *player)
{
    double finished_s = player->joint->finished_s;
    double mean_s = player->ended_s / player->steps;
    if (!(finished_s > 0) || player->alone_s == 0)
        return mean_s;
    double steps = player->steps - (player->ended_s - finished_s) / player->alone_s;
    return finished_s / fmax(steps, finished_s / mean_s / (double)player->joint->count / 2);
}

static void close_player(struct player *player)
{
    player->added_s[0] = mean_step_s(player) - player->alone_s;
    for (size_t i = 1; i < joint_results_of(&player->job->plan); i++)
        player->added_s[i] /= player->steps;
    if (player->joint->backend)
        graph_executor_stop(&player->executor);
    free(player->numbers);
    free(player->op_alone_s);
    free(player->shares_left);
}

static void open_player(struct player *player, int first_collective)
{
    const struct joint_job *job = player->job;
    player->numbers = allocate(job->collectives, sizeof *player->numbers);
    for (int i = 0; i < job->collectives; i++)
        player->numbers[i] = first_collective + i;
    player->op_alone_s = allocate(job->schedule->bodies.items->count, sizeof(double));
    player->shares_left = allocate(job->schedule->bodies.items->count, sizeof(double));
    player->executor = (struct graph_executor){
        .schedule = job->schedule,
        .rate = job->rate,
        .context = player,
        .program_of = program_of,
        .finished = end_step,
        .backend = player->joint->backend,
        .numbers = player->numbers,
        .most_repeats = job->plan.most_repeats,
    };
}

bool joint_steps_play(const struct joint_job *jobs, size_t count, double steps,
                      struct graph_backend *backend, double *added_s, struct podsim_error *err)
{
    g_autofree struct player *players = allocate(count, sizeof *players);
    struct joint_steps joint = {players, count, steps, backend, .finished_s = NAN};
    int collectives = 0;
    for (size_t i = 0; i < count; i++) {
        memset(added_s, 0, joint_results_of(&jobs[i].plan) * sizeof *added_s);
        players[i] = (struct player){&joint, &jobs[i], .added_s = added_s};
        open_player(&players[i], collectives);
        collectives += jobs[i].collectives;
        added_s += joint_results_of(&jobs[i].plan);
    }
    begin_step(players, jobs->plan.stretch, NULL);
    bool played = graph_backend_run(backend, err);
    for (size_t i = 0; i < count; i++)
        close_player(&players[i]);
    return played;
}
