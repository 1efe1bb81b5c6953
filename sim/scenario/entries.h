/* What entries of `jobs` and `events` have in common: files and random streams. */
#ifndef SIM_SCENARIO_ENTRIES_H
#define SIM_SCENARIO_ENTRIES_H

#include "sim/scenario/scenario.h"

/* The path of a file that the scenario names at `place`. The caller frees it. */
char *path_beside(struct field place, const char *name);

/* The log that `path` names, relative to the scenario's file. */
struct trace *load_trace(struct scenario *scenario, struct field path,
                         const struct trace_options *options);

/* A key for random streams that no other entry of `taken` has: `key` itself for the first. */
uint64_t distinct_key(struct table *taken, uint64_t key);

#endif
