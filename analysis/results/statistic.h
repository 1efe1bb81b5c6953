/* The mean and the percentiles of some values. */
#ifndef ANALYSIS_RESULTS_STATISTIC_H
#define ANALYSIS_RESULTS_STATISTIC_H

#include "support/histogram.h"

#include <jansson.h>

struct indexed_value {
    double value; /* not NaN */
    size_t index;
};

/* In ascending order. Equal values keep theirs. */
void sort_by_value(struct indexed_value *items, size_t count);

struct statistic statistic_of(const double *sorted, size_t count);

json_t *statistic_document(const struct statistic *it);

#endif
