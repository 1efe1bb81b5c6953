/* When each operation of a scheduled step runs. A body is timed once, however often it runs. */
#ifndef SIM_NETWORK_OP_TIMES_H
#define SIM_NETWORK_OP_TIMES_H

#include "sim/graph/body_run.h"
#include "sim/network/timing_method.h"

struct body_time {
    double time_s;
    int last; /* the operation that ends it, or -1 */
    bool is_known;
    int link_users;            /* the most of its operations that use links at once */
    bool is_slowed;            /* by their mean loads */
    bool is_played;            /* message by message */
    enum timing_method method; /* that played it */
};

static inline bool body_overlaps(const struct body_time *time)
{
    return time->link_users > 1;
}

struct op_times {
    const struct schedule *schedule;
    struct op_time *ops; /* as the schedule's members */
    struct body_time *bodies;
};

static inline const struct op_time *op_time_of(const struct op_times *times, int op)
{
    const struct schedule *schedule = times->schedule;
    int body = body_around(schedule, &schedule->graph.ops.items[op]);
    return &times->ops[schedule->bodies.items[body].first + schedule->index.items[op].place];
}

static inline double op_length_s(const struct op_times *times, int op)
{
    return op_time_of(times, op)->end_s - op_time_of(times, op)->start_s;
}

#endif
