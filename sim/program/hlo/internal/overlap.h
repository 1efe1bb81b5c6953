/* Orders tasks so that collectives overlap computing, as XLA's latency-hiding scheduler and its
 * pipelining of collectives across a loop's turns do. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_OVERLAP_H
#define SIM_PROGRAM_HLO_INTERNAL_OVERLAP_H

#include "sim/program/hlo/internal/tasks.h"

/* The edges are sorted, before and after. */
void arrange_overlap(struct tasks *tasks);

#endif
