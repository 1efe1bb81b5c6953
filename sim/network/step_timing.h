/* How long each phase of a job's step takes, which is how steps are skipped.
 *
 * Progress counts steps. Its fraction is the share of a step's undisturbed time, so it means the
 * same whatever the current times, and a job whose times change keeps the fraction of its phase
 * that is done. A step with a schedule counts as a single phase in that. */
#ifndef SIM_NETWORK_STEP_TIMING_H
#define SIM_NETWORK_STEP_TIMING_H

#include "sim/network/collective_cost.h"
#include "sim/network/network_view.h"

/* Times are for one repeat. */
struct phase_timing {
    const struct phase *phase;
    const struct collective_cost *cost; /* on the links as they are; NULL without collectives */
    double compute_s;                   /* at full speed */
    double undisturbed_s;
    double current_s;
};

/* Of its collectives, with the links to themselves. */
static inline double phase_communication_s(const struct phase_timing *phase)
{
    return phase->cost ? phase->cost->time_s * cost_repeats(phase->phase) : 0;
}

/* Tells the present speed of each rank's chip. */
struct speed_source {
    double (*of_rank)(void *context, int rank); /* NULL if all are as slow as the slowest */
    void *context;
};

struct step_timing {
    struct phase_timing *phases;
    int count;
    double steps;
    double speed; /* of the slowest chip */
    double undisturbed_step_s;
    double current_step_s;

    /* Only for a step with a schedule, which has to be timed again whenever anything changes. */
    struct scheduled_step *scheduled;
    double flops;
    struct comm_timer *timer; /* these three are those of the last question to a timer, if any */
    struct network_view view;
    bool is_single;
    bool folds_stages; /* these two are of a pipeline; see stage_cost.h */
    bool has_lone_stages;
    struct speed_source speed_source;
    LIST(double) rank_speeds; /* from that, if one is slow and ranks or stages differ */
};

static inline struct compute_rate step_timing_rate(const struct step_timing *timing)
{
    return (struct compute_rate){timing->flops, timing->speed,
                                 timing->rank_speeds.count > 0 ? timing->rank_speeds.items : NULL};
}

/* A job of so many steps on chips that achieve `flops`, or one of a plain duration. Collectives
 * cost nothing until a comm_timer has timed them. */
struct step_timing step_timing_of(const struct step *step, double steps, double flops);
struct step_timing step_timing_of_duration(double duration_s);
void step_timing_release(struct step_timing *timing);

static inline bool is_pipeline_timing(const struct step_timing *timing)
{
    return timing->scheduled && timing->scheduled->schedule.graph.stages.count > 0;
}

/* Puts the step of stage_graph.h in place of a pipeline's own, once. */
bool step_timing_set_stages_apart(struct step_timing *timing, const struct network_view *view,
                                  struct podsim_error *err);

/* Sets the current times for a job alone on its links, whose slowest chip has this speed, above 0.
 */
bool step_timing_set_speed(struct step_timing *timing, double speed, struct podsim_error *err);

/* Call this after setting the phases' current times. */
bool step_timing_add_up(struct step_timing *timing, struct podsim_error *err);

/* The time from the job's start to some progress at the current times, and its inverse. */
double step_timing_time_at(const struct step_timing *timing, double progress);
double step_timing_progress_at(const struct step_timing *timing, double time_s);

struct cursor step_timing_cursor_at(const struct step_timing *timing, double progress);
double step_timing_progress_of(const struct step_timing *timing, struct cursor cursor);

/* Of all ranks in one step. */
double step_timing_messages(const struct step_timing *timing);

#endif
