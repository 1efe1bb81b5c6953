/* Reads a user's program, whatever its format. */
#ifndef SIM_PROGRAM_IMPORT_H
#define SIM_PROGRAM_IMPORT_H

#include "sim/program/base/program_format.h"

bool is_program_path(const char *path);

struct imported_program *program_import(const struct program_source *source,
                                        struct podsim_error *err);
void imported_program_destroy(struct imported_program *program);

#endif
