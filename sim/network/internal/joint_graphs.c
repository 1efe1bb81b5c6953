#include "sim/network/internal/joint_graphs.h"

#include "sim/engine/engine.h"
#include "sim/network/internal/body_simulation.h"
#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/graph_executor.h"
#include "sim/network/internal/timer_state.h"

#include <stdlib.h>

/* A run may time thousands of groups. */
static const double most_cpu_s = 0.2;
static const double fewest_steps = 4;
static const double most_steps = 16;

/* Groups are remembered by where their members are, to within this share of a step. */
static const double offset_grain = 1.0 / 64;

/* The subsimulation. What it allocates lasts until the process ends. */

struct player {
    struct joint_graphs *joint;
    struct schedule schedule;
    struct compiled_collectives compiled; /* by phase */
    struct graph_executor executor;
    double steps; /* that it has ended, the first of them in part */
    double ended_s;
};

struct joint_graphs {
    struct player *players;
    size_t count;
    double steps;
    size_t short_of_steps;
    struct link_table network;
};

static const struct program *program_of(void *context, struct played_collective collective)
{
    return &((struct player *)context)->compiled.list.items[collective.phase].program;
}

static void end_step(void *context, const struct body_run *run)
{
    (void)run;
    struct player *player = context;
    struct joint_graphs *joint = player->joint;
    bool was_short = player->steps < joint->steps;
    player->steps += player->executor.scale;
    player->ended_s = engine_now();
    player->executor.scale = 1;
    joint->short_of_steps -= was_short && player->steps >= joint->steps;
    if (joint->short_of_steps > 0)
        graph_executor_start(&player->executor, 0);
    else
        engine_stop();
}

static bool take_player(struct byte_buffer *request, struct joint_graphs *joint, size_t number,
                        struct podsim_error *err)
{
    struct player *player = &joint->players[number];
    struct graph_executor *executor = &player->executor;
    *executor = (struct graph_executor){&player->schedule, .context = player,
                                        .program_of = program_of, .finished = end_step};
    player->joint = joint;
    bool folds;
    size_t ranks;
    int phases;
    TAKE(request, executor->rate.flops);
    TAKE(request, executor->rate.speed);
    executor->rate.rank_speeds = byte_buffer_take_array(request, &ranks, sizeof(double));
    TAKE(request, folds);
    bool taken = compiled_open(&player->compiled, network_view_unpack(request), err);
    TAKE(request, executor->scale);
    player->schedule = schedule_unpack(request);
    TAKE(request, phases);
    for (int i = 0; taken && i < phases; i++) {
        struct algorithm_choice choice;
        TAKE(request, choice);
        taken = compiled_add(&player->compiled, streams_unpack(request).streams->collective,
                             &choice, err);
    }
    int family = folds ? FIRST_PRIVATE_FAMILY + (int)number : FAMILY_CHANNELS;
    return taken && compiled_build(&player->compiled, family, &joint->network, err);
}

/* The answer is each one's mean step. */
static bool simulate_graphs(struct byte_buffer *request, struct byte_buffer *answer,
                            struct podsim_error *err)
{
    static struct joint_graphs joint;
    TAKE(request, joint.count);
    TAKE(request, joint.steps);
    joint.short_of_steps = joint.count;
    joint.players = allocate(joint.count, sizeof *joint.players);
    for (size_t i = 0; i < joint.count; i++)
        if (!take_player(request, &joint, i, err))
            return false;
    for (size_t i = 0; i < joint.count; i++)
        graph_executor_start(&joint.players[i].executor, 0);
    engine_run();
    for (size_t i = 0; i < joint.count; i++) {
        double mean_s = joint.players[i].ended_s / joint.players[i].steps;
        PUT(answer, mean_s);
    }
    return true;
}

/* Asking for it. */

double joint_graph_steps(const struct contender *members, size_t count)
{
    double longest_s = 0;
    double together_s = INFINITY;
    double cpu_s_a_second = 0;
    bool has_ranks = false;
    for (const struct contender *it = members; it < members + count; it++) {
        const struct step_timing *timing = it->timing;
        if (!timing->scheduled || timing->scheduled->schedule.graph.stages.count > 0 ||
            timing->current_step_s == 0)
            return 0;
        has_ranks |= timing->scheduled->schedule.ranks > 0;
        longest_s = fmax(longest_s, timing->current_step_s);
        together_s = fmin(together_s, (timing->steps - it->progress) * timing->current_step_s);
        cpu_s_a_second += unfolded_step_cpu_s(timing) / timing->current_step_s;
    }
    double wanted = CLAMP(ceil(together_s / longest_s), 1, most_steps);
    double affordable = floor(most_cpu_s / (cpu_s_a_second * longest_s));
    return has_ranks && affordable >= fmin(wanted, fewest_steps) ? fmin(wanted, affordable) : 0;
}

static double rest_of_step(const struct contender *member)
{
    return floor(member->progress) + 1 - member->progress;
}

static void pack_conditions(const struct contender *member, struct byte_buffer *buffer)
{
    PUT(buffer, member->timing->flops);
    PUT(buffer, member->timing->speed);
    PUT_LIST(buffer, member->timing->rank_speeds);
    PUT(buffer, member->shares_only_uplinks);
    network_view_pack(member->view, buffer);
}

static void pack_player(const struct contender *member, struct byte_buffer *request)
{
    const struct step_timing *timing = member->timing;
    double rest = rest_of_step(member);
    pack_conditions(member, request);
    PUT(request, rest);
    schedule_pack(&timing->scheduled->schedule, request);
    PUT(request, timing->count);
    for (int i = 0; i < timing->count; i++) {
        PUT(request, timing->phases[i].cost->choices[0]);
        streams_pack(timing->phases[i].phase, request);
    }
}

static void hash_group(const struct contender *members, size_t count, double steps, uint64_t key[2])
{
    struct byte_buffer question = {0};
    PUT(&question, steps);
    for (const struct contender *it = members; it < members + count; it++) {
        const uint64_t place[] = {(uintptr_t)it->timing->scheduled,
                                  llround(rest_of_step(it) / offset_grain)};
        PUT(&question, place);
        pack_conditions(it, &question);
    }
    hash_question(&question, key);
    free(question.bytes);
}

bool play_graphs_jointly(struct comm_timer *timer, const struct contender *members, size_t count,
                         double steps, struct podsim_error *err)
{
    uint64_t key[2];
    hash_group(members, count, steps, key);
    void **known = table_place(&timer->joint_times, key, sizeof key);
    if (!*known) {
        timer->request.size = 0;
        PUT(&timer->request, count);
        PUT(&timer->request, steps);
        for (size_t i = 0; i < count; i++) {
            pack_player(&members[i], &timer->request);
            timer->timed[METHOD_SIMGRID] += members[i].timing->count;
        }
        if (!subsimulate(timer->fork_server, simulate_graphs, &timer->request, &timer->answer, err))
            return false;
        *known = duplicate(timer->answer.bytes, timer->answer.size, 1);
    }
    const double *mean_s = *known;
    for (size_t i = 0; i < count; i++)
        members[i].timing->current_step_s = fmax(members[i].timing->current_step_s, mean_s[i]);
    return true;
}
