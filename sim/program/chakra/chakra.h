/* Chakra execution traces, as ASTRA-sim runs them: a file of nodes for each rank. */
#ifndef SIM_PROGRAM_CHAKRA_CHAKRA_H
#define SIM_PROGRAM_CHAKRA_CHAKRA_H

#include "sim/program/base/program_format.h"

extern const struct program_format chakra_format;

#endif
