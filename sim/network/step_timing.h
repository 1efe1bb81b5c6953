/* How long each phase of a job's step takes, which is how steps are skipped.
 *
 * Progress counts steps. Its fraction is the share of a step's undisturbed time, so it means the
 * same whatever the current times, and a job whose times change keeps the fraction of its phase
 * that is done. */
#ifndef SIM_NETWORK_STEP_TIMING_H
#define SIM_NETWORK_STEP_TIMING_H

#include "sim/network/collective_cost.h"

/* Times are for one repeat. */
struct phase_timing {
    const struct phase *phase;
    const struct collective_cost *cost; /* on the links as they are; NULL without collectives */
    double compute_s;                   /* at full speed */
    double undisturbed_s;
    double current_s;
};

/* Of its collectives, with the links to themselves. */
double phase_communication_s(const struct phase_timing *phase);

struct step_timing {
    struct phase_timing *phases;
    int count;
    double steps;
    double speed; /* of the slowest chip */
    double undisturbed_step_s;
    double current_step_s;
};

/* A job of so many steps on chips that achieve `flops`, or one of a plain duration. Collectives
 * cost nothing until a comm_timer has timed them. */
struct step_timing step_timing_of(const struct step *step, double steps, double flops);
struct step_timing step_timing_of_duration(double duration_s);
void step_timing_release(struct step_timing *timing);

/* Sets the current times for a job alone on its links, whose slowest chip has this speed, above 0.
 */
void step_timing_set_speed(struct step_timing *timing, double speed);

/* Call this after setting the phases' current times. */
void step_timing_add_up(struct step_timing *timing);

/* The time from the job's start to some progress at the current times, and its inverse. */
double step_timing_time_at(const struct step_timing *timing, double progress);
double step_timing_progress_at(const struct step_timing *timing, double time_s);

struct cursor step_timing_cursor_at(const struct step_timing *timing, double progress);
double step_timing_progress_of(const struct step_timing *timing, struct cursor cursor);

/* Of all ranks in one step. */
double step_timing_messages(const struct step_timing *timing);

#endif
