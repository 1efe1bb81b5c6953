/* Where computing and collectives overlap, a job's position is that of the slower. The other's lead
 * counts once a fault or a repair makes it the slower: what it has done is not done again. */
#ifndef SIM_COST_LEAD_H
#define SIM_COST_LEAD_H

#include "sim/cost/pace.h"

/* In shares of the repeat in hand. One is always 0. */
struct lead {
    double computing;
    double collectives;
};

/* The rest of the repeat in hand, at the current pace. */
struct remainder {
    double end; /* a position */
    double time_s;
    double gain_s; /* how much longer it would take without the lead */
};

struct remainder lead_remainder(const struct pace *pace, double position, struct lead lead);

/* Goes on for so long at the current pace, and returns the position. */
double lead_advance(const struct pace *pace, double position, struct lead *lead, double time_s);

#endif
