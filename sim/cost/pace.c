#include "sim/cost/pace.h"

#include <math.h>
#include <stdlib.h>

double phase_communication_s(const struct phase_pace *phase)
{
    return phase->quote ? phase->quote->time_s * quote_repeats(phase->phase) : 0;
}

void pace_add_up(struct pace *pace)
{
    pace->undisturbed_step_s = 0;
    pace->current_step_s = 0;
    for (const struct phase_pace *phase = pace->phases; phase < pace->phases + pace->count;
         phase++) {
        pace->undisturbed_step_s += phase->phase->repeat * phase->undisturbed_s;
        pace->current_step_s += phase->phase->repeat * phase->current_s;
    }
}

void pace_set_speed(struct pace *pace, double speed)
{
    pace->speed = speed;
    for (struct phase_pace *phase = pace->phases; phase < pace->phases + pace->count; phase++)
        phase->current_s = fmax(phase->compute_s / speed, phase_communication_s(phase));
    pace_add_up(pace);
}

struct pace pace_of_steps(const struct step *step, double steps, double flops)
{
    struct pace pace = {allocate(step->count, sizeof *pace.phases), step->count, steps, .speed = 1};
    for (int i = 0; i < step->count; i++) {
        const struct phase *phase = &step->phases[i];
        double compute_s = fmax(phase->compute_s, phase->compute_flop / flops);
        pace.phases[i] = (struct phase_pace){phase, NULL, compute_s, compute_s, compute_s};
    }
    pace_add_up(&pace);
    return pace;
}

struct pace pace_of_duration(double duration_s)
{
    static const struct phase only_phase = {.repeat = 1};
    const struct phase_pace phase = {&only_phase, NULL, duration_s, duration_s, duration_s};
    struct pace pace = {duplicate(&phase, 1, sizeof phase), .count = 1, .steps = 1, .speed = 1};
    pace_add_up(&pace);
    return pace;
}

void pace_release(struct pace *pace)
{
    free(pace->phases);
    *pace = (struct pace){0};
}

bool pace_quote(struct pace *pace, struct quotes *quotes, const struct site *site,
                struct footprint *footprint, struct podsim_error *err)
{
    for (struct phase_pace *phase = pace->phases; phase < pace->phases + pace->count; phase++) {
        if (phase->phase->strand_count == 0)
            continue;
        bool is_first = !phase->quote;
        phase->quote = quote_phase(quotes, site, phase->phase, footprint, err);
        if (!phase->quote)
            return false;
        if (is_first)
            phase->undisturbed_s = fmax(phase->compute_s, phase_communication_s(phase));
    }
    pace_add_up(pace);
    return true;
}

enum measure { UNDISTURBED, CURRENT };

static double length_of(const struct phase_pace *phase, enum measure measure)
{
    return measure == CURRENT ? phase->current_s : phase->undisturbed_s;
}

/* The place that lies `time_s` into a step. */
static struct cursor find(const struct pace *pace, enum measure measure, double step, double time_s)
{
    for (int i = 0; i < pace->count; i++) {
        double each_s = length_of(&pace->phases[i], measure);
        double repeats = time_s > 0 ? time_s / each_s : 0;
        if (repeats < pace->phases[i].phase->repeat)
            return (struct cursor){step, i, repeats};
        time_s -= pace->phases[i].phase->repeat * each_s;
    }
    return (struct cursor){step + 1, 0, 0};
}

static double time_into_step(const struct pace *pace, enum measure measure, struct cursor cursor)
{
    double time_s = 0;
    for (int i = 0; i <= cursor.phase && i < pace->count; i++)
        time_s += length_of(&pace->phases[i], measure) *
                  (i < cursor.phase ? pace->phases[i].phase->repeat : cursor.repeats);
    return time_s;
}

struct cursor pace_cursor_at(const struct pace *pace, double position)
{
    double step = floor(position);
    return find(pace, UNDISTURBED, step, (position - step) * pace->undisturbed_step_s);
}

double pace_position_of(const struct pace *pace, struct cursor cursor)
{
    double into_s = time_into_step(pace, UNDISTURBED, cursor);
    return fmin(pace->steps, cursor.step + (into_s > 0 ? into_s / pace->undisturbed_step_s : 0));
}

double pace_time_at(const struct pace *pace, double position)
{
    struct cursor cursor = pace_cursor_at(pace, position);
    return cursor.step * pace->current_step_s + time_into_step(pace, CURRENT, cursor);
}

double pace_position_at(const struct pace *pace, double time_s)
{
    if (time_s >= pace->steps * pace->current_step_s)
        return pace->steps;
    double step = floor(time_s / pace->current_step_s);
    return pace_position_of(pace, find(pace, CURRENT, step, time_s - step * pace->current_step_s));
}

double pace_messages(const struct pace *pace)
{
    double messages = 0;
    for (const struct phase_pace *phase = pace->phases; phase < pace->phases + pace->count; phase++)
        if (phase->quote)
            messages += phase->phase->repeat * quote_repeats(phase->phase) * phase->quote->messages;
    return messages;
}
