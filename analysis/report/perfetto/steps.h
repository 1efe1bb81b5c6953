/* A job's steps and their phases, as slices. Steps at one pace are all alike, so only the first few
 * are drawn, and one slice stands for the rest. */
#ifndef ANALYSIS_REPORT_PERFETTO_STEPS_H
#define ANALYSIS_REPORT_PERFETTO_STEPS_H

#include "analysis/report/perfetto/nest.h"
#include "sim/cluster/run.h"

/* Start from all zeroes, for each job. */
struct stepper {
    double step_s;     /* the pace that it last had */
    double steps_owed; /* still to be drawn in full */
    size_t slices;     /* of the steps so drawn */
    double first_step; /* of the open slice */
    bool is_in_full;   /* that slice is one step, with phases */
    int phase;         /* that is open in it */
};

void stepper_draw(struct stepper *stepper, const struct work_span *stretch, struct nests *nests,
                  struct nest *nest);

#endif
