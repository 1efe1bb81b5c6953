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
    double progress; /* at `since_s` */
    double since_s;
};

static const struct program *program_of(void *context, int phase)
{
    const struct graph_playback *playback = context;
    return &playback->compiled->list.items[phase].program;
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
    free(playback);
}

double graph_playback_ops(const struct graph_playback *playback)
{
    const struct schedule *schedule = playback->executor.schedule;
    double ops = 0;
    for (size_t i = 0; i < schedule->bodies.count; i++)
        ops += schedule->bodies.items[i].runs * (schedule->bodies.items[i].count + 1);
    return ops;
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
