/* Settles what the text leaves open: the turns of loops, and the costs of kernels. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_UNKNOWNS_H
#define SIM_PROGRAM_HLO_INTERNAL_UNKNOWNS_H

#include "sim/program/base/program_format.h"
#include "sim/program/hlo/internal/module.h"

/* Afterwards, every loop that ENTRY can reach has its `trips`. */
bool unknowns_settle(struct hlo_module *module, const struct program_source *source,
                     struct program_summary *summary, struct podsim_error *err);

#endif
