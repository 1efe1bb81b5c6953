#include "analysis/study/queue_gap.h"

#include "support/document.h"

#include <math.h>
#include <stdlib.h>

struct gap {
    long long jobs; /* at its widest; negative if the second queue is the shorter; 0 for no gap */
    double widest_s;
    double opened_s;
    double closed_s; /* NaN while it is open */
};

struct gaps {
    struct gap first, widest;
    struct gap latest[2]; /* in which the second queue is the shorter, and the longer */
};

static void rank_gap(struct gaps *gaps, struct gap gap)
{
    if (gap.jobs == 0)
        return;
    if (gaps->first.jobs == 0 || gap.opened_s < gaps->first.opened_s)
        gaps->first = gap;
    long long wider = llabs(gap.jobs) - llabs(gaps->widest.jobs);
    if (wider > 0 || (wider == 0 && gap.widest_s < gaps->widest.widest_s))
        gaps->widest = gap;
}

static void note_difference(struct gaps *gaps, double now_s, long long jobs)
{
    for (int side = 0; side < 2; side++) {
        struct gap *gap = &gaps->latest[side];
        if (side ? jobs <= 0 : jobs >= 0) {
            gap->closed_s = fmin(gap->closed_s, now_s);
            continue;
        }
        if (gap->jobs == 0 || now_s - gap->closed_s >= gap->closed_s - gap->opened_s) {
            rank_gap(gaps, *gap);
            *gap = (struct gap){.opened_s = now_s};
        }
        gap->closed_s = NAN;
        if (llabs(jobs) > llabs(gap->jobs)) {
            gap->jobs = jobs;
            gap->widest_s = now_s;
        }
    }
}

static double next_change_s(const struct decision_log *log, size_t current)
{
    return current + 1 < log->queue.count ? log->queue.items[current + 1].time_s : INFINITY;
}

static json_t *gap_document(struct gap gap)
{
    return checked(json_pack("{s:I, s:o, s:o, s:o}", "jobs", (json_int_t)gap.jobs, "opened_s",
                             json_finite(gap.opened_s), "time_s", json_finite(gap.widest_s),
                             "closed_s", json_finite(gap.closed_s)));
}

void put_queue_gaps(const struct decision_log logs[2], json_t *object)
{
    const struct gap none = {0, NAN, NAN, NAN};
    struct gaps gaps = {none, none, {none, none}};
    size_t at[2] = {0};
    for (double now_s = 0; isfinite(now_s);) {
        note_difference(&gaps, now_s,
                        logs[1].queue.items[at[1]].jobs - logs[0].queue.items[at[0]].jobs);
        now_s = fmin(next_change_s(&logs[0], at[0]), next_change_s(&logs[1], at[1]));
        for (int side = 0; side < 2; side++)
            at[side] += next_change_s(&logs[side], at[side]) == now_s;
    }
    for (int side = 0; side < 2; side++)
        rank_gap(&gaps, gaps.latest[side]);
    put(object, "queue_gap", gap_document(gaps.widest));
    put(object, "first_queue_gap", gap_document(gaps.first));
}
