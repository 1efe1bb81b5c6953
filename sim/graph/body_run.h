/* One run of a body: which of its operations may start, as others end. It has no clock. */
#ifndef SIM_GRAPH_BODY_RUN_H
#define SIM_GRAPH_BODY_RUN_H

#include "queue/heap.h"
#include "sim/graph/schedule.h"

/* From the start of its body, with all its repeats. */
struct op_time {
    double start_s, end_s;
    int cause; /* the last operation that it had to wait for, or -1 */
};

struct body_run {
    const struct schedule *schedule;
    const struct body *body;
    struct op_time *times; /* by place; borrowed */
    int unfinished;
    int last; /* the operation that ended last, or -1 */

    struct pending_op *ops; /* by place */
    struct stream_queue *streams;
    struct podsim_heap ready;
    struct int_list joins; /* that are ready: operations that need no time and no stream */
};

/* Its time begins at 0. */
struct body_run body_run_open(const struct schedule *schedule, int number, struct op_time *times);
void body_run_release(struct body_run *run);

/* Starts an operation and returns it, or -1 if none can start. Call it until then, once all that
 * end at this time have ended. */
int body_run_start(struct body_run *run, double now_s);
void body_run_end(struct body_run *run, int op, double now_s);

void heap_add(struct podsim_heap *heap, void *item);

#endif
