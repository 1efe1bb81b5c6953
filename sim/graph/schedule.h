/* A graph that is no list of phases, indexed for running its operations as they become ready. */
#ifndef SIM_GRAPH_SCHEDULE_H
#define SIM_GRAPH_SCHEDULE_H

#include "sim/graph/graph.h"
#include "support/byte_buffer.h"

#include <math.h>

/* The top level, which is body 0, or the inside of a loop or a routine. */
struct body {
    int first, count; /* in `members` */
    int streams;      /* the highest that it uses */
    bool communicates;
    double runs; /* in one step */
};

struct op_index {
    int place;      /* among its body's members */
    int first_next; /* of those that wait for it, in `next`; the following one ends the run */
    int body;       /* that it runs; otherwise -1 */
    int phase;      /* of the step, which times its collective; otherwise -1 */
};

struct schedule {
    struct graph graph; /* borrowed */
    LIST(struct op_index) index;
    struct int_list next;
    struct int_list members; /* body by body, in the order of adding */
    LIST(struct body) bodies;
    int ranks;                     /* the highest that has operations of its own, from 1 */
    struct int_list callees_first; /* the bodies that a step runs, each after those that it runs */
};

/* Leaves the phases to the caller. */
struct schedule schedule_of(const struct graph *graph);
void schedule_release(struct schedule *schedule);

/* For a subsimulation, which may follow none of an operation's pointers, and never frees it. */
void schedule_pack(const struct schedule *schedule, struct byte_buffer *buffer);
struct schedule schedule_unpack(struct byte_buffer *buffer);

/* The one that it is a member of. */
static inline int body_around(const struct schedule *schedule, const struct op *op)
{
    return op->loop == TOP_LEVEL ? 0 : schedule->index.items[op->loop].body;
}

static inline const int *body_members(const struct schedule *schedule, const struct body *body)
{
    return schedule->members.items + body->first;
}

/* How fast the chips compute. */
struct compute_rate {
    double flops;
    double speed;              /* of the slowest */
    const double *rank_speeds; /* by rank, or a pipeline's stage; NULL if all have that speed */
};

/* With all its repeats. */
static inline double op_compute_s(const struct op *op, struct compute_rate rate)
{
    double speed = rate.rank_speeds && op->rank > 0 ? rate.rank_speeds[op->rank - 1] : rate.speed;
    return op->repeat * fmax(op->time_s, op->flop / rate.flops) / (op->is_host ? 1 : speed);
}

#endif
