#include "analysis/report/perfetto/run_trace.h"

#include "analysis/report/perfetto/steps.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JOBS = 1, FAULTS, FLEET }; /* the groups of rows */
enum { NAMED_ENTRIES = 1000, MAX_JOB_ACTIVITIES = 2000, MAX_FAULTS = 100000 };

/* A job until it ends. */
struct traced_job {
    struct slice_stack stack;
    struct step_drawer drawer;
    int waits;      /* since it last joined the queue */
    int activities; /* over all its runs */
};

/* The rows of one entry of `jobs`. A job takes over the row of one that has ended. */
struct entry_rows {
    struct int_list free_rows;
    int rows;
};

struct run_trace {
    const struct scenario *scenario;
    FILE *stream;
    struct slice_buffer buffer;
    struct operation_drawer operations;
    LIST(struct traced_job *) jobs; /* NULL for one that has ended, or was left out */
    struct entry_rows entry_rows[NAMED_ENTRIES + 1];
    int rows;
};

struct run_trace *run_trace_begin(const struct scenario *scenario, FILE *stream)
{
    struct run_trace *trace = allocate(1, sizeof *trace);
    trace->scenario = scenario;
    trace->stream = stream;
    trace->operations = (struct operation_drawer){stream, .last_group = FLEET};
    perfetto_begin("Jobs", stream);
    return trace;
}

void run_trace_destroy(struct run_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->jobs.count; i++)
        free(trace->jobs.items[i]);
    for (size_t i = 0; i < LENGTH(trace->entry_rows); i++)
        free(trace->entry_rows[i].free_rows.items);
    free(trace->jobs.items);
    slice_buffer_release(&trace->buffer);
    operation_drawer_release(&trace->operations);
    free(trace);
}

static long entry_of(const struct run_trace *trace, const struct job_record *job)
{
    return MIN(job->source - trace->scenario->sources.items, NAMED_ENTRIES);
}

static int take_row(struct run_trace *trace, const struct job_record *job)
{
    long entry = entry_of(trace, job);
    struct entry_rows *rows = &trace->entry_rows[entry];
    if (rows->free_rows.count > 0)
        return rows->free_rows.items[--rows->free_rows.count];
    const struct track track = {JOBS, ++trace->rows};
    const char *stem = entry < NAMED_ENTRIES ? job->source->name : "other jobs";
    rows->rows++;
    g_autofree char *name = format_text(rows->rows > 1 ? "%s (%d)" : "%s", stem, rows->rows);
    perfetto_name_row(track, name, entry, trace->stream);
    return track.row;
}

static void submit(struct run_trace *trace, const struct job_record *job,
                   const struct log_line *line)
{
    struct traced_job traced = {0};
    char *args = format_text("\"row\":%d,\"size\":%d", line->row, line->size);
    bool is_drawn = slice_stack_push(&trace->buffer, &traced.stack, DEPTH_JOB, line->time_s,
                                     duplicate_text(line->job), args);
    if (is_drawn) {
        traced.stack.track = (struct track){JOBS, take_row(trace, job)};
        trace->buffer.slices.items[traced.stack.open[DEPTH_JOB]].event.track = traced.stack.track;
    }
    APPEND(trace->jobs, is_drawn ? duplicate(&traced, 1, sizeof traced) : NULL);
}

static void note_wait(struct run_trace *trace, struct traced_job *traced,
                      const struct log_line *line)
{
    const char *reason = log_lasting_reason(line, ++traced->waits);
    if (reason)
        slice_stack_push(&trace->buffer, &traced->stack, DEPTH_STATE, line->time_s,
                         format_text("wait: %.*s", (int)strcspn(reason, ":"), reason),
                         perfetto_text_arg("reason", reason));
}

static void note_start(struct run_trace *trace, struct traced_job *traced,
                       const struct log_line *line)
{
    /* jobs.csv and the log have a long list in full. */
    g_autofree char *chips = perfetto_text_arg("chips", sanitize(line->chips).text);
    g_autofree char *reason = perfetto_text_arg("reason", line->reason);
    slice_stack_push(&trace->buffer, &traced->stack, DEPTH_STATE, line->time_s,
                     duplicate_text("running"), format_text("%s,%s", chips, reason));
    traced->waits = 0;
    traced->drawer.steps_to_draw = fmax(traced->drawer.steps_to_draw, 1);
}

static void mark_interruption(struct run_trace *trace, const struct traced_job *traced,
                              const struct log_line *line)
{
    g_autofree char *reason = perfetto_text_arg("reason", line->reason);
    g_autofree char *args = format_text("%s,\"lost_s\":%s", reason, show_exact(line->lost_s).text);
    const struct slice_event event = {traced->stack.track, "setback", log_line_name(line),
                                      trace_time_us(line->time_s), .args = args};
    perfetto_instant(&event, trace->stream);
}

void run_trace_note(struct run_trace *trace, const struct job_record *job,
                    const struct log_line *line)
{
    if (line->kind == LOG_SUBMIT) {
        submit(trace, job, line);
        return;
    }
    struct traced_job *traced = trace->jobs.items[job->row];
    if (!traced)
        return;
    bool is_rejected = job->state == JOB_REJECTED;
    if (line->kind == LOG_WAIT)
        note_wait(trace, traced, line);
    else if (line->kind == LOG_START || line->kind == LOG_RESIZE)
        note_start(trace, traced, line);
    else if (line->reason && (is_rejected || traced->stack.height > DEPTH_STATE))
        mark_interruption(trace, traced, line);

    if (line->kind == LOG_REQUEUE)
        slice_stack_pop(&trace->buffer, &traced->stack, DEPTH_STATE, line->time_s);
    if (is_rejected || job->state == JOB_COMPLETED) {
        slice_stack_pop(&trace->buffer, &traced->stack, DEPTH_JOB, line->time_s);
        APPEND(trace->entry_rows[entry_of(trace, job)].free_rows, traced->stack.track.row);
        free(traced);
        trace->jobs.items[job->row] = NULL;
    }
}

void run_trace_activity(struct run_trace *trace, const struct job_record *job,
                        enum activity activity, double time_s)
{
    static const char *const names[] = {[STARTING] = "start-up",
                                        [RESTORING] = "restore",
                                        [WORKING] = "work",
                                        [SAVING] = "save",
                                        [BROKEN] = "detect",
                                        [RESIZING] = "resize",
                                        [AWAITING_REPAIR] = "recovering"};
    struct traced_job *traced = trace->jobs.items[job->row];
    if (!traced)
        return;
    const char *name = names[activity];
    if ((activity == WORKING || activity == SAVING) && ++traced->activities > MAX_JOB_ACTIVITIES)
        name = "work and saves";
    const struct slice_stack *stack = &traced->stack;
    if (stack->height <= DEPTH_ACTIVITY ||
        strcmp(trace->buffer.slices.items[stack->open[DEPTH_ACTIVITY]].event.name, name) != 0)
        slice_stack_push(&trace->buffer, &traced->stack, DEPTH_ACTIVITY, time_s,
                         duplicate_text(name), NULL);
}

void run_trace_work(struct run_trace *trace, const struct job_record *job,
                    const struct work_span *span)
{
    struct traced_job *traced = trace->jobs.items[job->row];
    if (traced && traced->stack.height > DEPTH_ACTIVITY && span->to_s > span->from_s)
        draw_steps(&traced->drawer, job->row, span, &trace->buffer, &traced->stack,
                   &trace->operations);
}

static void write_fault(const struct page_timeline *timeline, const struct fault_span *fault,
                        struct slice_event event, FILE *stream)
{
    g_autofree char *target = text_ref_expand(&timeline->templates, fault->target);
    g_autofree char *own_name = text_ref_expand(&timeline->templates, fault->name);
    g_autofree char *name = format_text("%s %s", fault_types[fault->kind].name, target);
    g_autofree char *named = perfetto_text_arg("event", own_name);
    const char *key = fault_types[fault->kind].log_key;
    struct short_text value = fault_types[fault->kind].value == VALUE_STATUS
                                  ? show_format("\"%s\"", status_names[(int)fault->value])
                                  : show_exact(fault->value);
    g_autofree char *args =
        key ? format_text("%s,\"%s\":%s", named, key, value.text) : duplicate_text(named);
    event.name = name;
    event.args = args;
    (event.to_us > event.from_us ? perfetto_slice : perfetto_instant)(&event, stream);
}

static void write_faults(struct run_trace *trace, const struct page_timeline *timeline,
                         double end_s)
{
    struct lanes lanes[FAULT_KINDS] = {0};
    if (timeline->faults.count > 0)
        perfetto_name_group(FAULTS, "Faults", trace->stream);
    for (size_t i = 0; i < timeline->faults.count && i < MAX_FAULTS; i++) {
        const struct fault_span *fault = &timeline->faults.items[i];
        struct slice_event event = {.category = "fault",
                                    .from_us = trace_time_us(fault->from_s),
                                    .to_us = trace_time_us(fmin(fault->to_s, end_s))};
        int row = lanes_take(&lanes[fault->kind], event.from_us, event.to_us, trace->rows + 1);
        event.track = (struct track){FAULTS, row};
        if (row > trace->rows) {
            trace->rows = row;
            perfetto_name_row(event.track, fault_types[fault->kind].name, fault->kind,
                              trace->stream);
        }
        write_fault(timeline, fault, event, trace->stream);
    }
    for (size_t i = 0; i < LENGTH(lanes); i++)
        free(lanes[i].items);
}

static void write_counters(const struct outcome *outcome, FILE *stream)
{
    perfetto_name_group(FLEET, "Fleet", stream);
    for (size_t i = 0; i < outcome->timeline.count; i++) {
        const struct timeline_sample *sample = &outcome->timeline.items[i];
        double time_us = trace_time_us(sample->time_s);
        perfetto_counter(FLEET, "queued jobs", time_us, sample->queued_jobs, stream);
        perfetto_counter(FLEET, "busy chips", time_us, sample->busy_chips, stream);
        perfetto_counter(FLEET, "healthy chips", time_us, sample->healthy_chips, stream);
    }
}

bool run_trace_end(struct run_trace *trace, const struct outcome *outcome,
                   const struct page_timeline *timeline)
{
    for (size_t i = 0; i < trace->jobs.count; i++)
        if (trace->jobs.items[i])
            slice_stack_pop(&trace->buffer, &trace->jobs.items[i]->stack, DEPTH_JOB,
                            outcome->end_s);
    slice_buffer_write(&trace->buffer, trace->stream);
    write_faults(trace, timeline, outcome->end_s);
    write_counters(outcome, trace->stream);
    bool is_whole = trace->buffer.left_out == 0 && !trace->operations.is_cut &&
                    timeline->faults.count <= MAX_FAULTS;
    perfetto_end(checked(json_pack("{s:s, s:I, s:b}", "name", trace->scenario->name, "seed",
                                   (json_int_t)trace->scenario->seed, "whole", is_whole)),
                 "ms", trace->stream);
    return is_whole;
}
