/* One HTML file: the markup, style and script in web/, around a document of data and the table
 * of metrics. */
#ifndef ANALYSIS_REPORT_PAGE_PAGE_H
#define ANALYSIS_REPORT_PAGE_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* The build makes these from web/. */
extern const char *const run_page, *const study_page, *const collective_page, *const chart_library;

/* Takes over `data`. The caller checks the stream for errors. */
void page_write(const char *page, const char *title, json_t *data, FILE *stream);

#endif
