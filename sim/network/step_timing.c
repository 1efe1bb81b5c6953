#include "sim/network/step_timing.h"

#include "sim/graph/stage_graph.h"
#include "sim/network/graph_timing.h"

#include <math.h>
#include <stdlib.h>

/* The first times are the undisturbed ones. A delay can happen to give operations a better order,
 * which the next step would not repeat, so none are quicker than those. */
static bool time_schedule(struct step_timing *timing, struct podsim_error *err)
{
    if (timing->count > 0 && !timing->timer)
        return true;
    if (!graph_timing_of_step(timing, &timing->current_step_s, err))
        return false;
    if (timing->undisturbed_step_s == 0)
        timing->undisturbed_step_s = timing->current_step_s;
    if (timing->speed <= 1)
        timing->current_step_s = fmax(timing->current_step_s, timing->undisturbed_step_s);
    return true;
}

bool step_timing_add_up(struct step_timing *timing, struct podsim_error *err)
{
    if (timing->scheduled)
        return time_schedule(timing, err);
    timing->undisturbed_step_s = 0;
    timing->current_step_s = 0;
    for (const struct phase_timing *phase = timing->phases; phase < timing->phases + timing->count;
         phase++) {
        timing->undisturbed_step_s += phase->phase->repeat * phase->undisturbed_s;
        timing->current_step_s += phase->phase->repeat * phase->current_s;
    }
    return true;
}

/* A stage goes at the speed of its own slowest chip. */
static bool list_stage_speeds(struct step_timing *timing, struct podsim_error *err)
{
    const struct speed_source *source = &timing->speed_source;
    const struct graph *graph = &timing->scheduled->schedule.graph;
    struct podsim_layout layout;
    bool found = network_view_layout(&timing->view, &layout, err);
    for (int stage = 0; stage < graph->stages.count; stage++)
        APPEND(timing->rank_speeds, 1);
    int ranks = found ? podsim_group_ranks(&layout.group) : 0;
    for (int rank = 0; rank < ranks; rank++) {
        int stage = stage_of_rank(graph, &layout.group, rank);
        timing->rank_speeds.items[stage] =
            fmin(timing->rank_speeds.items[stage], source->of_rank(source->context, rank));
    }
    network_layout_release(&layout);
    return found;
}

static bool list_rank_speeds(struct step_timing *timing, struct podsim_error *err)
{
    const struct speed_source *source = &timing->speed_source;
    bool may_differ = timing->scheduled && source->of_rank && timing->speed < 1;
    timing->rank_speeds.count = 0;
    if (may_differ && timing->timer && is_pipeline_timing(timing))
        return list_stage_speeds(timing, err);
    for (int rank = 0; may_differ && rank < timing->scheduled->schedule.ranks; rank++)
        APPEND(timing->rank_speeds, source->of_rank(source->context, rank));
    return true;
}

bool step_timing_set_speed(struct step_timing *timing, double speed, struct podsim_error *err)
{
    timing->speed = speed;
    if (!list_rank_speeds(timing, err))
        return false;
    for (struct phase_timing *phase = timing->phases; phase < timing->phases + timing->count;
         phase++)
        phase->current_s = fmax(phase->compute_s / speed, phase_communication_s(phase));
    return step_timing_add_up(timing, err);
}

static void set_step(struct step_timing *timing, const struct step *step)
{
    timing->phases = allocate(step->count, sizeof *timing->phases);
    timing->count = step->count;
    timing->scheduled = step->scheduled;
    for (int i = 0; i < step->count; i++) {
        const struct phase *phase = &step->phases[i];
        double compute_s = fmax(phase->compute_s, phase->compute_flop / timing->flops);
        timing->phases[i] = (struct phase_timing){phase, NULL, compute_s, compute_s, compute_s};
    }
}

struct step_timing step_timing_of(const struct step *step, double steps, double flops)
{
    struct step_timing timing = {.steps = steps, .speed = 1, .flops = flops};
    set_step(&timing, step);
    step_timing_add_up(&timing, NULL); /* only timing collectives can fail */
    return timing;
}

bool step_timing_set_stages_apart(struct step_timing *timing, const struct network_view *view,
                                  struct podsim_error *err)
{
    struct podsim_layout layout;
    const struct step *apart = network_view_layout(view, &layout, err)
                                   ? step_with_stages_apart(timing->scheduled, &layout.group, err)
                                   : NULL;
    network_layout_release(&layout);
    if (apart) {
        free(timing->phases);
        set_step(timing, apart);
    }
    return apart;
}

struct step_timing step_timing_of_duration(double duration_s)
{
    static const struct phase only_phase = {.repeat = 1};
    const struct phase_timing phase = {&only_phase, NULL, duration_s, duration_s, duration_s};
    struct step_timing timing = {duplicate(&phase, 1, sizeof phase), .count = 1, .steps = 1,
                                 .speed = 1};
    step_timing_add_up(&timing, NULL);
    return timing;
}

void step_timing_release(struct step_timing *timing)
{
    free(timing->phases);
    free(timing->rank_speeds.items);
    network_view_release(&timing->view);
    *timing = (struct step_timing){0};
}

enum measure { UNDISTURBED, CURRENT };

static double length_of(const struct phase_timing *phase, enum measure measure)
{
    return measure == CURRENT ? phase->current_s : phase->undisturbed_s;
}

static double step_length(const struct step_timing *timing, enum measure measure)
{
    return measure == CURRENT ? timing->current_step_s : timing->undisturbed_step_s;
}

/* The place that lies `time_s` into a step. */
static struct cursor find(const struct step_timing *timing, enum measure measure, double step,
                          double time_s)
{
    if (timing->scheduled && time_s < step_length(timing, measure))
        return (struct cursor){step, 0, fmax(0, time_s) / step_length(timing, measure)};
    for (int i = 0; !timing->scheduled && i < timing->count; i++) {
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
    if (timing->scheduled)
        return cursor.repeats * step_length(timing, measure);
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
