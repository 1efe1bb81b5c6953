/* How often a job saves on the chips that it has, and how long storage takes. */
#ifndef SIM_CLUSTER_CHECKPOINT_H
#define SIM_CLUSTER_CHECKPOINT_H

#include "sim/cluster/config.h"

struct checkpoint_times {
    double every_s; /* infinite for never */
    double save_s;
    double restore_s;
};

/* `kind` is NULL for a job without a place, which then has no automatic interval. */
struct checkpoint_times checkpoint_times_of(const struct cluster_config *config,
                                            const struct checkpoint_spec *spec,
                                            const struct pod_kind *kind, int chips);

#endif
