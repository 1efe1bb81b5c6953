#include "sim/network/playback.h"

#include "sim/network/internal/graph_playback.h"
#include "sim/network/internal/step_executor.h"
#include "sim/network/internal/timer_state.h"

#include <math.h>
#include <stdlib.h>

/* About an hour of work. */
static const double max_messages = 1e9;

struct playback {
    struct comm_timer *timer;
    const struct step_timing *timing;
    struct playback_hooks hooks;
    struct compiled_collectives compiled; /* has only its view until it is first played */
    struct step_executor executor;
    struct graph_playback *graph; /* plays instead, if the step has a schedule */
    uint64_t algorithms;          /* a hash of those that it plays */
};

static void on_finish(void *context)
{
    const struct playback *playback = context;
    playback->hooks.finished(playback->hooks.context);
}

static void on_new_phase(void *context)
{
    const struct playback *playback = context;
    playback->hooks.changed_phase(
        playback->hooks.context,
        step_timing_progress_of(playback->timing, playback->executor.cursor));
}

struct playback *playback_create(struct comm_timer *timer, const struct step_timing *timing,
                                 struct playback_hooks hooks)
{
    struct playback *playback = allocate(1, sizeof *playback);
    *playback = (struct playback){timer, timing, .hooks = hooks};
    playback->executor = (struct step_executor){
        .compiled = &playback->compiled,
        .phases = allocate(timing->count, sizeof(struct phase_state)),
        .phase_count = timing->count,
        .steps = timing->steps,
        .context = playback,
        .changed_phase = hooks.changed_phase ? on_new_phase : NULL,
        .finished = on_finish,
    };
    if (timing->scheduled)
        playback->graph = graph_playback_create(timing, &playback->compiled, hooks);
    return playback;
}

void playback_destroy(struct playback *playback)
{
    if (!playback)
        return;
    step_executor_stop(&playback->executor);
    graph_playback_destroy(playback->graph);
    compiled_release(&playback->compiled);
    free(playback->executor.phases);
    free(playback);
}

void playback_set_view(struct playback *playback, struct network_view view)
{
    compiled_release(&playback->compiled);
    playback->compiled.view = view;
}

static bool check_size(const struct playback *playback, double progress, double span_s,
                       struct podsim_error *err)
{
    const struct step_timing *timing = playback->timing;
    double steps = fmin(timing->steps - progress, span_s / timing->current_step_s);
    double messages =
        step_timing_messages(timing) + (playback->graph ? graph_playback_ops(playback->graph) : 0);
    for (int i = 0; i < timing->count; i++)
        messages += timing->phases[i].phase->repeat;
    return steps * messages <= max_messages ||
           podsim_fail(err, PODSIM_INVALID,
                       "--exact would play %s messages, and the limit is %s; use fewer steps, or "
                       "leave it out",
                       show_count(steps * messages).text, show_count(max_messages).text);
}

static bool compile_collectives(struct playback *playback, struct podsim_error *err)
{
    struct compiled_collectives *compiled = &playback->compiled;
    if (compiled->layout.topology)
        return true;
    bool ready = compiled_open(compiled, compiled->view, err);
    for (int i = 0; ready && i < playback->timing->count; i++) {
        const struct phase_timing *own = &playback->timing->phases[i];
        /* A graph's phases all differ, and may be too many to search. */
        if (playback->graph)
            ready =
                compiled_add(compiled, own->phase->streams->collective, own->cost->choices, err);
        else if (own->cost)
            ready = compiled_add_phase(compiled, own->phase, own->cost->choices, err);
    }
    return ready && compiled_build(compiled, FAMILY_CHANNELS, &playback->timer->links, err);
}

static uint64_t hash_of_algorithms(const struct step_timing *timing)
{
    uint64_t hash = 0;
    for (const struct phase_timing *own = timing->phases; own < timing->phases + timing->count;
         own++)
        if (own->cost)
            hash = hash_bytes(hash, own->cost->choices, sizeof own->cost->choices);
    return hash;
}

bool playback_resume(struct playback *playback, double progress, double span_s,
                     struct podsim_error *err)
{
    const struct step_timing *timing = playback->timing;
    struct step_executor *executor = &playback->executor;
    if (!check_size(playback, progress, span_s, err) || !compile_collectives(playback, err))
        return false;
    /* Messages in flight go on, unless a fault has made `auto` choose afresh. */
    uint64_t algorithms = hash_of_algorithms(timing);
    if (algorithms != playback->algorithms && playback->graph)
        graph_playback_stop(playback->graph);
    else if (algorithms != playback->algorithms)
        step_executor_stop(executor);
    playback->algorithms = algorithms;
    if (playback->graph) {
        graph_playback_resume(playback->graph, progress);
        return true;
    }
    for (int i = 0; i < timing->count; i++) {
        const struct phase_timing *own = &timing->phases[i];
        executor->phases[i] = (struct phase_state){own->phase, own->phase->repeat,
                                                   own->compute_s / timing->speed, .scale = 1};
    }
    if (executor->is_suspended) {
        step_executor_resume(executor);
    } else {
        executor->cursor = step_timing_cursor_at(timing, progress);
        step_executor_start(executor);
    }
    return true;
}

double playback_pause(struct playback *playback)
{
    if (playback->graph)
        return graph_playback_pause(playback->graph);
    return step_timing_progress_of(playback->timing, step_executor_suspend(&playback->executor));
}
