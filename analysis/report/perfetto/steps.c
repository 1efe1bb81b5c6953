#include "analysis/report/perfetto/steps.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_JOBS = 100, /* each begin with FIRST_SLICES of steps and phases */
    FIRST_SLICES = 1000,
    STEPS_A_PACE = 2, /* drawn in full after each change of pace */
    MAX_JOB_SLICES = 10000,
};

static char *name_of_phase(const struct phase_pace *pace)
{
    const struct phase *phase = pace->phase;
    if (phase->purpose)
        return duplicate_text(phase->purpose);
    char *name = NULL;
    size_t size = 0;
    FILE *stream = checked(open_memstream(&name, &size));
    bool computes = pace->compute_s > 0 || phase->strand_count == 0;
    fputs(computes ? "compute" : "", stream);
    for (int i = 0; i < phase->strand_count; i++) {
        const struct strand *strand = &phase->strands[i];
        fprintf(stream, "%s%s", computes || i > 0 ? " + " : "",
                podsim_operation_name(strand->collective->operation));
        if (strand->purpose)
            fprintf(stream, " (%s)", strand->purpose);
    }
    fclose(stream);
    return checked(name);
}

static char *args_of_phase(const struct phase_pace *pace)
{
    const struct phase *phase = pace->phase;
    struct shown repeat = show_exact(phase->repeat);
    if (phase->strand_count != 1 || !pace->quote)
        return format_text("\"repeat\":%s", repeat.text);
    char *algorithm = perfetto_text_arg("algorithm", pace->quote->algorithms[0]->name);
    char *args = format_text("\"repeat\":%s,\"bytes\":%llu,%s", repeat.text,
                             (unsigned long long)phase->strands[0].collective->bytes, algorithm);
    free(algorithm);
    return args;
}

/* When the stretch reaches a place. With --exact it may be slower than its pace, but it then lies
 * within one phase. */
static double time_of(const struct stretch *stretch, struct cursor cursor)
{
    const struct pace *pace = stretch->pace;
    double ahead_s =
        pace_time_at(pace, pace_position_of(pace, cursor)) - pace_time_at(pace, stretch->from);
    return fmin(stretch->from_s + fmax(ahead_s, 0), stretch->to_s);
}

/* A position on the border of two phases may be rounded to either side, so look a little within. */
static struct cursor cursor_near(const struct stretch *stretch, double position, int side)
{
    double nudge = fmin(1e-12 * (position + 1), (stretch->to - stretch->from) / 2);
    return pace_cursor_at(stretch->pace, fmax(position + side * fmax(nudge, 0), 0));
}

static void note_pace(struct stepper *stepper, const struct stretch *stretch)
{
    const struct pace *pace = stretch->pace;
    if (stepper->step_s == 0 && stretch->job->row < FIRST_JOBS)
        stepper->steps_owed = floor((double)FIRST_SLICES / (pace->count + 1));
    if (fabs(pace->current_step_s - stepper->step_s) > 1e-6 * pace->current_step_s)
        stepper->steps_owed = fmax(stepper->steps_owed, STEPS_A_PACE);
    if (stepper->slices >= MAX_JOB_SLICES)
        stepper->steps_owed = 0;
    stepper->step_s = pace->current_step_s;
}

static void draw_phases(struct stepper *stepper, const struct stretch *stretch, struct cursor from,
                        struct cursor last, struct nests *nests, struct nest *nest)
{
    int end = from.step < last.step ? stretch->pace->count : last.phase + 1;
    for (int i = from.phase; i < end; i++) {
        const struct phase_pace *phase = &stretch->pace->phases[i];
        if (nest->height > DEPTH_PHASE && stepper->phase == i)
            continue;
        nest_open(nests, nest, DEPTH_PHASE, time_of(stretch, (struct cursor){from.step, i, 0}),
                  name_of_phase(phase), args_of_phase(phase));
        stepper->phase = i;
        stepper->slices++;
    }
}

static struct shown name_of_steps(double first, double last)
{
    return first == last ? show_format("step %s", show_count(first + 1).text)
                         : show_format("steps %s to %s", show_count(first + 1).text,
                                       show_count(last + 1).text);
}

/* Goes on with the open slice if it can. False if the trace has no room for another. */
static bool begin_step(struct stepper *stepper, const struct stretch *stretch, double step,
                       struct nests *nests, struct nest *nest)
{
    bool in_full = stepper->steps_owed > 0;
    if (nest->height > DEPTH_STEP && (stepper->is_in_full ? stepper->first_step == step : !in_full))
        return true;
    stepper->is_in_full = in_full;
    stepper->first_step = step;
    stepper->steps_owed -= in_full;
    return nest_open(nests, nest, DEPTH_STEP, time_of(stretch, (struct cursor){step, 0, 0}),
                     duplicate_text(name_of_steps(step, step).text), NULL);
}

void stepper_draw(struct stepper *stepper, const struct stretch *stretch, struct nests *nests,
                  struct nest *nest)
{
    note_pace(stepper, stretch);
    struct cursor last = cursor_near(stretch, stretch->to, -1);
    last.step = fmin(last.step, stretch->pace->steps - 1);
    for (struct cursor at = cursor_near(stretch, stretch->from, 1);
         at.step <= last.step && begin_step(stepper, stretch, at.step, nests, nest);
         at = (struct cursor){at.step + 1, 0, 0}) {
        if (!stepper->is_in_full) {
            nest_rename(nests, nest, DEPTH_STEP,
                        name_of_steps(stepper->first_step, last.step).text);
            break;
        }
        draw_phases(stepper, stretch, at, last, nests, nest);
    }
}
