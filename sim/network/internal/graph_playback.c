/* Progress does not say which operations are done. So the part of a step that is left after a
 * restart is played as a whole step, made shorter. */
#include "sim/network/internal/graph_playback.h"

#include "sim/engine/engine.h"
#include "sim/network/internal/graph_executor.h"

#include <stdlib.h>

struct graph_playback {
    const struct step_timing *timing;
    struct compiled_collectives *compiled;
    struct playback_hooks hooks;
    struct graph_executor executor;
    struct table numbers; /* of the compiled collectives, by played_collective */
    struct table staged;  /* collectives of single stages, likewise */
    struct graph groups;  /* holds theirs */
    double progress;      /* at `since_s` */
    double since_s;
};

static const struct program *program_of(void *context, struct played_collective collective)
{
    struct graph_playback *playback = context;
    int number = table_number(&playback->numbers, &collective, sizeof collective, 0);
    return &playback->compiled->list.items[number].program;
}

static void begin_step(struct graph_playback *playback)
{
    double step = floor(playback->progress);
    playback->since_s = engine_now();
    playback->executor.scale = fmin(step + 1, playback->timing->steps) - playback->progress;
    graph_executor_start(&playback->executor, 0);
}

static void end_step(void *context, const struct body_run *run)
{
    (void)run;
    struct graph_playback *playback = context;
    playback->progress = fmin(floor(playback->progress) + 1, playback->timing->steps);
    if (playback->progress >= playback->timing->steps) {
        playback->hooks.finished(playback->hooks.context);
        return;
    }
    if (playback->hooks.changed_phase)
        playback->hooks.changed_phase(playback->hooks.context, playback->progress);
    begin_step(playback);
}

struct graph_playback *graph_playback_create(const struct step_timing *timing,
                                             struct compiled_collectives *compiled,
                                             struct playback_hooks hooks)
{
    struct graph_playback *playback = allocate(1, sizeof *playback);
    *playback = (struct graph_playback){timing, compiled, hooks,
                                        .executor = {.schedule = &timing->scheduled->schedule,
                                                     .context = playback,
                                                     .program_of = program_of,
                                                     .finished = end_step}};
    return playback;
}

void graph_playback_destroy(struct graph_playback *playback)
{
    if (!playback)
        return;
    graph_executor_stop(&playback->executor);
    table_release(&playback->numbers, free);
    table_release(&playback->staged, free);
    graph_release(&playback->groups);
    free(playback);
}

/* The teams that begin in the stage or, from it to another, the pairs. */
static const struct rank_groups *groups_of_stage(struct graph_playback *playback,
                                                 const struct collective *collective,
                                                 struct played_collective played)
{
    const struct graph *graph = &playback->executor.schedule->graph;
    const struct podsim_group *whole = &playback->compiled->layout.group;
    const struct podsim_call stages = {.axes = graph->stages.axes, .part = graph->stages.part};
    const struct podsim_call call = {.axes = collective->axes, .part = collective->part};
    const struct podsim_group team = podsim_team(whole, &call);
    bool is_permute = collective->operation == PODSIM_PERMUTE;
    int size = is_permute ? 2 : podsim_group_ranks(&team);
    struct int_list ranks = {0};
    for (int rank = 0; rank < podsim_group_ranks(whole); rank++) {
        int position = podsim_team_position(whole, &call, rank);
        if (podsim_team_position(whole, &stages, rank) != played.stage - 1)
            continue;
        for (int i = 0; !is_permute && position == 0 && i < size; i++)
            APPEND(ranks, podsim_team_member(whole, &call, rank, i));
        if (!is_permute)
            continue;
        int next = podsim_ring_rank(&team, (podsim_ring_position(&team, position) + 1) %
                                               podsim_group_ranks(&team));
        APPEND(ranks, rank);
        APPEND(ranks, played.to_stage > 0
                          ? podsim_team_member(whole, &stages, rank, played.to_stage - 1)
                          : podsim_team_member(whole, &call, rank, next));
    }
    const struct rank_groups *groups =
        ranks.count > 0
            ? graph_add_groups(&playback->groups, ranks.items, (int)ranks.count / size, size)
            : NULL;
    free(ranks.items);
    return groups;
}

static bool add_collective(struct graph_playback *playback, struct played_collective played,
                           struct podsim_error *err)
{
    size_t next = playback->compiled->list.count;
    if ((size_t)table_number(&playback->numbers, &played, sizeof played, next) < next)
        return true;
    const struct phase_timing *own = &playback->timing->phases[played.phase];
    const struct collective *collective = own->phase->streams->collective;
    if (played.stage == 0)
        return compiled_add(playback->compiled, collective, own->cost->choices, err);
    void **staged = table_place(&playback->staged, &played, sizeof played);
    if (!*staged) {
        struct collective listed = *collective;
        listed.groups = groups_of_stage(playback, collective, played);
        *staged = duplicate(&listed, 1, sizeof listed);
    }
    return compiled_add(playback->compiled, *staged,
                        collective->operation == PODSIM_PERMUTE ? NULL : own->cost->choices, err);
}

/* `of` has the body in place of a phase. */
static bool add_body(struct graph_playback *playback, struct played_collective of,
                     struct table *added, struct podsim_error *err)
{
    const struct schedule *schedule = playback->executor.schedule;
    const struct body *body = &schedule->bodies.items[of.phase];
    void **is_added = table_place(added, &of, sizeof of);
    if (*is_added)
        return true;
    *is_added = playback;
    for (int i = 0; i < body->count; i++) {
        const struct op *op = &schedule->graph.ops.items[body_members(schedule, body)[i]];
        const struct op_index *index = &schedule->index.items[body_members(schedule, body)[i]];
        const struct played_collective inner = {index->body >= 0 ? index->body : index->phase,
                                                op->stage ? op->stage : of.stage,
                                                op->stage ? op->to_stage : of.to_stage};
        if (inner.phase >= 0 && !(index->body >= 0 ? add_body(playback, inner, added, err)
                                                   : add_collective(playback, inner, err)))
            return false;
    }
    return true;
}

bool graph_playback_add_collectives(struct graph_playback *playback, struct podsim_error *err)
{
    table_release(&playback->numbers, free);
    struct table added = {0};
    bool ready = add_body(playback, (struct played_collective){0}, &added, err);
    table_release(&added, NULL);
    return ready;
}

double graph_playback_ops(const struct graph_playback *playback)
{
    const struct schedule *schedule = playback->executor.schedule;
    double ops = 0;
    for (size_t i = 0; i < schedule->bodies.count; i++)
        ops += schedule->bodies.items[i].runs * (schedule->bodies.items[i].count + 1);
    return ops * MAX(1, schedule->graph.stages.count);
}

void graph_playback_stop(struct graph_playback *playback)
{
    graph_executor_stop(&playback->executor);
}

void graph_playback_resume(struct graph_playback *playback, double progress)
{
    playback->executor.rate = step_timing_rate(playback->timing);
    playback->since_s = engine_now();
    if (playback->executor.is_suspended) {
        graph_executor_resume(&playback->executor);
    } else {
        playback->progress = progress;
        begin_step(playback);
    }
}

/* Within a step, progress goes by the time that it should take, but stops short of its end. */
double graph_playback_pause(struct graph_playback *playback)
{
    const struct step_timing *timing = playback->timing;
    if (!graph_executor_is_playing(&playback->executor))
        return playback->progress;
    graph_executor_suspend(&playback->executor);
    double end = fmin(floor(playback->progress) + 1, timing->steps);
    playback->progress =
        fmin(playback->progress + (engine_now() - playback->since_s) / timing->current_step_s,
             nextafter(end, 0));
    return playback->progress;
}
