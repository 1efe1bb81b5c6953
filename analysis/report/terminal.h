/* A run's summary for people. */
#ifndef ANALYSIS_REPORT_TERMINAL_H
#define ANALYSIS_REPORT_TERMINAL_H

#include "analysis/results/summary.h"
#include "analysis/study/expect.h"

/* The expectations must have been judged. */
void print_summary(const struct summary *summary, const struct expectations *expectations,
                   FILE *stream);

#endif
