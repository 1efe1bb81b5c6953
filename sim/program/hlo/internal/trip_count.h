/* Works out a loop's turns from its counter's start, step and bound. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_TRIP_COUNT_H
#define SIM_PROGRAM_HLO_INTERNAL_TRIP_COUNT_H

#include "sim/program/hlo/internal/module.h"

/* Of a loop in that computation; NaN if the text does not fix it. A loop that is a whole module has
 * lost its start, which is taken to be 0: that sets `assumes_start`. */
double trip_count_of(const struct hlo_module *module, int computation,
                     const struct hlo_instruction *loop, bool *assumes_start);

#endif
