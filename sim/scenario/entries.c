#include "sim/scenario/entries.h"

#include "sim/scenario/warnings.h"
#include "support/path.h"

#include <stdlib.h>

char *path_beside(struct field place, const char *name)
{
    const char *scenario = field_file(&place);
    int folder_bytes = *name == '/' ? 0 : (int)(path_file_name(scenario) - scenario);
    return format_text("%.*s%s", folder_bytes, scenario, name);
}

/* Only a run shows what became of a log's rows, and a study must not lose any in silence. */
static void warn_of_lost_rows(struct scenario *scenario, struct field path,
                              const struct trace *trace)
{
    size_t lost = trace_lost(trace);
    if (lost > 0)
        scenario_warn(scenario, path,
                      "%s of its %s rows cannot be read, which %s; podsim trace shows why",
                      show_count((double)lost).text,
                      show_count((double)(trace->used + trace_skipped(trace))).text,
                      trace->subject == SUBJECT_FAULTS ? "leaves out faults" : "lightens the load");
}

struct trace *load_trace(struct scenario *scenario, struct field path,
                         const struct trace_options *options)
{
    const char *name = NULL;
    if (!field_text(path, &name))
        return NULL;
    char *joined = path_beside(path, name);
    struct trace *trace = trace_load(joined, options, path.err);
    APPEND(scenario->named_files, joined);
    if (trace)
        warn_of_lost_rows(scenario, path, trace);
    else
        field_blame(path);
    return trace;
}

uint64_t distinct_key(struct table *taken, uint64_t key)
{
    void **place = table_place(taken, &key, sizeof key);
    if (!*place)
        *place = allocate(1, sizeof(uint64_t));
    uint64_t *count = *place;
    return key + (*count)++;
}
