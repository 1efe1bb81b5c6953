/* Slices that lie within one another on a job's row. Opening one closes all at its depth and below,
 * so they cannot fail to nest. Each tier of depths has a limit for the whole run. */
#ifndef ANALYSIS_REPORT_PERFETTO_NEST_H
#define ANALYSIS_REPORT_PERFETTO_NEST_H

#include "analysis/report/perfetto/tracks.h"

enum depth { DEPTH_JOB, DEPTH_STATE, DEPTH_ACTIVITY, DEPTH_STEP, DEPTH_PHASE, DEPTHS };
enum tier { TIER_JOBS, TIER_ACTIVITIES, TIER_STEPS, TIERS };

struct nested {
    struct slice_event event; /* it owns the name and the args */
    enum depth depth;
};

/* Start from all zeroes. */
struct nests {
    LIST(struct nested) slices; /* in the order of opening */
    size_t used[TIERS];
    size_t left_out;
};

/* One row. Set `track`, and zero the rest. */
struct nest {
    struct track track;
    double now_us; /* never goes back, as the engine's clock may by a rounding */
    int height;
    size_t open[DEPTHS];
};

/* In microseconds. Times are rounded so that a viewer's sums of them are exact. */
double nest_time(double time_s);

/* Takes over `name` and `args`. False if the slice is left out, as it is when its parent was. */
bool nest_open(struct nests *nests, struct nest *nest, enum depth depth, double time_s, char *name,
               char *args);

void nest_close(struct nests *nests, struct nest *nest, enum depth depth, double time_s);

/* Of the slice that is open at that depth. */
void nest_rename(struct nests *nests, const struct nest *nest, enum depth depth, const char *name);

/* Leaves out those that took no time, jobs aside. */
void nests_write(const struct nests *nests, FILE *stream);
void nests_release(struct nests *nests);

#endif
