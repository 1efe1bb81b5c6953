/* A study's CSV files. The caller checks the stream for errors. */
#ifndef ANALYSIS_STUDY_STUDY_CSV_H
#define ANALYSIS_STUDY_STUDY_CSV_H

#include "analysis/study/study.h"

/* runs.csv: a row for each run, with its point's settings and metrics. */
void write_runs(const struct study *study, FILE *stream);

/* points.csv: a row for each point, with the intervals of the metrics that are shown. */
void write_points(const struct study *study, FILE *stream);

#endif
