#include "sim/workload/base/step_runner.h"

#include "sim/network/overlap_slack.h"

#include <math.h>
#include <stdlib.h>

const struct metric step_time_metric = {"step_time_s", "the mean time of a job's step",
                                        METRIC_SECONDS, BETTER_LOWER};

struct step_runner {
    const struct job_services *services;
    struct step_timing timing;
    double stretch;
    bool has_steps;
    bool communicates;
    bool overlaps;             /* some phase both computes and communicates */
    struct playback *playback; /* or NULL */
    double progress;
    struct overlap_slack slack;
    bool is_moving;
    double resumed_s;
    double worked_s;       /* that its progress then would have taken at its present times */
    struct work_span span; /* that is not yet reported */
};

static void end_span(struct step_runner *runner, double time_s, double progress)
{
    const struct job_services *services = runner->services;
    struct work_span *span = &runner->span;
    span->to_s = time_s;
    span->to = progress;
    if (services->worked && runner->has_steps)
        services->worked(services->context, span);
    span->from_s = time_s;
    span->from = progress;
}

static void on_new_phase(void *runner, double progress)
{
    end_span(runner, engine_now(), progress);
}

static void on_finish(void *context)
{
    const struct step_runner *runner = context;
    runner->services->finished(runner->services->context);
}

static struct step_runner *create(struct step_timing timing, double stretch,
                                  const struct job_start *start)
{
    const struct step_runner runner = {start->services, timing, stretch,
                                       .progress = start->progress * stretch};
    return duplicate(&runner, 1, sizeof runner);
}

void *step_runner_start_duration(double duration_s, const struct job_start *start,
                                 struct work_size *size)
{
    *size = (struct work_size){1, duration_s};
    return create(step_timing_of_duration(duration_s), 1, start);
}

static bool has_overlap(const struct step_timing *timing)
{
    for (int i = 0; i < timing->count; i++)
        if (timing->phases[i].compute_s > 0 && timing->phases[i].phase->stream_count > 0)
            return true;
    return false;
}

void *step_runner_start(const struct step *step, double steps, double stretch,
                        const struct job_start *start, struct work_size *size,
                        struct podsim_error *err)
{
    if (steps == 0)
        return step_runner_start_duration(0, start, size);
    const struct job_services *services = start->services;
    struct step_runner *runner =
        create(step_timing_of(step, steps * stretch, start->chips.device->flops), stretch, start);
    runner->timing.speed_source = (struct speed_source){services->speed_of_rank, services->context};
    runner->has_steps = true;
    runner->communicates = step_communicates(step);
    runner->overlaps = has_overlap(&runner->timing);
    const struct playback_hooks hooks = {runner, services->worked ? on_new_phase : NULL, on_finish};
    if (runner->communicates &&
        !services->use_links(services->context, &runner->timing, hooks, &runner->playback, err)) {
        step_runner_stop(runner, false);
        return NULL;
    }
    *size = (struct work_size){steps, runner->timing.undisturbed_step_s * stretch};
    return runner;
}

bool step_runner_resume(void *state, double speed, double *finish_in_s, struct podsim_error *err)
{
    struct step_runner *runner = state;
    struct step_timing *timing = &runner->timing;
    const struct event_queue *events = runner->services->events;
    runner->resumed_s = events->now_s;
    runner->span = (struct work_span){timing, events->now_s, .from = runner->progress};
    *finish_in_s = INFINITY;
    if (speed == 0)
        return true;
    if (runner->playback) {
        runner->is_moving =
            playback_resume(runner->playback, runner->progress, events->end_s - events->now_s, err);
        return runner->is_moving;
    }
    if (!runner->communicates && !step_timing_set_speed(timing, speed, err))
        return false;
    runner->is_moving = true;
    runner->worked_s = step_timing_time_at(timing, runner->progress);
    *finish_in_s = timing->steps * timing->current_step_s - runner->worked_s;
    if (runner->overlaps)
        *finish_in_s -= overlap_remainder(timing, runner->progress, runner->slack).gain_s;
    return true;
}

static double skip_ahead(struct step_runner *runner, double elapsed_s)
{
    if (!runner->overlaps)
        return step_timing_progress_at(&runner->timing, runner->worked_s + elapsed_s);
    struct remainder rest = overlap_remainder(&runner->timing, runner->progress, runner->slack);
    if (rest.gain_s > 0 && rest.time_s < elapsed_s) /* that repeat had times of its own */
        end_span(runner, runner->resumed_s + rest.time_s, rest.end);
    return overlap_advance(&runner->timing, runner->progress, &runner->slack, elapsed_s);
}

static void tally(const struct step_runner *runner, double time_s, double steps)
{
    if (runner->has_steps)
        runner->services->tally(runner->services->context, &step_time_metric, time_s, steps);
}

double step_runner_pause(void *state)
{
    struct step_runner *runner = state;
    double now_s = runner->services->events->now_s;
    double before = runner->progress;
    if (runner->is_moving) {
        runner->progress = runner->playback ? playback_pause(runner->playback)
                                            : skip_ahead(runner, now_s - runner->resumed_s);
        end_span(runner, now_s, runner->progress);
    }
    runner->is_moving = false;
    tally(runner, now_s - runner->resumed_s, runner->progress - before);
    return runner->progress / runner->stretch;
}

void step_runner_stop(void *state, bool is_due)
{
    struct step_runner *runner = state;
    if (is_due) /* what is left is rounding */
        tally(runner, 0, runner->timing.steps - runner->progress);
    step_timing_release(&runner->timing);
    free(runner);
}
