/* What the collectives of one phase cost a job that has its links to itself. */
#ifndef SIM_NETWORK_COLLECTIVE_COST_H
#define SIM_NETWORK_COLLECTIVE_COST_H

#include "sim/graph/step.h"
#include "sim/network/footprint.h"
#include "support/limits.h"

struct collective_cost {
    double time_s;
    double messages; /* of all ranks, folded or not */
    double played;   /* those of them that were simulated */
    const struct podsim_algorithm *algorithms[MAX_STREAMS];
    /* If not NULL, this would be over 10% faster for some stream, and is too large to simulate. */
    const struct podsim_algorithm *passed_over;
    bool is_symmetric;          /* so a fault costs the same wherever it lies */
    struct footprint footprint; /* only if the view lists its chips */
};

/* How many times a cost's time and messages count in its phase. A lone stream is timed once. */
static inline double cost_repeats(const struct phase *phase)
{
    return phase->stream_count == 1 ? phase->streams[0].repeat : 1;
}

#endif
