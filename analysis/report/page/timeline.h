/* A run's jobs and faults as spans of time, gathered from the lines of its log. The run and
 * `podsim report` feed it the same lines, which is why they draw the same page. */
#ifndef ANALYSIS_REPORT_PAGE_TIMELINE_H
#define ANALYSIS_REPORT_PAGE_TIMELINE_H

#include "analysis/report/page/text_ref.h"
#include "analysis/report/page/unit_sets.h"
#include "analysis/results/event_log.h"

/* How an attempt ends. web/run_data.js lists these too. */
enum ending { UNENDED, FINISHED, BROKE, EVICTED_BY, MOVED, REJECTED, RESIZED, ENDINGS };

struct wait {
    double since_s;
    struct text_ref reason;
    int earlier; /* in its attempt, or -1 */
};

/* One stay in the queue, and the run that follows it. Times that never came are infinite. */
struct attempt_span {
    int job;
    int next;      /* of the same job, or -1 */
    int last_wait; /* or -1 */
    int waits_logged;
    double queued_s;
    double start_s;
    double stop_s;
    double free_s; /* later than it stopped, while a fault goes undetected */
    double lost_s;
    struct text_ref why_started;
    struct text_ref why_stopped;
    struct unit_set chips;
    enum ending ending;
    bool is_kept; /* on the page, which history.c decides */
};

/* One job. */
struct job_history {
    struct text_ref name;
    struct text_ref slice;
    struct text_ref user;
    int size; /* that it last held, or else asked for */
    int priority;
    int first_attempt;
    int last_attempt;
    int kept_attempts;
    bool is_listed; /* among the longest waits, so that the page keeps it whole */
};

/* From this time on, a fault no longer holds these units. */
struct partial_repair {
    double time_s;
    struct unit_set units;
    int earlier; /* of its fault, or -1 */
};

/* One occurrence of an event. A repair, or a return to normal, takes no time. */
struct fault_span {
    double from_s;
    double to_s; /* infinite while it lasts */
    double value;
    enum fault_kind kind;
    enum fault_scope scope;
    struct text_ref name;
    struct text_ref target;
    struct unit_set units;
    int held_units;
    int last_repair; /* or -1 */
    bool is_kept;
};

struct page_timeline {
    const struct pods *pods;
    double now_s;
    struct string_table templates;
    struct unit_sets sets;
    LIST(struct job_history) jobs;
    LIST(struct attempt_span) attempts;
    LIST(struct wait) waits;
    size_t finished;

    LIST(struct fault_span) faults;
    LIST(struct partial_repair) repairs;
};

/* Borrows `pods`. */
struct page_timeline page_timeline_open(const struct pods *pods);
void page_timeline_release(struct page_timeline *timeline);

/* All its time in the queue; none if it was rejected. */
double page_timeline_wait_s(const struct page_timeline *timeline, const struct job_history *job,
                            double end_s);

/* Fails on a line that cannot follow those before it. The caller adds the place. */
bool page_timeline_add(struct page_timeline *timeline, const struct log_line *line,
                       struct podsim_error *err);

#endif
