/* A module as a device runs it, before any device is chosen: fused work, transfers, collectives,
 * and what each waits for. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_TASKS_H
#define SIM_PROGRAM_HLO_INTERNAL_TASKS_H

#include "sim/program/hlo/internal/module.h"

enum task_kind {
    TASK_COMPUTE,
    TASK_COPY, /* within the chip's memories, beside its computing */
    TASK_OFFLOAD,
    TASK_COLLECTIVE,
    TASK_CONTROL, /* a loop or a conditional */
};

/* In a loop, a task may be done a turn early or late, to overlap the turn's computing. */
enum task_turn { TURN_OWN, TURN_BEFORE, TURN_AFTER };

struct task {
    enum task_kind kind;
    const struct hlo_instruction *instruction; /* that names it */
    double bytes;
    /* Of computing: its products in the list's own, and what its kernels state. */
    int first_product;
    int product_count;
    double fused_bytes; /* of its products' operands and results that element-wise work handles */
    double flop[KERNEL_KINDS];
    double time_s;
    /* Of a collective. */
    enum podsim_operation operation;
    struct element_type type;
    bool may_overlap; /* with computing, though no schedule says so */

    enum task_turn turn;
    bool reads_state;  /* that the turn before wrote */
    bool writes_state; /* that the next turn reads */
};

struct edge {
    int task;
    int after; /* an earlier task */
};

/* Of one computation, in the order in which they are to start. Start from all zeroes. */
struct tasks {
    LIST(struct task) list;
    LIST(struct edge) edges;
    LIST(struct hlo_product) products;
};

int tasks_add(struct tasks *tasks, struct task task);

/* Ignores NONE, and a task's wait for itself. */
void tasks_order(struct tasks *tasks, int task, int after);

/* Sorts the edges by their task and then by what it waits for, and drops repeats. */
void tasks_sort_edges(struct tasks *tasks);

void tasks_release(struct tasks *tasks);

#endif
