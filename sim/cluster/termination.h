/* Whether a run without `until` should go on, once all its jobs have arrived. Faults may repeat for
 * ever, so an empty event queue is no guide: what counts is whether any future state of the
 * hardware would help a job. */
#ifndef SIM_CLUSTER_TERMINATION_H
#define SIM_CLUSTER_TERMINATION_H

#include "sim/cluster/jobs.h"

/* Whether jobs have long been restarted, or faults have come and gone, without any progress. */
bool is_livelocked(const struct run_context *run);

/* For when no job is moving: whether the faults and repairs to come could change that. */
bool can_recover(const struct run_context *run, struct occupancy *occupancy,
                 const struct demands *demands, const struct forecast *forecast);

#endif
