/* trace.json for a run: its jobs down to their phases, its faults, and the state of the fleet.
 * Slices nest by `cat`: job, state, activity, step, phase. Times are rounded to 1/8 us, and more
 * coarsely after 100 days, so that they nest exactly in Perfetto's arithmetic. A job with very many
 * saves gets one slice for the rest, and one with very many phases no more steps in full. */
#ifndef ANALYSIS_REPORT_PERFETTO_RUN_TRACE_H
#define ANALYSIS_REPORT_PERFETTO_RUN_TRACE_H

#include "analysis/report/page/timeline.h"
#include "sim/metrics/outcome.h"

struct run_trace;

/* Borrows both. The caller checks the stream for errors. */
struct run_trace *run_trace_begin(const struct scenario *scenario, FILE *stream);
void run_trace_destroy(struct run_trace *trace);

/* `line` is about `job`. */
void run_trace_note(struct run_trace *trace, const struct job_record *job,
                    const struct log_line *line);
void run_trace_activity(struct run_trace *trace, const struct job_record *job,
                        enum activity activity, double time_s);
void run_trace_work(struct run_trace *trace, const struct job_record *job,
                    const struct work_span *span);

/* Returns whether the limits left nothing out. */
bool run_trace_end(struct run_trace *trace, const struct outcome *outcome,
                   const struct page_timeline *timeline);

#endif
