/* A TPU reaches other slices through its host, whose processor adds up their gradients. A program
 * does not show that work. As for `train`, whose measured steps gave its rate, none of it hides. */
#ifndef SIM_WORKLOAD_PROGRAM_HOST_REDUCE_H
#define SIM_WORKLOAD_PROGRAM_HOST_REDUCE_H

#include "sim/workload/base/workload.h"

/* Ends a graph that has been laid on these chips with what the busiest rank's host has to do. */
void add_host_reduce(struct graph *graph, const struct job_chips *chips);

#endif
