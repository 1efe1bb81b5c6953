/* The chain of operations that decides how long a scheduled step takes. */
#ifndef ANALYSIS_STEP_CRITICAL_PATH_H
#define ANALYSIS_STEP_CRITICAL_PATH_H

#include "sim/network/op_times.h"

enum { MAX_PATH_ENTRIES = 1000 };

/* Operations of one name and rank come once, with all their runs. */
struct path_entry {
    const struct op *op;
    int place; /* among the path's */
    double runs;
    double time_s;
};

struct critical_path {
    LIST(struct path_entry) longest; /* first the longest */
    int operations;                  /* such entries, listed or not */
};

/* The caller frees `longest.items`. */
struct critical_path critical_path_of(const struct op_times *times);

/* The path through one body, whose loops and calls count as one each. The caller frees it. */
struct int_list body_path(const struct op_times *times, int body);

#endif
