/* Puts a log's rows in an order that does not depend on how the file was sorted. */
#include "sim/trace/reading.h"

#include "sim/scenario/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_names(const char *a, const char *b)
{
    return strverscmp(a ? a : "", b ? b : "");
}

static int compare_classes(const struct job_class *a, const struct job_class *b)
{
    int order = compare_numbers(a->size, b->size);
    order = order ? order : compare_numbers(a->priority, b->priority);
    for (int role = 0; !order && role < TEXT_ROLES; role++)
        order = compare_names(a->texts[role], b->texts[role]);
    return order;
}

static int compare_jobs(const void *first, const void *second, void *context)
{
    const struct trace *trace = context;
    const struct trace_job *a = first;
    const struct trace_job *b = second;
    int order = compare_numbers(a->submit_s, b->submit_s);
    order = order ? order : compare_names(trace_job_id(trace, a), trace_job_id(trace, b));
    order = order ? order : compare_numbers(a->duration_s, b->duration_s);
    order = order ? order : compare_numbers(fmax(a->estimate_s, 0), fmax(b->estimate_s, 0));
    return order
               ? order
               : compare_classes(&trace->classes.items[a->class], &trace->classes.items[b->class]);
}

/* A file that is in order keeps the order of its ties, which is likely the true one. */
static void sort_jobs(struct trace *trace)
{
    struct trace_job *jobs = trace->jobs.items;
    size_t sorted = 1;
    while (sorted < trace->jobs.count && jobs[sorted - 1].submit_s <= jobs[sorted].submit_s)
        sorted++;
    if (sorted < trace->jobs.count)
        qsort_r(jobs, trace->jobs.count, sizeof *jobs, compare_jobs, trace);
}

/* A table with an allocation for each id would take longer than reading the file. */
static void number_repeats(struct trace *trace)
{
    size_t slots = 2 * trace->jobs.count;
    struct trace_job **latest = allocate(slots, sizeof(struct trace_job *));
    for (size_t i = 0; i < trace->jobs.count; i++) {
        struct trace_job *job = &trace->jobs.items[i];
        const char *id = trace_job_id(trace, job);
        size_t slot = hash_bytes(0, id, strlen(id)) % slots;
        while (latest[slot] && strcmp(trace_job_id(trace, latest[slot]), id) != 0)
            slot = (slot + 1) % slots;
        job->repeat = latest[slot] ? latest[slot]->repeat + 1 : 0;
        latest[slot] = job;
    }
    free(latest);
}

/* The role that times the log's rows. */
static enum role leading_role(const struct trace *trace)
{
    return trace->headings[ROLE_SUBMIT] ? ROLE_SUBMIT : ROLE_START;
}

/* Bare numbers were taken for seconds. A spreadsheet counts days from 1900, so its range here is
 * the years 1982 to 2064. */
static bool check_unitless(struct reading *reading, double first_s, double last_s)
{
    bool may_be_days = first_s > 30000 && last_s < 60000;
    if (!reading->has_unitless_times || (!may_be_days && first_s <= HORIZON_S))
        return true;
    const char *unit = may_be_days ? "d" : "ms";
    return text_fail(reading->file, 0,
                     "times such as %s may be %s, not seconds; set time_unit to s or %s, for all "
                     "columns or as in {\"%s\": \"%s\"} for each",
                     show_exact(first_s).text,
                     may_be_days ? "a spreadsheet's days" : "milliseconds or less", unit,
                     role_names[leading_role(reading->trace)], unit);
}

/* Beside Unix seconds, here of the years 2001 to 2039, one unit was likely meant for durations. */
static bool check_one_unit(struct reading *reading, double first_s, double last_s)
{
    double unit_s = reading->options->unit_s[ROLE_START];
    if (!reading->has_times_in_the_one_unit || unit_s == 1 || first_s / unit_s < 1e9 ||
        last_s / unit_s > 2.2e9)
        return true;
    return text_fail(reading->file, 0,
                     "times such as %.0f may be Unix seconds; if time_unit is for the durations "
                     "alone, set time_unit.duration instead, and otherwise time_unit.%s as well",
                     first_s / unit_s, role_names[leading_role(reading->trace)]);
}

static bool check_times(struct reading *reading, double first_s, double last_s)
{
    reading->trace->is_dated = first_s > EARLIEST_DATE_S || first_s < 0;
    return check_unitless(reading, first_s, last_s) && check_one_unit(reading, first_s, last_s) &&
           (fabs(first_s) + (last_s - first_s) <= HORIZON_S ||
            text_fail(reading->file, 0, "its times pass the limit of 1000 years; check time_unit"));
}

void arrange_jobs(struct reading *reading)
{
    struct trace *trace = reading->trace;
    sort_jobs(trace);
    trace->origin_s = trace->jobs.items[0].submit_s;
    if (!check_times(reading, trace->origin_s, trace->jobs.items[trace->jobs.count - 1].submit_s))
        return;
    for (size_t i = 0; i < trace->jobs.count; i++)
        trace->jobs.items[i].submit_s -= trace->origin_s;
    scale_load(reading);
    number_repeats(trace);
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_names(*(const char *const *)a, *(const char *const *)b);
}

static void sort_nodes(struct trace *trace)
{
    const char **nodes = trace->nodes.items;
    const char **as_found = duplicate(nodes, trace->nodes.count, sizeof *nodes);
    qsort(nodes, trace->nodes.count, sizeof *nodes, compare_nodes);
    for (size_t i = 0; i < trace->faults.count; i++) {
        struct trace_fault *fault = &trace->faults.items[i];
        const char **place = bsearch(&as_found[fault->node], nodes, trace->nodes.count,
                                     sizeof *nodes, compare_nodes);
        fault->node = (int)(place - nodes);
    }
    free(as_found);
}

static int compare_faults(const void *first, const void *second)
{
    const struct trace_fault *a = first;
    const struct trace_fault *b = second;
    int order = compare_numbers(a->start_s, b->start_s);
    order = order ? order : compare_numbers(a->node, b->node);
    return order ? order : compare_numbers(a->lasts_s, b->lasts_s);
}

void arrange_faults(struct reading *reading)
{
    struct trace *trace = reading->trace;
    struct trace_fault *faults = trace->faults.items;
    double first_s = INFINITY;
    double last_s = -INFINITY;
    for (size_t i = 0; i < trace->faults.count; i++) {
        first_s = fmin(first_s, faults[i].start_s);
        last_s = fmax(last_s, faults[i].start_s + fmax(faults[i].lasts_s, 0));
    }
    if (!check_times(reading, first_s, last_s))
        return;
    trace->origin_s = trace->is_dated ? first_s : 0;
    for (size_t i = 0; i < trace->faults.count; i++) {
        if (isnan(faults[i].lasts_s))
            faults[i].lasts_s = last_s - faults[i].start_s;
        faults[i].start_s -= trace->origin_s;
    }
    sort_nodes(trace);
    qsort(faults, trace->faults.count, sizeof *faults, compare_faults);
}
