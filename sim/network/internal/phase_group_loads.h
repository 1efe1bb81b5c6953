/* Plays a group of jobs with phases by the loads of their collectives. */
#ifndef SIM_NETWORK_INTERNAL_PHASE_GROUP_LOADS_H
#define SIM_NETWORK_INTERNAL_PHASE_GROUP_LOADS_H

#include "sim/network/internal/phase_group.h"

/* At their peak, collectives want the whole of every link that they use, all the time. */
enum loads { MEAN_LOADS, PEAK_LOADS };

/* Stores the mean time of each phase of each member and, if asked, where each is at the end. */
bool group_time_by_loads(const struct phase_group *group, enum loads loads,
                         struct comm_timer *timer, double *mean_s, struct start_offset *ends,
                         struct podsim_error *err);

#endif
