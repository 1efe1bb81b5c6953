/* Makes a job or a fault of one row. */
#include "sim/trace/log_table.h"

#include "support/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool note_row(const struct log_table *table, enum finding finding)
{
    return note(table->reading, finding, table->sheet.line);
}

/* What a row says of when something ran. Any of it may be NaN. */
struct period {
    double start_s;
    double end_s;
    double duration_s;
};

static bool read_period(struct log_table *table, struct period *out)
{
    if (!cell_moment(table, ROLE_START, &out->start_s) ||
        !cell_moment(table, ROLE_END, &out->end_s))
        return note_row(table, SKIP_UNREADABLE_TIME);
    return cell_duration(table, ROLE_DURATION, &out->duration_s) ||
           note_row(table, SKIP_UNREADABLE_DURATION);
}

/* By more than rounding would explain. A wrong unit shows up this way. */
static bool disagrees(const struct period *period)
{
    double between_s = period->end_s - period->start_s;
    return fabs(period->duration_s - between_s) > 60 + 0.01 * between_s;
}

/* Slurm's steps have ids such as 17.batch, and SWF gives parts of a job the statuses 2 to 4. */
static bool is_step(const struct log_table *table)
{
    enum { SWF_STATUS = 10 };
    if (has_format(table, TRACE_SACCT))
        return strchr(sheet_cell(&table->sheet, table->extra_column), '.');
    const char *status = sheet_cell(&table->sheet, SWF_STATUS);
    return has_format(table, TRACE_SWF) && *status >= '2' && *status <= '4' && !status[1];
}

static bool read_job_times(struct log_table *table, const struct period *period,
                           struct job_entry *job)
{
    job->submit_s = period->start_s;
    job->duration_s = period->duration_s;
    if (has_column(table, ROLE_SUBMIT) && !cell_moment(table, ROLE_SUBMIT, &job->submit_s))
        return note_row(table, SKIP_UNREADABLE_TIME);
    bool shows_wait =
        has_column(table, ROLE_SUBMIT) && table->columns[ROLE_SUBMIT] != table->columns[ROLE_START];
    if (!cell_duration(table, ROLE_WAIT, &job->wait_s) || !has_column(table, ROLE_WAIT))
        job->wait_s = shows_wait ? period->start_s - job->submit_s : NAN;
    if (isnan(job->duration_s)) {
        job->duration_s = period->end_s - period->start_s;
        if (job->duration_s < 0 || period->start_s < job->submit_s)
            return note_row(table, SKIP_BACKWARDS);
    }
    /* Before its size is looked at: a job that never ran may have only a range for one. */
    return job->duration_s > 0 || note_row(table, SKIP_NO_DURATION);
}

/* A slice's chips are known without a count; with one, the job may have several such slices. */
static bool read_size(struct log_table *table, struct job_class *class)
{
    double slice_chips;
    double slices;
    class->in_nodes = has_column(table, ROLE_NODES);
    if (!cell_number(table, class->in_nodes ? ROLE_NODES : ROLE_CHIPS, &class->size) ||
        !cell_slice_chips(table, &slice_chips) || !cell_number(table, ROLE_SLICES, &slices))
        return note_row(table, SKIP_UNREADABLE_SIZE);
    if (isnan(class->size) && has_format(table, TRACE_SWF))
        sheet_number(&table->sheet, table->extra_column, &class->size);
    if (slice_chips > 0) {
        bool is_multiple = !class->in_nodes && fmod(class->size, slice_chips) == 0;
        class->size = is_multiple ? class->size : slice_chips * fmax(slices, 1);
        class->in_nodes = false;
    }
    class->size = fmax(class->size, 0);
    class->slices = slice_chips > 0 ? (int)fmin(class->size / slice_chips, MAX_JOB_CHIPS) : 0;
    return true;
}

static bool read_priority(const struct log_table *table, struct job_class *class)
{
    double priority;
    bool read = cell_number(table, ROLE_PRIORITY, &priority);
    class->has_priority = read && priority == floor(priority) && fabs(priority) <= MAX_PRIORITY;
    class->priority = class->has_priority ? (int)priority : 0;
    return class->has_priority || (read && isnan(priority));
}

void read_job_row(struct log_table *table)
{
    struct job_entry job = {.id = cell_text(table, ROLE_NAME), .class.line = table->sheet.line};
    struct period period;
    if (is_step(table)) {
        note_row(table, SKIP_JOB_STEP);
        return;
    }
    if (!read_period(table, &period) || !read_job_times(table, &period, &job) ||
        !read_size(table, &job.class))
        return;
    bool has_estimate = cell_duration(table, ROLE_ESTIMATE, &job.estimate_s);
    bool has_priority = read_priority(table, &job.class);
    for (enum role role = 0; role < TEXT_ROLES; role++) {
        const char *text = cell_text(table, role);
        job.class.texts[role] = *text ? text : NULL;
    }
    /* The job key needs a unit, which the column may leave out. */
    char startup[32];
    double startup_s;
    if (job.class.texts[ROLE_STARTUP] && cell_duration(table, ROLE_STARTUP, &startup_s)) {
        snprintf(startup, sizeof startup, "%.15gs", startup_s);
        job.class.texts[ROLE_STARTUP] = startup_s >= 0 ? startup : NULL;
    }
    if (!collect_job(table->reading, &job))
        return;

    if (disagrees(&period))
        note_row(table, REMARK_DURATION_DIFFERS);
    if (!has_estimate)
        note_row(table, REMARK_UNREADABLE_ESTIMATE);
    if (!has_priority)
        note_row(table, REMARK_UNREADABLE_PRIORITY);
    if (has_format(table, TRACE_SACCT) && table->extra_column == NO_COLUMN)
        note_row(table, REMARK_MAY_BE_STEP);
}

void read_fault_row(struct log_table *table)
{
    struct period period;
    if (!read_period(table, &period))
        return;
    double end_s = isnan(period.end_s) ? period.start_s + period.duration_s : period.end_s;
    if (table->reading->options->ignores_ends)
        end_s = period.start_s;

    /* Each of LANL's systems numbers its own nodes. */
    const char *node = cell_text(table, ROLE_NODE);
    char name[MAX_NAME_BYTES];
    if (*node && has_format(table, TRACE_LANL)) {
        snprintf(name, sizeof name, "%s/%s", sheet_cell(&table->sheet, table->extra_column), node);
        node = name;
    }
    if (collect_fault(table->reading, node, period.start_s, end_s, table->sheet.line) &&
        disagrees(&period))
        note_row(table, REMARK_DURATION_DIFFERS);
}
