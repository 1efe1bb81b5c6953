/* series.json as data for the page, cut down to a fixed size. web/series_data.js reads it. */
#ifndef ANALYSIS_REPORT_PAGE_SERIES_DATA_H
#define ANALYSIS_REPORT_PAGE_SERIES_DATA_H

#include "analysis/report/page/packed.h"
#include "podsim/error.h"

#include <stdbool.h>

/* Of each group, the first owners that fit, each with all its series. `list` may be NULL. */
json_t *series_data(const json_t *list, const struct clock *clock);

/* Fills `document`, an empty object. It stays so if there is no such file, as in older results. */
bool stored_series_read(const char *path, double end_s, json_t *document, struct podsim_error *err);

#endif
