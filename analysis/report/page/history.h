/* A timeline as data for the page, cut down to a fixed size. web/run_data.js reads it. */
#ifndef ANALYSIS_REPORT_PAGE_HISTORY_H
#define ANALYSIS_REPORT_PAGE_HISTORY_H

#include "analysis/report/page/timeline.h"

enum { HISTORY_BYTES = 8500000, HISTORY_RUNS = 150000, HISTORY_FAULTS = 100000 };

/* Only once for a timeline, since it marks what it keeps. */
json_t *history_json(struct page_timeline *timeline, const struct clock *clock);

#endif
