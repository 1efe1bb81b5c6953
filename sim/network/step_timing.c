#include "sim/network/step_timing.h"

#include <math.h>
#include <stdlib.h>

double phase_communication_s(const struct phase_timing *phase)
{
    return phase->cost ? phase->cost->time_s * cost_repeats(phase->phase) : 0;
}

void step_timing_add_up(struct step_timing *timing)
{
    timing->undisturbed_step_s = 0;
    timing->current_step_s = 0;
    for (const struct phase_timing *phase = timing->phases; phase < timing->phases + timing->count;
         phase++) {
        timing->undisturbed_step_s += phase->phase->repeat * phase->undisturbed_s;
        timing->current_step_s += phase->phase->repeat * phase->current_s;
    }
}

void step_timing_set_speed(struct step_timing *timing, double speed)
{
    timing->speed = speed;
    for (struct phase_timing *phase = timing->phases; phase < timing->phases + timing->count;
         phase++)
        phase->current_s = fmax(phase->compute_s / speed, phase_communication_s(phase));
    step_timing_add_up(timing);
}

struct step_timing step_timing_of(const struct step *step, double steps, double flops)
{
    struct step_timing timing = {allocate(step->count, sizeof *timing.phases), step->count, steps,
                                 .speed = 1};
    for (int i = 0; i < step->count; i++) {
        const struct phase *phase = &step->phases[i];
        double compute_s = fmax(phase->compute_s, phase->compute_flop / flops);
        timing.phases[i] = (struct phase_timing){phase, NULL, compute_s, compute_s, compute_s};
    }
    step_timing_add_up(&timing);
    return timing;
}

struct step_timing step_timing_of_duration(double duration_s)
{
    static const struct phase only_phase = {.repeat = 1};
    const struct phase_timing phase = {&only_phase, NULL, duration_s, duration_s, duration_s};
    struct step_timing timing = {duplicate(&phase, 1, sizeof phase), .count = 1, .steps = 1,
                                 .speed = 1};
    step_timing_add_up(&timing);
    return timing;
}

void step_timing_release(struct step_timing *timing)
{
    free(timing->phases);
    *timing = (struct step_timing){0};
}

enum measure { UNDISTURBED, CURRENT };

static double length_of(const struct phase_timing *phase, enum measure measure)
{
    return measure == CURRENT ? phase->current_s : phase->undisturbed_s;
}

/* The place that lies `time_s` into a step. */
static struct cursor find(const struct step_timing *timing, enum measure measure, double step,
                          double time_s)
{
    for (int i = 0; i < timing->count; i++) {
        double each_s = length_of(&timing->phases[i], measure);
        double repeats = time_s > 0 ? time_s / each_s : 0;
        if (repeats < timing->phases[i].phase->repeat)
            return (struct cursor){step, i, repeats};
        time_s -= timing->phases[i].phase->repeat * each_s;
    }
    return (struct cursor){step + 1, 0, 0};
}

static double time_into_step(const struct step_timing *timing, enum measure measure,
                             struct cursor cursor)
{
    double time_s = 0;
    for (int i = 0; i <= cursor.phase && i < timing->count; i++)
        time_s += length_of(&timing->phases[i], measure) *
                  (i < cursor.phase ? timing->phases[i].phase->repeat : cursor.repeats);
    return time_s;
}

struct cursor step_timing_cursor_at(const struct step_timing *timing, double progress)
{
    double step = floor(progress);
    return find(timing, UNDISTURBED, step, (progress - step) * timing->undisturbed_step_s);
}

double step_timing_progress_of(const struct step_timing *timing, struct cursor cursor)
{
    double into_s = time_into_step(timing, UNDISTURBED, cursor);
    return fmin(timing->steps,
                cursor.step + (into_s > 0 ? into_s / timing->undisturbed_step_s : 0));
}

double step_timing_time_at(const struct step_timing *timing, double progress)
{
    struct cursor cursor = step_timing_cursor_at(timing, progress);
    return cursor.step * timing->current_step_s + time_into_step(timing, CURRENT, cursor);
}

double step_timing_progress_at(const struct step_timing *timing, double time_s)
{
    if (time_s >= timing->steps * timing->current_step_s)
        return timing->steps;
    double step = floor(time_s / timing->current_step_s);
    return step_timing_progress_of(
        timing, find(timing, CURRENT, step, time_s - step * timing->current_step_s));
}

double step_timing_messages(const struct step_timing *timing)
{
    double messages = 0;
    for (const struct phase_timing *phase = timing->phases; phase < timing->phases + timing->count;
         phase++)
        if (phase->cost)
            messages += phase->phase->repeat * cost_repeats(phase->phase) * phase->cost->messages;
    return messages;
}
