/* Runs work that is one step, repeated. Steps are skipped: the job costs nothing to simulate until
 * it is paused. With --exact, those that communicate are played. A workload type can use these as
 * its own. */
#ifndef SIM_WORKLOAD_BASE_STEP_RUNNER_H
#define SIM_WORKLOAD_BASE_STEP_RUNNER_H

#include "sim/workload/base/workload.h"
#include "support/limits.h"

/* Reported for a type that lists it. */
extern const struct metric step_time_metric;

/* Borrows `step`. If that has collectives, the traits must have USES_LINKS. It runs `stretch` steps
 * for each that it counts as progress. */
void *step_runner_start(const struct step *step, double steps, double stretch,
                        const struct job_start *start, struct work_size *size,
                        struct podsim_error *err);
/* For computing that takes so long at full speed. It has no metrics, and no steps to trace. */
void *step_runner_start_duration(double duration_s, const struct job_start *start,
                                 struct work_size *size);

bool step_runner_resume(void *state, double speed, double *finish_in_s, struct podsim_error *err);
double step_runner_pause(void *state);
void step_runner_stop(void *state, bool is_due);

/* The start of a type's row for the key `steps`, which is stored as a double. */
#define STEPS_KEY                                                                                  \
    "steps", "Work: how many times step or program runs, or how many steps train takes.",          \
        KEY_COUNT, .max = MAX_STEPS

#endif
