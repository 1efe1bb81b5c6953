/* A step that is too long to play beside others stands as a sample of itself: the operations that
 * run in a few spans of its time. They wait for each other as before, and the rest take no time. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_SAMPLE_H
#define SIM_NETWORK_INTERNAL_JOINT_SAMPLE_H

#include "sim/network/step_timing.h"

/* It borrows all but its operations, and must not move. Start from all zeroes. */
struct step_sample {
    struct scheduled_step scheduled;
    struct step_timing timing;
};

/* `share` is of the step's time. */
bool step_sample_take(const struct step_timing *timing, double share, struct step_sample *out,
                      struct podsim_error *err);
void step_sample_release(struct step_sample *sample);

#endif
