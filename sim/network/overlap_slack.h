/* Where computing and collectives overlap, a job's progress is that of the slower. What the other
 * is ahead, its slack, counts once a fault or a repair makes it the slower: nothing is done twice.
 */
#ifndef SIM_NETWORK_OVERLAP_SLACK_H
#define SIM_NETWORK_OVERLAP_SLACK_H

#include "sim/network/step_timing.h"

/* In shares of the current repeat. One is always 0. */
struct overlap_slack {
    double computing;
    double collectives;
};

/* The rest of the current repeat, at the current times. */
struct remainder {
    double end; /* as progress */
    double time_s;
    double gain_s; /* how much longer it would take without the slack */
};

struct remainder overlap_remainder(const struct step_timing *timing, double progress,
                                   struct overlap_slack slack);

/* Goes on for so long at the current times, and returns the progress. */
double overlap_advance(const struct step_timing *timing, double progress,
                       struct overlap_slack *slack, double time_s);

#endif
