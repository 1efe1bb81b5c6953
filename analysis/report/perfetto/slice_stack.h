/* Slices that lie within one another on a job's row. Opening one closes all at its depth and below,
 * so they cannot fail to nest. Each tier of depths has a limit for the whole run. */
#ifndef ANALYSIS_REPORT_PERFETTO_SLICE_STACK_H
#define ANALYSIS_REPORT_PERFETTO_SLICE_STACK_H

#include "analysis/report/perfetto/tracks.h"

enum depth { DEPTH_JOB, DEPTH_STATE, DEPTH_ACTIVITY, DEPTH_STEP, DEPTH_PHASE, DEPTHS };
enum tier { TIER_JOBS, TIER_ACTIVITIES, TIER_STEPS, TIERS };

struct buffered_slice {
    struct slice_event event; /* it owns the name and the args */
    enum depth depth;
};

/* All rows' slices, held until their ends are known. Start from all zeroes. */
struct slice_buffer {
    LIST(struct buffered_slice) slices; /* in the order of opening */
    size_t used[TIERS];
    size_t left_out;
};

/* The open slices of one row. Set `track`, and zero the rest. */
struct slice_stack {
    struct track track;
    double now_us; /* never goes back, as the engine's clock may by a rounding */
    int height;
    size_t open[DEPTHS];
};

/* In microseconds. Times are rounded so that a viewer's sums of them are exact. */
double trace_time_us(double time_s);

/* Takes over `name` and `args`. False if the slice is left out, as it is when its parent was. */
bool slice_stack_push(struct slice_buffer *buffer, struct slice_stack *stack, enum depth depth,
                      double time_s, char *name, char *args);

void slice_stack_pop(struct slice_buffer *buffer, struct slice_stack *stack, enum depth depth,
                     double time_s);

/* Of the slice that is open at that depth. */
void slice_stack_rename(struct slice_buffer *buffer, const struct slice_stack *stack,
                        enum depth depth, const char *name);

/* Leaves out those that took no time, jobs aside. */
void slice_buffer_write(const struct slice_buffer *buffer, FILE *stream);
void slice_buffer_release(struct slice_buffer *buffer);

#endif
