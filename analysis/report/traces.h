/* Reports on logs of jobs or faults: on one by itself, and on those that a run replayed. The
 * trace.json that a run writes is another thing; see perfetto/. */
#ifndef ANALYSIS_REPORT_TRACES_H
#define ANALYSIS_REPORT_TRACES_H

#include "analysis/report/trace_figures.h"
#include "support/sanitize.h"

#include <stdio.h>

/* trace_document.c */
json_t *trace_document(const struct trace *trace);
json_t *replays_document(const struct scenario *scenario, const struct outcome *outcome);

/* Without its folder, so that results do not depend on where they were made. */
struct sanitized_text trace_file_name(const struct trace *trace);

/* The rule that gave the log's nodes their units. */
struct sanitized_text show_mapping(const struct fault_spec *event);

/* trace_terminal.c */
void print_trace(const struct trace *trace, FILE *stream);
void print_replays(const struct scenario *scenario, const struct outcome *outcome, FILE *stream);

#endif
