/* How long a phase's collectives take for a job that has its links to itself. Each answer comes
 * from a probe, and is remembered up to translation. */
#ifndef SIM_COST_QUOTE_H
#define SIM_COST_QUOTE_H

#include "sim/cost/footprint.h"
#include "sim/cost/probe.h"
#include "sim/cost/site.h"
#include "sim/scenario/limits.h"
#include "sim/scenario/step.h"

struct quote {
    double time_s;
    double messages; /* of all ranks, folded or not */
    double played;   /* those of them that the probe simulated */
    const struct podsim_algorithm *algorithms[MAX_STRANDS];
    const struct podsim_algorithm *passed_over; /* as in stage.h, for any strand */
    bool is_symmetric;                          /* so a fault costs the same wherever it lies */
    struct footprint footprint;                 /* only if the site lists its chips */
};

/* Set the first two, and zero the rest. */
struct quotes {
    struct prober *prober;
    bool exact; /* fold and coarsen nothing */
    struct table known;
    double played_messages; /* for those */
    struct table crowds;
    double crowd_messages; /* played for those */
    struct parcel request;
    struct parcel answer;
};

void quotes_release(struct quotes *quotes);

/* The quote lives as long as `quotes`. If the site lists its chips, the channels that the phase
 * uses are appended to `footprint`, in the site's own numbers. A collective's weights must be older
 * than the prober. */
const struct quote *quote_phase(struct quotes *quotes, const struct site *site,
                                const struct phase *phase, struct footprint *footprint,
                                struct podsim_error *err);

/* How many times a quote's time and messages count in its phase. */
static inline double quote_repeats(const struct phase *phase)
{
    return phase->strand_count == 1 ? phase->strands[0].repeat : 1;
}

#endif
