#include "analysis/report/perfetto/steps.h"

#include <glib.h>
#include <math.h>

enum {
    FIRST_JOBS = 100, /* each begin with FIRST_SLICES of steps and phases */
    FIRST_SLICES = 1000,
    STEPS_A_CHANGE = 2, /* drawn in full after each change of step time */
    MAX_JOB_SLICES = 10000,
};

static char *name_of_phase(const struct phase_timing *timing)
{
    const struct phase *phase = timing->phase;
    if (phase->label)
        return duplicate_text(phase->label);
    bool computes = timing->compute_s > 0 || phase->stream_count == 0;
    g_autoptr(GString) name = g_string_new(computes ? "compute" : "");
    for (int i = 0; i < phase->stream_count; i++) {
        const struct comm_stream *stream = &phase->streams[i];
        g_string_append(name, name->len > 0 ? " + " : "");
        g_string_append(name, podsim_operation_name(stream->collective->operation));
        if (stream->label)
            g_string_append_printf(name, " (%s)", stream->label);
    }
    return duplicate_text(name->str); /* without a GString's spare room, since it is kept */
}

static char *args_of_phase(const struct phase_timing *timing)
{
    const struct phase *phase = timing->phase;
    struct short_text repeat = show_exact(phase->repeat);
    if (phase->stream_count != 1 || !timing->cost)
        return format_text("\"repeat\":%s", repeat.text);
    g_autofree char *algorithm =
        perfetto_text_arg("algorithm", timing->cost->choices[0].algorithm->name);
    return format_text("\"repeat\":%s,\"bytes\":%llu,%s", repeat.text,
                       (unsigned long long)phase->streams[0].collective->bytes, algorithm);
}

/* When the span reaches a cursor. With --exact it may be slower than its timing, but it then lies
 * within one phase. */
static double time_of(const struct work_span *span, struct cursor cursor)
{
    const struct step_timing *timing = span->timing;
    double ahead_s = step_timing_time_at(timing, step_timing_progress_of(timing, cursor)) -
                     step_timing_time_at(timing, span->from);
    return fmin(span->from_s + fmax(ahead_s, 0), span->to_s);
}

/* A position on the border of two phases may be rounded to either side, so look a little within. */
static struct cursor cursor_near(const struct work_span *span, double progress, int side)
{
    double epsilon = fmin(1e-12 * (progress + 1), (span->to - span->from) / 2);
    return step_timing_cursor_at(span->timing, fmax(progress + side * fmax(epsilon, 0), 0));
}

static void note_step_time(struct step_drawer *drawer, int job_row, const struct work_span *span)
{
    const struct step_timing *timing = span->timing;
    if (drawer->step_s == 0 && job_row < FIRST_JOBS)
        drawer->steps_to_draw =
            timing->scheduled ? 0 : floor((double)FIRST_SLICES / (timing->count + 1));
    if (fabs(timing->current_step_s - drawer->step_s) > 1e-6 * timing->current_step_s)
        drawer->steps_to_draw = fmax(drawer->steps_to_draw, STEPS_A_CHANGE);
    if (drawer->slices >= MAX_JOB_SLICES)
        drawer->steps_to_draw = 0;
    drawer->step_s = timing->current_step_s;
}

static void draw_phases(struct step_drawer *drawer, const struct work_span *span,
                        struct cursor from, struct cursor last, struct slice_buffer *buffer,
                        struct slice_stack *stack)
{
    int end = from.step < last.step ? span->timing->count : last.phase + 1;
    for (int i = from.phase; i < end; i++) {
        const struct phase_timing *phase = &span->timing->phases[i];
        if (stack->height > DEPTH_PHASE && drawer->phase == i)
            continue;
        slice_stack_push(buffer, stack, DEPTH_PHASE,
                         time_of(span, (struct cursor){from.step, i, 0}), name_of_phase(phase),
                         args_of_phase(phase));
        drawer->phase = i;
        drawer->slices++;
    }
}

static struct short_text name_of_steps(double first, double last)
{
    return first == last ? show_format("step %s", show_count(first + 1).text)
                         : show_format("steps %s to %s", show_count(first + 1).text,
                                       show_count(last + 1).text);
}

/* Goes on with the open slice if it can. False if the trace has no room for another. */
static bool begin_step(struct step_drawer *drawer, const struct work_span *span, double step,
                       struct slice_buffer *buffer, struct slice_stack *stack)
{
    bool in_full = drawer->steps_to_draw > 0;
    if (stack->height > DEPTH_STEP && (drawer->is_in_full ? drawer->first_step == step : !in_full))
        return true;
    drawer->is_in_full = in_full;
    drawer->first_step = step;
    drawer->steps_to_draw -= in_full;
    return slice_stack_push(buffer, stack, DEPTH_STEP, time_of(span, (struct cursor){step, 0, 0}),
                            duplicate_text(name_of_steps(step, step).text), NULL);
}

void draw_steps(struct step_drawer *drawer, int job_row, const struct work_span *span,
                struct slice_buffer *buffer, struct slice_stack *stack,
                struct operation_drawer *operations)
{
    note_step_time(drawer, job_row, span);
    struct cursor last = cursor_near(span, span->to, -1);
    last.step = fmin(last.step, span->timing->steps - 1);
    for (struct cursor at = cursor_near(span, span->from, 1);
         at.step <= last.step && begin_step(drawer, span, at.step, buffer, stack);
         at = (struct cursor){at.step + 1, 0, 0}) {
        if (!drawer->is_in_full) {
            slice_stack_rename(buffer, stack, DEPTH_STEP,
                               name_of_steps(drawer->first_step, last.step).text);
            break;
        }
        if (span->timing->scheduled)
            draw_operations(operations, job_row,
                            buffer->slices.items[stack->open[DEPTH_JOB]].event.name, span, at.step);
        else
            draw_phases(drawer, span, at, last, buffer, stack);
    }
}
