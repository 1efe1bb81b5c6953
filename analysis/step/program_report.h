/* What `podsim trace` and `podsim step` say of a user's program, as JSON and for people. */
#ifndef ANALYSIS_STEP_PROGRAM_REPORT_H
#define ANALYSIS_STEP_PROGRAM_REPORT_H

#include "analysis/step/critical_path.h"
#include "sim/program/base/program_format.h"

#include <stdio.h>

json_t *program_document(const struct imported_program *program);
void print_program(const struct imported_program *program, FILE *stream);

/* Its longest operations, in the order in which they run. */
json_t *critical_path_document(const struct critical_path *path);
void print_critical_path(const struct critical_path *path, double step_s, FILE *stream);

#endif
