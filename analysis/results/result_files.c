#include "analysis/results/result_files.h"

const char *const result_file_names[RESULT_FILES] = {
    [SUMMARY_JSON] = "summary.json", [SCENARIO_JSON] = "scenario.json",
    [JOBS_CSV] = "jobs.csv",         [ATTEMPTS_CSV] = "attempts.csv",
    [EVENTS_JSONL] = "events.jsonl", [TIMELINE_CSV] = "timeline.csv",
    [CHIPS_CSV] = "chips.csv",       [REPORT_HTML] = PAGE_FILE,
    [SERIES_JSON] = "series.json",   [TRACE_JSON] = "trace.json",
};
