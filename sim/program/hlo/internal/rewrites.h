/* Changes to collectives that give the traffic of XLA's back ends for accelerators. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_REWRITES_H
#define SIM_PROGRAM_HLO_INTERNAL_REWRITES_H

#include "sim/program/hlo/internal/dataflow.h"

/* How many of a module's collectives were changed, an operand at a time. */
struct rewrites {
    int narrowed;
    int reassociated;
    int scattered;
};

void rewrite_collectives(struct dataflow *flow, struct rewrites *counts);

#endif
