/* A run can have tens of millions of lines, so they are written without building documents. */
#include "analysis/results/event_log.h"

#include "support/document.h"

/* Inlined, the keys are constants, and so are their lengths. */
__attribute__((always_inline)) static inline void write_key(const char *key,
                                                            struct line_buffer *out)
{
    line_put(out, ",\"");
    line_put(out, key);
    line_put(out, "\":");
}

/* Leaves out a text that is NULL or empty. */
__attribute__((always_inline)) static inline void write_text(const char *key, const char *text,
                                                             struct line_buffer *out)
{
    if (!text || !*text)
        return;
    write_key(key, out);
    document_put_text(out, text);
}

__attribute__((always_inline)) static inline void write_number(const char *key, double value,
                                                               struct line_buffer *out)
{
    write_key(key, out);
    line_put_exact(out, value);
}

const char *log_line_name(const struct log_line *line)
{
    if (line->kind < JOB_LOG_KINDS)
        return job_log_names[line->kind];
    return line->kind == LOG_UNDO ? "undo" : fault_types[line->fault.fault.kind].name;
}

const char *log_lasting_reason(const struct log_line *line, int nth)
{
    if (nth < LOGGED_WAIT_CHANGES)
        return line->reason ? line->reason : "";
    return nth == LOGGED_WAIT_CHANGES ? "various: the reason changed too often to follow" : NULL;
}

static void describe_job(const struct scenario *scenario, const struct job_record *job,
                         struct log_texts *texts, struct log_line *line)
{
    job_name_write(job, &texts->job);
    line->job = texts->job.text;
    line->row = job->row;
    if (line->kind != LOG_SUBMIT)
        return;
    const struct podsim_request *request = job->job_template->request;
    if (request->need == PODSIM_NEED_SLICE) {
        texts->slice = show_shape(&request->shape);
        line->slice = texts->slice.text;
    }
    line->size = job->chips;
    line->user = scenario->users.items[job->job_template->user];
    line->team = team_name(scenario, job->job_template);
    line->priority = job->job_template->priority;
}

void log_line_of(const struct scenario *scenario, const struct log_record *record,
                 struct log_texts *texts, struct log_line *out)
{
    *out = (struct log_line){record->kind, record->time_s, .chips = record->chips,
                             .lost_s = record->lost_s, .reason = record->reason};
    if (record->job)
        describe_job(scenario, record->job, texts, out);
    else
        out->fault = *record->fault;
}

static void write_job(const struct log_line *line, struct line_buffer *out)
{
    write_text("job", line->job, out);
    write_number("row", line->row, out);
    if (line->size > 0)
        write_number("size", line->size, out);
    write_text("slice", line->slice, out);
    write_text("user", line->user, out);
    write_text("team", line->team, out);
    if (line->priority != 0)
        write_number("priority", line->priority, out);
    write_text("chips", line->chips, out);
    if (line->lost_s > 0)
        write_number("lost_s", line->lost_s, out);
    write_text("reason", line->reason, out);
}

static void write_fault(const struct log_line *line, struct line_buffer *out)
{
    const struct fault *fault = &line->fault.fault;
    const struct fault_type *type = &fault_types[fault->kind];
    write_number("event", line->fault.event, out);
    write_text("name", line->fault.name, out);
    write_text("target", show_target(&fault->target).text, out);
    if (!fault->is_lasting)
        write_number("occurrence", (double)fault->number, out);
    if (line->kind == LOG_UNDO)
        write_text("undoes", type->name, out);
    else if (type->value == VALUE_STATUS)
        write_text(type->log_key, status_names[(int)fault->value], out);
    else if (type->value == VALUE_QUANTITY)
        write_number(type->log_key, fault->value, out);
}

void write_log_line(const struct log_line *line, FILE *stream)
{
    struct line_buffer out;
    line_open(&out, stream);
    line_put(&out, "{\"time_s\":");
    line_put_exact(&out, line->time_s);
    write_text("what", log_line_name(line), &out);
    if (line->job)
        write_job(line, &out);
    else
        write_fault(line, &out);
    line_put(&out, "}\n");
    line_flush(&out);
}
