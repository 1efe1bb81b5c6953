/* What a collective should cost, by formula: for choosing an algorithm and explaining a time. */
#ifndef PODSIM_COLLECTIVE_ESTIMATE_H
#define PODSIM_COLLECTIVE_ESTIMATE_H

#include "collective/build.h"
#include "podsim/runtime.h"

/* The slowest chain of messages: time_s = latency_s + transfer_s + memory_s. */
struct podsim_estimate {
    double time_s;
    double latency_s;
    double transfer_s;
    double memory_s;
    double hops;         /* what latency_s pays for */
    double link_bytes;   /* what transfer_s pays for */
    double memory_bytes; /* what memory_s pays for */
};

/* A rough estimate samples two ranks. A detailed one does so only for a large group. */
enum podsim_fidelity { PODSIM_ROUGH, PODSIM_DETAILED };

bool podsim_estimate_with(enum podsim_fidelity fidelity, const struct podsim_algorithm *algorithm,
                          const struct podsim_call *call, const struct podsim_layout *layout,
                          struct podsim_estimate *out, struct podsim_error *err);

/* The channel that is busy longest, and all that it carries. The channel is -1 if none is used. */
struct podsim_busiest {
    int channel;
    double bytes;
    double bytes_per_s;
};

/* A detailed estimate, for one who has timed the call. Two sampled ranks cannot tell which links
 * skew, a root or a fault makes busy. */
bool podsim_estimate_knowing(struct podsim_busiest busiest,
                             const struct podsim_algorithm *algorithm,
                             const struct podsim_call *call, const struct podsim_layout *layout,
                             struct podsim_estimate *out, struct podsim_error *err);

static inline bool podsim_estimate(const struct podsim_algorithm *algorithm,
                                   const struct podsim_call *call,
                                   const struct podsim_layout *layout, struct podsim_estimate *out,
                                   struct podsim_error *err)
{
    return podsim_estimate_with(PODSIM_DETAILED, algorithm, call, layout, out, err);
}

/* A time that no algorithm can beat: one hop, plus the time for what must cross a rank's own links
 * or the middle of an axis. */
double podsim_lower_bound(const struct podsim_call *call, const struct podsim_layout *layout);

#endif
