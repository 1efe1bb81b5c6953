/* A stand-in for contention groups that are too expensive to play message by message. Each
 * collective becomes one flow, which alone takes the collective's own time, and which loads the
 * group's bottlenecks as much as the job does on average. */
#ifndef SIM_NETWORK_INTERNAL_FLUID_MODEL_H
#define SIM_NETWORK_INTERNAL_FLUID_MODEL_H

#include "sim/network/comm_timer.h"

/* For each of `count` members, lists the bottlenecks that it crosses, numbered from 0, each as
 * many times as it weighs on it. A bottleneck is a channel that its users together overload, and of
 * those with the same users only the worst counts. Returns how many there are. */
size_t fluid_bottlenecks(const struct contender *members, size_t count, struct int_list *crossings);

/* A bound program that takes `time_s` alone. `family` is the job's own. */
struct program fluid_program(const struct int_list *crossings, double time_s, int family,
                             struct link_table *network);

#endif
