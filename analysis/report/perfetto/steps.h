/* A job's steps and their phases, as slices. Steps with one timing are all alike, so only the first
 * few are drawn, and one slice stands for the rest. */
#ifndef ANALYSIS_REPORT_PERFETTO_STEPS_H
#define ANALYSIS_REPORT_PERFETTO_STEPS_H

#include "analysis/report/perfetto/operations.h"
#include "analysis/report/perfetto/slice_stack.h"
#include "sim/workload/base/workload.h"

/* Start from all zeroes, for each job. */
struct step_drawer {
    double step_s;        /* the step time that it last had */
    double steps_to_draw; /* still to be drawn in full */
    size_t slices;        /* of the steps so drawn */
    double first_step;    /* of the open slice */
    bool is_in_full;      /* that slice is one step, with phases */
    int phase;            /* that is open in it */
};

void draw_steps(struct step_drawer *drawer, int job_row, const struct work_span *span,
                struct slice_buffer *buffer, struct slice_stack *stack,
                struct operation_drawer *operations);

#endif
