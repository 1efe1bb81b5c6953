/* The keys that say how to read a program, and how to run it. */
#ifndef SIM_WORKLOAD_PROGRAM_PROGRAM_KEYS_H
#define SIM_WORKLOAD_PROGRAM_PROGRAM_KEYS_H

#include "sim/program/base/program_format.h"

enum { IN_SCENARIO = 1, IN_TRACE_COMMAND = 2 };

extern const struct key_table program_keys;

/* Reads `groups`, `trips` and `costs`. Release `out` even after a failure. */
bool program_source_read(const struct field *object, struct program_source *out);
void program_source_release(struct program_source *source);

#endif
