#include "sim/cluster/context.h"

#include "support/names.h"
#include "support/sanitize.h"

void run_fail(struct run_context *run, const struct job_record *job)
{
    if (job)
        fail_at(run->err, "job %s, at %s", sanitize(job_name(job).text).text,
                show_time(run_now(run)).text);
    fail_at(run->err, "%s", sanitize_path(run->config.file).text);
    /* The first error is the one to report. */
    static struct podsim_error ignored;
    run->err = &ignored;
    run->failed = true;
}

void run_emit(const struct run_context *run, struct log_record record)
{
    record.time_s = run_now(run);
    if (run->options->record)
        run->options->record(run->options->context, &record);
}
