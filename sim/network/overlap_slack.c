#include "sim/network/overlap_slack.h"

#include <math.h>

/* A place in a repeat, and how long each part of that repeat takes. */
struct overlap {
    struct cursor cursor;
    double done;
    double whole_s;
    double computing_s;
    double collectives_s;
};

static struct overlap overlap_at(const struct step_timing *timing, double progress)
{
    struct cursor cursor = step_timing_cursor_at(timing, progress);
    const struct phase_timing *phase = &timing->phases[cursor.phase];
    return (struct overlap){cursor, cursor.repeats - floor(cursor.repeats), phase->current_s,
                            phase->compute_s / timing->speed, phase_communication_s(phase)};
}

/* Under contention, the timer gives only the time of the whole. */
static bool has_two_parts(const struct overlap *overlap)
{
    return overlap->computing_s > 0 && overlap->collectives_s > 0 &&
           overlap->whole_s == fmax(overlap->computing_s, overlap->collectives_s);
}

static double progress_in(const struct step_timing *timing, struct cursor cursor, double done)
{
    cursor.repeats = floor(cursor.repeats) + done;
    return step_timing_progress_of(timing, cursor);
}

struct remainder overlap_remainder(const struct step_timing *timing, double progress,
                                   struct overlap_slack slack)
{
    struct overlap overlap = overlap_at(timing, progress);
    double left = 1 - overlap.done;
    double time_s = left * overlap.whole_s;
    if (has_two_parts(&overlap))
        time_s = fmax((left - slack.computing) * overlap.computing_s,
                      (left - slack.collectives) * overlap.collectives_s);
    return (struct remainder){progress_in(timing, overlap.cursor, 1), time_s,
                              left * overlap.whole_s - time_s};
}

/* Lets both parts run on from `done` and the slack, and returns how far the slower gets. */
static double run_both(const struct overlap *overlap, double done, struct overlap_slack *slack,
                       double time_s)
{
    double computed = fmin(1, done + slack->computing + time_s / overlap->computing_s);
    double moved = fmin(1, done + slack->collectives + time_s / overlap->collectives_s);
    double both = fmin(computed, moved);
    *slack = (struct overlap_slack){computed - both, moved - both};
    return both;
}

double overlap_advance(const struct step_timing *timing, double progress,
                       struct overlap_slack *slack, double time_s)
{
    struct remainder rest = overlap_remainder(timing, progress, *slack);
    struct overlap overlap = overlap_at(timing, progress);
    if (has_two_parts(&overlap) && time_s < rest.time_s)
        return progress_in(timing, overlap.cursor, run_both(&overlap, overlap.done, slack, time_s));

    progress = step_timing_progress_at(timing, step_timing_time_at(timing, progress) + time_s +
                                                   rest.gain_s);
    overlap = overlap_at(timing, progress);
    *slack = (struct overlap_slack){0};
    if (has_two_parts(&overlap))
        run_both(&overlap, 0, slack, overlap.done * overlap.whole_s);
    return progress;
}
