/* How fast a job gets through its work, which is how steps are skipped.
 *
 * A position counts steps. Its fraction is the share of a step's undisturbed time, so it means the
 * same whatever the pace, and a job that changes pace keeps the fraction of its phase that is done.
 */
#ifndef SIM_NETWORK_STEP_TIMING_H
#define SIM_NETWORK_STEP_TIMING_H

#include "sim/network/internal/cost_cache.h"
#include "sim/network/internal/step_executor.h"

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
 * cost nothing until pace_quote is called. */
struct step_timing step_timing_of(const struct step *step, double steps, double flops);
struct step_timing step_timing_of_duration(double duration_s);
void step_timing_release(struct step_timing *timing);

/* Asks what each phase's collectives take on this site, as quote_phase does. The first call, which
 * must be for the site without impairments, also sets the undisturbed times. */
bool pace_quote(struct step_timing *timing, struct cost_cache *cache,
                const struct network_view *view, struct footprint *footprint,
                struct podsim_error *err);

/* Sets the current times for a job alone on its links, whose slowest chip has this speed, above 0.
 */
void step_timing_set_speed(struct step_timing *timing, double speed);

/* Call this after setting the phases' current times. */
void step_timing_add_up(struct step_timing *timing);

/* The time from the job's start to a position at the current pace, and its inverse. */
double step_timing_time_at(const struct step_timing *timing, double progress);
double step_timing_progress_at(const struct step_timing *timing, double time_s);

struct cursor step_timing_cursor_at(const struct step_timing *timing, double progress);
double step_timing_progress_of(const struct step_timing *timing, struct cursor cursor);

/* Of all ranks in one step. */
double step_timing_messages(const struct step_timing *timing);

#endif
