/* The timing of one collective on its own, for `podsim collective` and for fitting models. */
#ifndef SIM_NETWORK_COLLECTIVE_TIMING_H
#define SIM_NETWORK_COLLECTIVE_TIMING_H

#include "collective/estimate.h"
#include "sim/graph/collective.h"
#include "sim/network/timing_method.h"
#include "sim/verify/test_data.h"

struct timing_options {
    bool exact;       /* play every rank, without folding */
    bool verify;      /* move real data too, which implies `exact` */
    bool explain;     /* fill in the estimate and the busiest link */
    bool choose_only; /* settle the algorithm, the ranks and the bound, and simulate nothing */
};

struct collective_timing {
    const struct podsim_algorithm *algorithm;
    int ranks; /* of a team */
    double time_s;
    double bound_s; /* what no algorithm can beat, the launch included */
    struct verification verification;
    int channels; /* of a ring, as asked or chosen; otherwise 0 */
    enum timing_method method;

    struct podsim_estimate estimate; /* the launch is not included */
    int ranks_played;                /* after folding */
    double messages_played;
    struct podsim_busiest busiest;
};

#endif
