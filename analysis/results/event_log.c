/* A run can have tens of millions of lines, so they are written without building documents. */
#include "analysis/results/event_log.h"

#include "support/document.h"

#include <string.h>

static void write_key(const char *key, FILE *stream)
{
    fputs(",\"", stream);
    fputs(key, stream);
    fputs("\":", stream);
}

/* Leaves out a text that is NULL or empty. */
static void write_text(const char *key, const char *text, FILE *stream)
{
    if (!text || !*text)
        return;
    write_key(key, stream);
    document_write_text(text, stream);
}

static void write_number(const char *key, double value, FILE *stream)
{
    write_key(key, stream);
    fputs(show_exact(value).text, stream);
}

const char *log_value_key(enum fault_kind kind)
{
    static const char *const keys[FAULT_REPAIR + 1] = {
        [FAULT_HEALTH] = "value",        [FAULT_DEGRADE] = "value", [FAULT_LOAD] = "value",
        [FAULT_TRAFFIC] = "bytes_per_s", [FAULT_POWER] = "power_w", [FAULT_STATUS] = "status"};
    return keys[kind];
}

const char *log_lasting_reason(const struct log_line *line, int nth)
{
    if (nth < TOLD_CHANGES)
        return line->reason ? line->reason : "";
    return nth == TOLD_CHANGES ? "various: the reason changed too often to follow" : NULL;
}

static void describe_job(const struct scenario *scenario, const struct job_record *job,
                         struct log_texts *texts, struct log_line *line)
{
    texts->job = job_name(job);
    line->job = texts->job.text;
    line->row = job->row;
    if (strcmp(line->what, "submit") != 0)
        return;
    const struct podsim_request *request = job->job_template->request;
    if (request->need == PODSIM_NEED_SLICE) {
        texts->slice = show_shape(&request->shape);
        line->slice = texts->slice.text;
    }
    line->size = job->chips;
    line->user = scenario->users.items[job->job_template->user];
    line->priority = job->job_template->priority;
}

struct log_line log_line_of(const struct scenario *scenario, const struct log_record *record,
                            struct log_texts *texts)
{
    struct log_line line = {record->time_s, record->what, .chips = record->chips,
                            .lost_s = record->lost_s, .reason = record->reason};
    const struct fault_spec *event = record->event;
    if (record->job)
        describe_job(scenario, record->job, texts, &line);
    if (event) {
        line.event = (int)(event - scenario->events.items);
        line.name = event->name;
        line.target = record->target;
        line.occurrence = record->occurrence;
        line.kind = event->kind;
        line.undoes = strcmp(record->what, "undo") == 0;
        line.value = log_value_key(event->kind) && !line.undoes ? event->value : 0;
    }
    return line;
}

static void write_job(const struct log_line *line, FILE *stream)
{
    write_text("job", line->job, stream);
    write_number("row", line->row, stream);
    if (line->size > 0)
        write_number("size", line->size, stream);
    write_text("slice", line->slice, stream);
    write_text("user", line->user, stream);
    if (line->priority != 0)
        write_number("priority", line->priority, stream);
    write_text("chips", line->chips, stream);
    if (line->lost_s > 0)
        write_number("lost_s", line->lost_s, stream);
    write_text("reason", line->reason, stream);
}

static void write_event(const struct log_line *line, FILE *stream)
{
    write_number("event", line->event, stream);
    write_text("name", line->name, stream);
    write_text("target", show_target(&line->target).text, stream);
    if (line->occurrence > 0)
        write_number("occurrence", (double)line->occurrence, stream);
    const char *key = log_value_key(line->kind);
    if (line->undoes)
        write_text("undoes", fault_kind_names[line->kind], stream);
    else if (line->kind == FAULT_STATUS)
        write_text(key, status_names[(int)line->value], stream);
    else if (key)
        write_number(key, line->value, stream);
}

void write_log_line(const struct log_line *line, FILE *stream)
{
    fputs("{\"time_s\":", stream);
    fputs(show_exact(line->time_s).text, stream);
    write_text("what", line->what, stream);
    if (line->job)
        write_job(line, stream);
    else
        write_event(line, stream);
    fputs("}\n", stream);
}
