/* One HTML file: the markup, style and script in web/, around a document of data and the table
 * of metrics. */
#ifndef ANALYSIS_REPORT_PAGE_PAGE_H
#define ANALYSIS_REPORT_PAGE_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* The build makes these from web/. */
struct page {
    const char *const *before_title; /* each in pieces, up to a NULL */
    const char *const *before_data;
    const char *const *before_metrics;
    const char *const *rest;
};

extern const struct page run_page, study_page, collective_page;

/* Takes over `data`. The caller checks the stream for errors. */
void page_write(const struct page *page, const char *title, json_t *data, FILE *stream);

#endif
