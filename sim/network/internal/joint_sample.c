#include "sim/network/internal/joint_sample.h"

#include "sim/network/internal/body_timing.h"
#include "sim/network/internal/sample_place.h"

#include <glib.h>
#include <stdlib.h>

enum { SPANS = 8 };

/* Both ends are shares of the step. */
static double share_in_spans(double start, double end, double share)
{
    double kept = 0;
    for (int i = 0; i < SPANS; i++) {
        double first = (i + (1 - share) * sample_place(i)) / SPANS;
        kept += fmax(0, fmin(end, first + share / SPANS) - fmax(start, first));
    }
    return end > start ? fmin(1, kept / (end - start)) : 1;
}

bool step_sample_take(const struct step_timing *timing, double share, struct step_sample *out,
                      struct podsim_error *err)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    g_autofree struct op_time *times = allocate(schedule->members.count, sizeof *times);
    g_autofree struct body_time *bodies = allocate(schedule->bodies.count, sizeof *bodies);
    if (!time_bodies(timing, &(struct op_times){schedule, times, bodies}, err))
        return false;
    struct op *ops = duplicate(schedule->graph.ops.items, schedule->graph.ops.count, sizeof *ops);
    for (int i = 0; i < schedule->bodies.items->count; i++)
        ops[body_members(schedule, schedule->bodies.items)[i]].repeat *= share_in_spans(
            times[i].start_s / bodies->time_s, times[i].end_s / bodies->time_s, share);
    *out = (struct step_sample){*timing->scheduled, *timing};
    out->scheduled.schedule.graph.ops.items = ops;
    out->timing.scheduled = &out->scheduled;
    return true;
}

void step_sample_release(struct step_sample *sample)
{
    free(sample->scheduled.schedule.graph.ops.items);
}
