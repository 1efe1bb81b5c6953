/* The bytes that a scheduled instruction reads from HBM and writes to it. A fusion keeps what is
 * inside it on the chip, reads only what it slices, and updates in place. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_MEMORY_TRAFFIC_H
#define SIM_PROGRAM_HLO_INTERNAL_MEMORY_TRAFFIC_H

#include "sim/program/hlo/internal/module.h"

/* For each instruction of the module. The caller frees them. */
double *memory_traffic_of(const struct hlo_module *module);

#endif
