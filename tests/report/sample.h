/* An outcome made by hand, so that reports are tested apart from the fleet.
 *
 * Four chips run for 100 s. Stream `a` (ann's, priority 2, one chip) has three jobs, submitted at
 * 0: they wait 0, 10 and 40 s, and then take 20 s for 10 s of work. `b`, a 2x2 slice, is submitted
 * at 30 s and never starts. `c` is rejected, and `never` is not submitted. */
#ifndef TESTS_REPORT_SAMPLE_H
#define TESTS_REPORT_SAMPLE_H

#include "analysis/results/summary.h"

enum { SAMPLE_JOBS = 5 };

struct sample {
    struct scenario *scenario;
    struct job_record *jobs[SAMPLE_JOBS];
    struct outcome outcome;
    char *text; /* what was written to `stream`, once that is flushed */
    size_t size;
    FILE *stream;
};

struct sample *sample_create(void);
void sample_destroy(struct sample *sample);

#endif
