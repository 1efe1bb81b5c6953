/* --trace and --report: one collective, message by message. */
#include "analysis/report/page/collective_page.h"
#include "analysis/report/perfetto/collective_trace.h"
#include "cli/collective/inquiry.h"
#include "support/atomic_file.h"

static bool check_showable(const struct arguments *arguments, const struct inquiry *inquiry,
                           const char *flag, struct podsim_error *err)
{
    if (!option_given(arguments, flag))
        return true;
    if (inquiry->backend != BACKEND_SIM)
        return podsim_fail(err, PODSIM_INVALID,
                           "--%s: shows only a simulation; leave out --backend", flag);
    return (!inquiry->every_algorithm && inquiry->last_bytes == inquiry->collective.bytes) ||
           podsim_fail(err, PODSIM_INVALID, "--%s: shows one size by one algorithm, not %s", flag,
                       inquiry->every_algorithm ? "all" : "a range");
}

bool showing_read(const struct arguments *arguments, struct inquiry *inquiry,
                  struct podsim_error *err)
{
    int chips = inquiry->slice.view.spec.chips;
    inquiry->records = option_given(arguments, "trace") || option_given(arguments, "report");
    return check_showable(arguments, inquiry, "trace", err) &&
           check_showable(arguments, inquiry, "report", err) &&
           (!option_given(arguments, "report") || chips <= MAX_PICTURED_CHIPS ||
            podsim_fail(err, PODSIM_INVALID,
                        "--report: the slice has %s chips, and the limit for a picture is %s",
                        show_count(chips).text, show_count(MAX_PICTURED_CHIPS).text));
}

bool showing_save(const struct arguments *arguments, const struct inquiry *inquiry,
                  struct podsim_error *err)
{
    const struct slice *slice = &inquiry->slice;
    const char *trace_path = option_value(arguments, "trace");
    const char *page_path = option_value(arguments, "report");
    struct atomic_files files = {0};
    FILE *trace = NULL;
    FILE *page = NULL;
    if (trace_path)
        trace = atomic_files_add(&files, NULL, trace_path, err);
    if (page_path && (trace || !trace_path))
        page = atomic_files_add(&files, NULL, page_path, err);
    if ((trace_path && !trace) || (page_path && !page)) {
        atomic_files_discard(&files);
        return false;
    }
    if (trace)
        write_collective_trace(&inquiry->recording, slice->view.spec.chips, inquiry_json(inquiry),
                               trace);
    if (page)
        write_collective_page(&inquiry->recording, &slice->view, slice->topology,
                              inquiry_json(inquiry), page);
    return atomic_files_commit(&files, err);
}
