/* The programs that a scenario's jobs name. Each is read once. */
#ifndef SIM_SCENARIO_PROGRAMS_H
#define SIM_SCENARIO_PROGRAMS_H

#include "sim/scenario/scenario.h"

/* For a workload_input, whose context is the scenario. */
struct imported_program *read_program(void *context, struct field key,
                                      const struct program_source *source);
void release_programs(struct scenario *scenario);

/* Is given an object, and its key that holds a path. */
typedef void path_visitor(const void *context, json_t *object, const char *key);

/* Visits the paths of a document's programs, and of their groups. */
void visit_program_paths(json_t *document, path_visitor *visit, const void *context);

#endif
