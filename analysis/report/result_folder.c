#include "analysis/report/result_folder.h"

#include "analysis/report/page/excerpt.h"
#include "analysis/report/page/run_page.h"
#include "analysis/report/perfetto/run_trace.h"
#include "analysis/report/perfetto/tracks.h"
#include "analysis/results/run_csv.h"
#include "analysis/results/series_file.h"
#include "support/document.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool results_open(const char *folder, const struct scenario *scenario, bool with_trace,
                  struct results *out, struct podsim_error *err)
{
    *out = (struct results){folder, scenario, .timeline = page_timeline_open(&scenario->pods)};
    for (enum result_file file = 0; file <= (with_trace ? TRACE_JSON : REPORT_HTML); file++) {
        out->streams[file] = atomic_files_add(&out->files, folder, result_file_names[file], err);
        if (!out->streams[file])
            return false;
    }
    write_attempt_headings(out->streams[ATTEMPTS_CSV]);
    if (with_trace)
        out->trace = run_trace_begin(scenario, out->streams[TRACE_JSON]);
    return true;
}

void results_note(struct results *results, const struct log_record *record)
{
    struct log_texts texts;
    struct log_line line;
    log_line_of(results->scenario, record, &texts, &line);
    write_log_line(&line, results->streams[EVENTS_JSONL]);
    if (results->log_error.status == PODSIM_OK)
        page_timeline_add(&results->timeline, &line, &results->log_error);
    if (results->trace && record->job)
        run_trace_note(results->trace, record->job, &line);
}

void results_note_attempt(const struct results *results, const struct attempt_record *attempt)
{
    write_attempt(results->scenario, attempt, results->streams[ATTEMPTS_CSV]);
}

bool results_end_trace(const struct results *results, const struct outcome *outcome)
{
    return !results->trace || run_trace_end(results->trace, outcome, &results->timeline);
}

/* A file of that name that podsim did not write is the user's, and perhaps this run's input. */
static bool remove_stale_trace(const struct results *results, struct podsim_error *err)
{
    g_autofree char *path = path_within(results->folder, result_file_names[TRACE_JSON]);
    struct stat status;
    bool is_stale = stat(path, &status) == 0 && S_ISREG(status.st_mode) && perfetto_is_ours(path);
    return !is_stale || unlink(path) == 0 ||
           podsim_fail(err, PODSIM_IO, "cannot remove %s, which is from an earlier run: %s",
                       sanitize_path(path).text, strerror(errno));
}

bool results_save(struct results *results, const struct summary *summary,
                  const struct large_document *document, struct podsim_error *err)
{
    const struct outcome *outcome = summary->outcome;
    if (results->log_error.status != PODSIM_OK)
        return podsim_fail(err, PODSIM_INTERNAL, "the run's log is out of order: %s",
                           results->log_error.message);
    json_t *resolved = scenario_resolved(results->scenario);
    document_write(resolved, results->streams[SCENARIO_JSON]);
    large_document_write(document, results->streams[SUMMARY_JSON]);
    write_job_table(results->scenario, outcome, results->streams[JOBS_CSV]);
    write_timeline(outcome, results->streams[TIMELINE_CSV]);
    write_chip_table(results->scenario, outcome, results->streams[CHIPS_CSV]);
    json_auto_t *series = series_document(outcome);
    document_write(series, results->streams[SERIES_JSON]);

    const struct run_page_input input = {excerpt_of_summary(document->json, &summary->groups),
                                         resolved,
                                         &results->timeline,
                                         outcome->timeline.items,
                                         outcome->timeline.count,
                                         series};
    write_run_page(&input, results->streams[REPORT_HTML]);
    json_decref(input.summary);
    json_decref(resolved);
    return atomic_files_commit(&results->files, err) &&
           (results->trace || remove_stale_trace(results, err));
}

void results_close(struct results *results)
{
    atomic_files_discard(&results->files);
    page_timeline_release(&results->timeline);
    run_trace_destroy(results->trace);
    *results = (struct results){0};
}
