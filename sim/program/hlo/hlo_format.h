/* XLA's HLO text, as JAX dumps it: one device's program, after partitioning. */
#ifndef SIM_PROGRAM_HLO_HLO_FORMAT_H
#define SIM_PROGRAM_HLO_HLO_FORMAT_H

#include "sim/program/base/program_format.h"

extern const struct program_format hlo_format;

#endif
