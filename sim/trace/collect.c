/* Takes in the rows that the readers find, or counts them under a reason. */
#include "sim/trace/reading.h"

#include "support/limits.h"

#include <math.h>
#include <string.h>

const struct finding_words finding_words[FINDINGS] = {
    [SKIP_CELL_COUNT] = {"wrong_cell_count", "more or fewer cells than the header"},
    [SKIP_REPEATED_HEADER] = {"repeated_header", "the header again"},
    [SKIP_JOB_STEP] = {"job_step", "a step or part of a job, not a job"},
    [SKIP_NO_TIME] = {"no_time", "no time of submission or start"},
    [SKIP_UNREADABLE_TIME] = {"unreadable_time", "a time that is neither a date nor a number"},
    [SKIP_NO_DURATION] = {"no_duration", "never ran, or ran for no time"},
    [SKIP_UNREADABLE_DURATION] = {"unreadable_duration",
                                  "a duration not written like 90, 1h30min or 01:30:00"},
    [SKIP_BACKWARDS] = {"backwards", "ends before it starts, or starts before its submission"},
    [SKIP_NO_SIZE] = {"no_size", "no chips or nodes"},
    [SKIP_UNREADABLE_SIZE] = {"unreadable_size", "a size that is no number or slice"},
    [SKIP_NO_DELAY] = {"no_delay_profile", "its profile is missing, or is not a delay"},
    [SKIP_NO_NODE] = {"no_node", "names no node"},
    [SKIP_UNREADABLE_NODES] = {"unreadable_nodes",
                               "a list of nodes not like cn[01-04],cn07, or too long"},
    [SKIP_NO_FAULT_START] = {"no_fault_start", "ends a fault that never started"},
    [SKIP_UNKNOWN_EVENT] = {"unknown_event", "neither fault_start nor fault_end"},
    [REMARK_DURATION_DIFFERS] = {"duration_differs", "the duration is not the end minus the start"},
    [REMARK_UNREADABLE_ESTIMATE] = {"unreadable_estimate", "the time limit is left out"},
    [REMARK_UNREADABLE_PRIORITY] = {"unreadable_priority", "the priority is no whole number"},
    [REMARK_PART_OF_A_CHIP] = {"part_of_a_chip", "counts as a whole chip, in every total"},
    [REMARK_MAY_BE_STEP] = {"may_be_step", "without JobID, a step looks like a job; use sacct -X"},
    [REMARK_NEVER_REPAIRED] = {"never_repaired",
                               "lasts until the log's last time, so 0 s if it starts then"},
};

bool note(struct reading *reading, enum finding finding, long line)
{
    struct tally *tally = &reading->trace->tallies[finding];
    if (tally->count < TALLY_LINES)
        tally->lines[tally->count] = line;
    tally->count++;
    return false;
}

const char *intern(struct trace *trace, const char *text)
{
    if (!text || !*text)
        return NULL;
    char name[MAX_NAME_BYTES + 1];
    copy_printable(name, sizeof name, text);
    return g_string_chunk_insert_const(trace->texts, name);
}

static int keep_class(struct reading *reading, struct job_class class)
{
    struct trace *trace = reading->trace;
    for (int role = 0; role < TEXT_ROLES; role++)
        class.texts[role] = intern(trace, class.texts[role]);
    struct class_key key = class_key(&class);
    int index = table_number(&reading->classes, &key, sizeof key, trace->classes.count);
    if ((size_t)index == trace->classes.count)
        APPEND(trace->classes, class);
    return index;
}

/* Offset 0 holds the empty id. */
static uint32_t keep_id(struct trace *trace, const char *id)
{
    enum { ID_BYTES = 100 };
    if (trace->ids.count == 0)
        APPEND(trace->ids, '\0');
    if (!*id)
        return 0;
    size_t offset = trace->ids.count;
    trace->ids.items = reserve(trace->ids.items, &trace->ids.capacity, offset + ID_BYTES, 1);
    copy_printable(trace->ids.items + offset, ID_BYTES, id);
    trace->ids.count += strlen(trace->ids.items + offset) + 1;
    return (uint32_t)offset;
}

static bool has_room(struct reading *reading, long line)
{
    return reading->trace->used++ < MAX_JOBS ||
           text_fail(reading->file, line, "the log has more usable rows than the limit of %s",
                     show_count(MAX_JOBS).text);
}

bool collect_job(struct reading *reading, const struct job_entry *entry)
{
    struct job_class class = entry->class;
    if (!isfinite(entry->submit_s))
        return note(reading, SKIP_NO_TIME, class.line);
    if (!(entry->duration_s > 0))
        return note(reading, SKIP_NO_DURATION, class.line);
    if (entry->duration_s > HORIZON_S)
        return note(reading, SKIP_UNREADABLE_DURATION, class.line);
    if (!(class.size > 0) && !class.texts[ROLE_MEMORY])
        return note(reading, SKIP_NO_SIZE, class.line);
    if (class.size > MAX_JOB_CHIPS)
        return note(reading, SKIP_UNREADABLE_SIZE, class.line);
    if (!has_room(reading, class.line))
        return false;

    if (!class.in_nodes && class.size != floor(class.size))
        note(reading, REMARK_PART_OF_A_CHIP, class.line);
    class.size *= reading->options->scale_size;
    if (reading->options->scale_size != 1)
        class.texts[ROLE_SLICE] = NULL;
    const struct trace_job job = {
        .submit_s = entry->submit_s,
        .duration_s = entry->duration_s,
        .estimate_s = entry->estimate_s > 0 ? fmin(entry->estimate_s, HORIZON_S) : NAN,
        .wait_s = entry->wait_s >= 0 && entry->wait_s <= HORIZON_S ? entry->wait_s : NAN,
        .id = keep_id(reading->trace, entry->id),
        .class = keep_class(reading, class),
    };
    APPEND(reading->trace->jobs, job);
    return true;
}

/* Each node counts as a row, since the rate of faults is taken from the rows used. */
static bool keep_faults(struct reading *reading, double start_s, double end_s, long line)
{
    struct trace *trace = reading->trace;
    for (size_t i = 0; i < reading->row_nodes->len; i++) {
        if (!has_room(reading, line))
            return false;
        const char *name = intern(trace, reading->row_nodes->pdata[i]);
        int index = table_number(&reading->nodes, name, strlen(name), trace->nodes.count);
        if ((size_t)index == trace->nodes.count)
            APPEND(trace->nodes, name);
        APPEND(trace->faults, (struct trace_fault){start_s, end_s - start_s, index});
    }
    if (isnan(end_s))
        note(reading, REMARK_NEVER_REPAIRED, line);
    return true;
}

bool collect_fault(struct reading *reading, const char *node, double start_s, double end_s,
                   long line)
{
    if (!*node)
        return note(reading, SKIP_NO_NODE, line);
    if (!isfinite(start_s))
        return note(reading, SKIP_NO_TIME, line);
    if (end_s < start_s)
        return note(reading, SKIP_BACKWARDS, line);
    if (end_s - start_s > HORIZON_S)
        return note(reading, SKIP_UNREADABLE_DURATION, line);

    g_ptr_array_set_size(reading->row_nodes, 0);
    if (!node_list_expand(reading->row_nodes, node))
        return note(reading, SKIP_UNREADABLE_NODES, line);
    return keep_faults(reading, start_s, end_s, line);
}
