/* What playing the bodies of a scheduled step would cost the host, by formula. */
#ifndef SIM_NETWORK_INTERNAL_BODY_WORK_H
#define SIM_NETWORK_INTERNAL_BODY_WORK_H

#include "sim/network/step_timing.h"

/* Of one run. */
struct body_work {
    double ops;
    double folded_cpu_s, unfolded_cpu_s; /* of SimGrid, with those operations */
    double messages;                     /* of all ranks */
    double played;                       /* of those, if each collective folded as it does alone */
};

/* An operation counts as a few messages. */
static inline double body_messages(const struct body_work *work, bool folds)
{
    return 4 * work->ops + (folds ? work->played : work->messages);
}

/* By body, with no operation repeated over `most_repeats` times. The caller frees them. */
struct body_work *body_work_of(const struct step_timing *timing, double most_repeats);

enum { FEWEST_REPEATS = 8 };

/* Many short repeats are played as a few long ones, which load the links for the same share of the
 * time but in longer bursts. This is how many to keep for a step to have about `messages`. */
double body_most_repeats(const struct step_timing *timing, bool folds, double messages);

/* Adds to each phase's runs those in so many runs of each body, likewise. It changes `body_runs`.
 */
void body_count_runs(const struct schedule *schedule, double most_repeats, double *body_runs,
                     double *phase_runs);

#endif
