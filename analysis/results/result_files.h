/* The names of a run's result files. */
#ifndef ANALYSIS_RESULTS_RESULT_FILES_H
#define ANALYSIS_RESULTS_RESULT_FILES_H

#define PAGE_FILE "report.html"

enum result_file {
    SUMMARY_JSON,
    SCENARIO_JSON,
    JOBS_CSV,
    ATTEMPTS_CSV,
    EVENTS_JSONL,
    TIMELINE_CSV,
    CHIPS_CSV,
    SERIES_JSON,
    REPORT_HTML,
    TRACE_JSON,
    RESULT_FILES,
};

extern const char *const result_file_names[RESULT_FILES];

#endif
