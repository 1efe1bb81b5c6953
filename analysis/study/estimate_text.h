/* Estimates, for people. */
#ifndef ANALYSIS_STUDY_ESTIMATE_TEXT_H
#define ANALYSIS_STUDY_ESTIMATE_TEXT_H

#include "analysis/results/number_text.h"
#include "analysis/study/expect.h"
#include "analysis/study/statistics.h"

/* "53.3 s ± 2.1 s". An interval of no width, or none at all, is left out. */
struct short_text show_estimate(enum metric_unit unit, struct estimate estimate);

/* The same, for a mean that is already in words. */
struct short_text show_with_margin(struct short_text mean, enum metric_unit unit,
                                   struct estimate estimate);

/* The same for a difference, with its sign. That of two percentages is in points. */
struct short_text show_change(enum metric_unit unit, struct estimate change);

/* "90% (55.5% to 99.7%)" */
struct short_text show_chance(struct estimate chance);

#endif
