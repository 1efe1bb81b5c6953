/* How long a phase's collectives take for a job that has its links to itself. Each answer comes
 * from a probe, and is remembered up to translation. */
#ifndef SIM_NETWORK_INTERNAL_COST_CACHE_H
#define SIM_NETWORK_INTERNAL_COST_CACHE_H

#include "sim/graph/step.h"
#include "sim/network/footprint.h"
#include "sim/network/internal/fork_server.h"
#include "sim/network/network_view.h"
#include "support/limits.h"

struct collective_cost {
    double time_s;
    double messages; /* of all ranks, folded or not */
    double played;   /* those of them that the probe simulated */
    const struct podsim_algorithm *algorithms[MAX_STREAMS];
    const struct podsim_algorithm *passed_over; /* as in stage.h, for any strand */
    bool is_symmetric;                          /* so a fault costs the same wherever it lies */
    struct footprint footprint;                 /* only if the site lists its chips */
};

/* Set the first two, and zero the rest. */
struct cost_cache {
    struct fork_server *fork_server;
    bool exact; /* fold and coarsen nothing */
    struct table known;
    double played_messages; /* for those */
    struct table joint_times;
    double joint_messages; /* played for those */
    struct byte_buffer request;
    struct byte_buffer answer;
};

void cost_cache_release(struct cost_cache *cache);

/* The quote lives as long as `quotes`. If the site lists its chips, the channels that the phase
 * uses are appended to `footprint`, in the site's own numbers. A collective's weights must be older
 * than the prober. */
const struct collective_cost *quote_phase(struct cost_cache *cache, const struct network_view *view,
                                          const struct phase *phase, struct footprint *footprint,
                                          struct podsim_error *err);

/* How many times a quote's time and messages count in its phase. */
static inline double cost_repeats(const struct phase *phase)
{
    return phase->stream_count == 1 ? phase->streams[0].repeat : 1;
}

#endif
