/* The FLOP and the collectives of a step, as the text has them. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_TOTALS_H
#define SIM_PROGRAM_HLO_INTERNAL_TOTALS_H

#include "sim/program/base/program_format.h"
#include "sim/program/hlo/internal/module.h"

/* Fails if loops or calls multiply past the limits. */
bool totals_add_up(const struct hlo_module *module, struct program_summary *summary,
                   struct podsim_error *err);

#endif
