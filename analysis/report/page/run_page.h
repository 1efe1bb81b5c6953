/* report.html for a run. */
#ifndef ANALYSIS_REPORT_PAGE_RUN_PAGE_H
#define ANALYSIS_REPORT_PAGE_RUN_PAGE_H

#include "analysis/report/page/timeline.h"

/* All is borrowed. */
struct run_page_input {
    json_t *summary; /* an excerpt */
    json_t *scenario;
    struct page_timeline *timeline;
    const struct timeline_sample *samples;
    size_t sample_count;
    const json_t *series; /* series.json; empty if the run has none */
};

void write_run_page(const struct run_page_input *input, FILE *stream);

/* stored_run.c: the same page again, from the files in a folder. Writes nothing on failure. */
bool write_stored_run_page(const char *folder, FILE *stream, struct podsim_error *err);

#endif
