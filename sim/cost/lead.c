#include "sim/cost/lead.h"

#include <math.h>

/* A place in a repeat, and how long each part of that repeat takes. */
struct race {
    struct cursor cursor;
    double done;
    double whole_s;
    double computing_s;
    double collectives_s;
};

static struct race race_at(const struct pace *pace, double position)
{
    struct cursor cursor = pace_cursor_at(pace, position);
    const struct phase_pace *phase = &pace->phases[cursor.phase];
    return (struct race){cursor, cursor.repeats - floor(cursor.repeats), phase->current_s,
                         phase->compute_s / pace->speed, phase_communication_s(phase)};
}

/* A crowd's probe gives only the time of the whole. */
static bool has_two_parts(const struct race *race)
{
    return race->computing_s > 0 && race->collectives_s > 0 &&
           race->whole_s == fmax(race->computing_s, race->collectives_s);
}

static double position_in(const struct pace *pace, struct cursor cursor, double done)
{
    cursor.repeats = floor(cursor.repeats) + done;
    return pace_position_of(pace, cursor);
}

struct remainder lead_remainder(const struct pace *pace, double position, struct lead lead)
{
    struct race race = race_at(pace, position);
    double left = 1 - race.done;
    double time_s = left * race.whole_s;
    if (has_two_parts(&race))
        time_s = fmax((left - lead.computing) * race.computing_s,
                      (left - lead.collectives) * race.collectives_s);
    return (struct remainder){position_in(pace, race.cursor, 1), time_s,
                              left * race.whole_s - time_s};
}

/* Lets both parts run on from `done` and the lead, and returns how far the slower gets. */
static double run_both(const struct race *race, double done, struct lead *lead, double time_s)
{
    double computed = fmin(1, done + lead->computing + time_s / race->computing_s);
    double moved = fmin(1, done + lead->collectives + time_s / race->collectives_s);
    double both = fmin(computed, moved);
    *lead = (struct lead){computed - both, moved - both};
    return both;
}

double lead_advance(const struct pace *pace, double position, struct lead *lead, double time_s)
{
    struct remainder rest = lead_remainder(pace, position, *lead);
    struct race race = race_at(pace, position);
    if (has_two_parts(&race) && time_s < rest.time_s)
        return position_in(pace, race.cursor, run_both(&race, race.done, lead, time_s));

    position = pace_position_at(pace, pace_time_at(pace, position) + time_s + rest.gain_s);
    race = race_at(pace, position);
    *lead = (struct lead){0};
    if (has_two_parts(&race))
        run_both(&race, 0, lead, race.done * race.whole_s);
    return position;
}
