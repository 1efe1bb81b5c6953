/* Trace Event JSON, which Perfetto opens. */
#ifndef ANALYSIS_REPORT_PERFETTO_TRACKS_H
#define ANALYSIS_REPORT_PERFETTO_TRACKS_H

#include "support/memory.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* A row in the viewer, within a group of rows. Both count from 1. */
struct track {
    int group;
    int row;
};

/* Names the first group. */
void perfetto_begin(const char *group, FILE *stream);

/* Whether the file begins as perfetto_begin would begin it. */
bool perfetto_is_ours(const char *path);

void perfetto_name_group(int group, const char *name, FILE *stream);
void perfetto_name_row(struct track track, const char *name, long order, FILE *stream);

/* A slice must come before those that lie within it. `args` is the inside of a JSON object. */
struct slice_event {
    struct track track;
    const char *category;
    const char *name;
    double from_us, to_us;
    const char *args; /* or NULL */
};

void perfetto_slice(const struct slice_event *slice, FILE *stream);
void perfetto_instant(const struct slice_event *slice, FILE *stream);
void perfetto_counter(int group, const char *name, double time_us, int value, FILE *stream);

/* Takes over `about`, an object that says what the trace is of. */
void perfetto_end(json_t *about, const char *time_unit, FILE *stream);

/* `"key":"text"`, which the caller frees. */
char *perfetto_text_arg(const char *key, const char *text);

/* Assigns slices that come in order of their starts to as few rows as keep them apart. Start from
 * all zeroes, and free `items`. */
struct lanes {
    struct lane {
        double free_us;
        int row;
    } * items; /* a heap */
    size_t count;
    size_t capacity;
};

/* The row of a lane that is free, or else `new_row`, which becomes a lane. */
int lanes_take(struct lanes *lanes, double from_us, double to_us, int new_row);

#endif
