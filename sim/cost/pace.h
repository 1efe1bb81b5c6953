/* How fast a job gets through its work, which is how steps are skipped.
 *
 * A position counts steps. Its fraction is the share of a step's undisturbed time, so it means the
 * same whatever the pace, and a job that changes pace keeps the fraction of its phase that is done.
 */
#ifndef SIM_COST_PACE_H
#define SIM_COST_PACE_H

#include "sim/cost/player.h"
#include "sim/cost/quote.h"

/* Times are for one repeat. */
struct phase_pace {
    const struct phase *phase;
    const struct quote *quote; /* on the links as they are; NULL without collectives */
    double compute_s;          /* at full speed */
    double undisturbed_s;
    double current_s;
};

/* Of its collectives, with the links to themselves. */
double phase_communication_s(const struct phase_pace *phase);

struct pace {
    struct phase_pace *phases;
    int count;
    double steps;
    double speed; /* of the slowest chip */
    double undisturbed_step_s;
    double current_step_s;
};

/* A job of so many steps on chips that achieve `flops`, or one of a plain duration. Collectives
 * cost nothing until pace_quote is called. */
struct pace pace_of_steps(const struct step *step, double steps, double flops);
struct pace pace_of_duration(double duration_s);
void pace_release(struct pace *pace);

/* Asks what each phase's collectives take on this site, as quote_phase does. The first call, which
 * must be for the site without impairments, also sets the undisturbed times. */
bool pace_quote(struct pace *pace, struct quotes *quotes, const struct site *site,
                struct footprint *footprint, struct podsim_error *err);

/* Sets the current times for a job alone on its links, whose slowest chip has this speed, above 0.
 */
void pace_set_speed(struct pace *pace, double speed);

/* Call this after setting the phases' current times. */
void pace_add_up(struct pace *pace);

/* The time from the job's start to a position at the current pace, and its inverse. */
double pace_time_at(const struct pace *pace, double position);
double pace_position_at(const struct pace *pace, double time_s);

struct cursor pace_cursor_at(const struct pace *pace, double position);
double pace_position_of(const struct pace *pace, struct cursor cursor);

/* Of all ranks in one step. */
double pace_messages(const struct pace *pace);

#endif
