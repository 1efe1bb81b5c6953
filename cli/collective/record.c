/* --trace and --report: one collective, message by message. */
#include "analysis/report/page/collective_page.h"
#include "analysis/report/perfetto/collective_trace.h"
#include "cli/collective/query.h"
#include "support/atomic_file.h"

static bool check_recordable(const struct arguments *arguments,
                             const struct collective_query *query, const char *flag,
                             struct podsim_error *err)
{
    if (!option_given(arguments, flag))
        return true;
    if (query->backend != BACKEND_SIM)
        return podsim_fail(err, PODSIM_INVALID,
                           "--%s: shows only a simulation; leave out --backend", flag);
    return (!query->every_algorithm && query->last_bytes == query->collective.bytes) ||
           podsim_fail(err, PODSIM_INVALID, "--%s: shows one size by one algorithm, not %s", flag,
                       query->every_algorithm ? "all" : "a range");
}

bool query_read_recording(const struct arguments *arguments, struct collective_query *query,
                          struct podsim_error *err)
{
    int chips = query->slice.view.spec.chips;
    query->records = option_given(arguments, "trace") || option_given(arguments, "report");
    return check_recordable(arguments, query, "trace", err) &&
           check_recordable(arguments, query, "report", err) &&
           (!option_given(arguments, "report") || chips <= MAX_PICTURED_CHIPS ||
            podsim_fail(err, PODSIM_INVALID,
                        "--report: the slice has %s chips, and the limit for a picture is %s",
                        show_count(chips).text, show_count(MAX_PICTURED_CHIPS).text));
}

bool query_save_recording(const struct arguments *arguments, const struct collective_query *query,
                          struct podsim_error *err)
{
    const struct slice *slice = &query->slice;
    const char *trace_path = option_value(arguments, "trace");
    const char *page_path = option_value(arguments, "report");
    struct atomic_files files = {0};
    FILE *trace = trace_path ? atomic_files_add(&files, NULL, trace_path, err) : NULL;
    FILE *page =
        page_path && (trace || !trace_path) ? atomic_files_add(&files, NULL, page_path, err) : NULL;
    if ((trace_path && !trace) || (page_path && !page)) {
        atomic_files_discard(&files);
        return false;
    }
    if (trace)
        write_collective_trace(&query->recording, slice->view.spec.chips, query_json(query), trace);
    if (page)
        write_collective_page(&query->recording, &slice->view, slice->topology, query_json(query),
                              page);
    return atomic_files_commit(&files, err);
}
