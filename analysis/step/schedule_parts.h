/* Where the time of a program's step goes, as its busiest stream sees it. While that one is idle,
 * the time is put down to what the critical path is doing. */
#ifndef ANALYSIS_STEP_SCHEDULE_PARTS_H
#define ANALYSIS_STEP_SCHEDULE_PARTS_H

#include "sim/network/op_times.h"

struct part_sink {
    void *context;
    /* `busy_s` is NaN but for collectives, which may hide some of it. */
    void (*add)(void *context, const char *name, double time_s, double busy_s);
};

struct computing_time {
    double all_s;
    double memory_bound_s;
};

/* Returns the time of computing, and adds all the rest. */
struct computing_time add_schedule_parts(const struct op_times *times, struct part_sink sink);

#endif
