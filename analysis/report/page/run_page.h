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
};

void write_run_page(const struct run_page_input *input, FILE *stream);

#endif
