/* The operations of a scheduled step, as slices. They overlap, so a job gets a group of rows. */
#ifndef ANALYSIS_REPORT_PERFETTO_OPERATIONS_H
#define ANALYSIS_REPORT_PERFETTO_OPERATIONS_H

#include "analysis/report/perfetto/tracks.h"
#include "sim/workload/base/workload.h"

/* For a whole run. Set the first two, and zero the rest. */
struct operation_drawer {
    FILE *stream;
    int last_group;
    int rows;
    size_t slices;
    bool is_cut; /* some were left out */
    struct table jobs;
};

/* Draws those of one step that lie within the span. */
void draw_operations(struct operation_drawer *drawer, int job_row, const char *job,
                     const struct work_span *span, double step);
void operation_drawer_release(struct operation_drawer *drawer);

#endif
