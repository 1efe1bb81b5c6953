/* Reads the text of an HLO module. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_MODULE_READ_H
#define SIM_PROGRAM_HLO_INTERNAL_MODULE_READ_H

#include "sim/program/hlo/internal/module.h"

/* Release the module even after a failure. */
bool module_read(const char *path, struct hlo_module *module, struct podsim_error *err);

/* Whether the file starts as a module does, in HLO or in StableHLO. */
bool starts_as_module(const char *path);

#endif
