/* Counts, shares, prices and metrics as text, which several reports share. */
#ifndef ANALYSIS_RESULTS_NUMBER_TEXT_H
#define ANALYSIS_RESULTS_NUMBER_TEXT_H

#include "support/metric.h"
#include "support/quantity.h"

#include <stddef.h>

struct short_text show_share(double fraction);

/* A share with one decimal, so that a column lines up. */
struct short_text show_part(double fraction);

/* "$0.0125", "$5.50", "$43,008" */
struct short_text show_dollars(double usd);

struct short_text show_metric(enum metric_unit unit, double value);

/* With enough digits to tell a miss from its limit. */
struct short_text show_metric_fully(enum metric_unit unit, double value);

#endif
