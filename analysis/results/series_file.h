/* series.json: a run's pools, teams and services over time. */
#ifndef ANALYSIS_RESULTS_SERIES_FILE_H
#define ANALYSIS_RESULTS_SERIES_FILE_H

#include "sim/metrics/outcome.h"

#include <jansson.h>

enum { SERIES_FORMAT = 1 };

json_t *series_document(const struct outcome *outcome);

#endif
