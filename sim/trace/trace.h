/* A log of jobs, faults or requests, whatever its format, as plain arrays. Every row is either used
 * or counted under a reason. */
#ifndef SIM_TRACE_TRACE_H
#define SIM_TRACE_TRACE_H

#include "sim/trace/options.h"
#include "sim/workload/base/request_log.h"
#include "sim/workload/job_source.h"
#include "support/memory.h"
#include "support/table.h"

#include <glib.h>

enum trace_format {
    TRACE_CSV,
    TRACE_SWF,
    TRACE_SACCT,
    TRACE_BATSIM,
    TRACE_LANL,
    TRACE_INFINITEHBD,
    TRACE_KUEUE,
    TRACE_PBS,
    TRACE_SACCTMGR,
    TRACE_JSON_ROWS,
    TRACE_AZURE,
    TRACE_BURSTGPT,
    TRACE_MOONCAKE,
    TRACE_FORMATS,
};

extern const char *const trace_format_names[];

/* Why a row was skipped; from FIRST_REMARK on, what was odd about one that was used. */
enum finding {
    SKIP_CELL_COUNT,
    SKIP_REPEATED_HEADER,
    SKIP_TOTAL,
    SKIP_JOB_STEP,
    SKIP_OTHER_RECORD,
    SKIP_NO_TIME,
    SKIP_UNREADABLE_TIME,
    SKIP_NO_DURATION,
    SKIP_NO_END,
    SKIP_ATTEMPTS_LOST,
    SKIP_UNREADABLE_DURATION,
    SKIP_BACKWARDS,
    SKIP_NO_SIZE,
    SKIP_UNREADABLE_SIZE,
    SKIP_ON_GPUS,
    SKIP_NO_DELAY,
    SKIP_NO_NODE,
    SKIP_UNREADABLE_NODES,
    SKIP_NO_FAULT,
    SKIP_NO_FAULT_START,
    SKIP_UNKNOWN_EVENT,
    SKIP_FAILED_REQUEST,
    SKIP_NO_TOKENS,
    SKIP_UNREADABLE_TOKENS,
    FIRST_REMARK,
    REMARK_DURATION_DIFFERS = FIRST_REMARK,
    REMARK_DURATION_HAS_WAIT,
    REMARK_STILL_RUNNING,
    REMARK_SUBMITTED_EARLY,
    REMARK_CUT_AT_WALLTIME,
    REMARK_ATTEMPTS_JOINED,
    REMARK_LAST_ATTEMPT_ONLY,
    REMARK_SIZE_DIFFERS,
    REMARK_MIXED_SLICES,
    REMARK_UNKNOWN_DEVICE,
    REMARK_UNREADABLE_ESTIMATE,
    REMARK_UNREADABLE_PRIORITY,
    REMARK_PART_OF_A_CHIP,
    REMARK_MAY_BE_STEP,
    REMARK_MAY_BE_DRAIN,
    REMARK_NEVER_REPAIRED,
    REMARK_EMPTY_PROMPT,
    REMARK_HAS_IMAGES,
    FINDINGS,
};

struct finding_words {
    const char *name;
    const char *meaning;
};

extern const struct finding_words finding_words[FINDINGS];

enum { TALLY_LINES = 5 };

struct tally {
    size_t count;
    long lines[TALLY_LINES]; /* the first ones */
};

/* What many jobs have in common. Equal texts are the same pointer, and absent ones are NULL. */
struct job_class {
    double size; /* in chips, or nodes; scaled, but not yet whole */
    int slices;  /* that the size is shared among; 0 if the log does not say */
    bool in_nodes;
    bool has_priority;
    int priority;
    const char *texts[TEXT_ROLES];
    long line; /* of the first such job */
};

/* Has the same bytes for classes that are alike. */
struct class_key {
    double numbers[4];
    const char *texts[TEXT_ROLES];
};

struct class_key class_key(const struct job_class *class);

struct trace_fault {
    double start_s; /* from the trace's origin */
    double lasts_s;
    int node;
    bool is_drain;
};

struct trace {
    char *path;
    enum trace_subject subject;
    enum trace_format format;
    char *headings[ROLES]; /* of the columns that were read, or NULL */
    LIST(const char *) unused_headings;
    size_t used; /* before rows are copied or dropped for scale_load */
    struct tally tallies[FINDINGS];
    bool is_dated;   /* its times are dates, not offsets */
    double origin_s; /* the log's own time for our zero */

    LIST(struct trace_job) jobs; /* in order of submission */
    LIST(struct job_class) classes;
    LIST(char) ids;

    LIST(struct trace_fault) faults; /* in order of their starts */
    LIST(const char *) nodes;        /* in natural order: n2 before n10 */

    LIST(struct logged_request) requests; /* in order of arrival */
    double repeated_share; /* of prompt tokens, in blocks that an earlier prompt had; or NaN */

    GStringChunk *texts;
};

/* Fails if no row is usable, or if the file could be read in two ways. */
struct trace *trace_load(const char *path, const struct trace_options *options,
                         struct podsim_error *err);
void trace_destroy(struct trace *trace);

size_t trace_skipped(const struct trace *trace);

/* The skipped rows that may have been work or faults, unlike a job's steps or a repeated header. */
size_t trace_lost(const struct trace *trace);

/* From its zero to its last arrival, or to the start of its last fault. */
double trace_span_s(const struct trace *trace);

/* Empty if the log has no ids. */
static inline const char *trace_job_id(const struct trace *trace, const struct trace_job *job)
{
    return trace->ids.items + job->id;
}

/* Rounded up. */
double class_chips(const struct job_class *class, int chips_per_node);

#endif
