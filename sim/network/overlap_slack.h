/* Where computing and collectives overlap, a job's position is that of the slower. The other's lead
 * counts once a fault or a repair makes it the slower: what it has done is not done again. */
#ifndef SIM_NETWORK_OVERLAP_SLACK_H
#define SIM_NETWORK_OVERLAP_SLACK_H

#include "sim/network/step_timing.h"

/* In shares of the repeat in hand. One is always 0. */
struct overlap_slack {
    double computing;
    double collectives;
};

/* The rest of the repeat in hand, at the current pace. */
struct remainder {
    double end; /* a position */
    double time_s;
    double gain_s; /* how much longer it would take without the lead */
};

struct remainder overlap_remainder(const struct step_timing *timing, double progress,
                                   struct overlap_slack slack);

/* Goes on for so long at the current pace, and returns the position. */
double overlap_advance(const struct step_timing *timing, double progress,
                       struct overlap_slack *slack, double time_s);

#endif
