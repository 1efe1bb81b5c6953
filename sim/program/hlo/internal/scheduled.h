/* The tasks of a module that was compiled for an accelerator: its own fusions, in its own order.
 * What lies between X-start and X-done overlaps X. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_SCHEDULED_H
#define SIM_PROGRAM_HLO_INTERNAL_SCHEDULED_H

#include "sim/program/hlo/internal/tasks.h"

/* Fills the tasks of each computation that is a body. */
void scheduled_tasks(const struct hlo_module *module, struct tasks *bodies);

#endif
