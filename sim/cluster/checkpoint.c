/* How often a job should save. */
#include "sim/cluster/fleet.h"

#include <math.h>

/* Between two strikes on one unit. */
static double mean_gap_s(const struct fault_spec *event)
{
    const struct fault_replay *replay = event->replay;
    if (!replay)
        return event->repeats ? random_time_mean(&event->gap) : INFINITY;
    double span_s = trace_span_s(replay->trace);
    return span_s > 0 ? span_s * (double)replay->unit_count / (double)replay->trace->used
                      : INFINITY;
}

/* How often an event breaks a job of so many chips, placed anywhere and filling whole units. */
static double breaks_per_s(const struct pods *pods, const struct fault_spec *event,
                           const struct pod_kind *kind, int chips)
{
    const struct target *target = &event->target;
    if (event->kind != FAULT_FAIL || !is_made_of_chips(target->unit))
        return 0;
    double units = ceil((double)chips * kind->each[target->unit] / kind->each[UNIT_CHIP]);
    double all = pods->total[target->unit];
    double hits =
        event->each ? units * target->count / all : fmin(1, (units + target->count - 1) / all);
    return hits / mean_gap_s(event);
}

/* Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps", 2006. */
static double dalys_interval(double save_s, double mtbf_s)
{
    if (save_s >= 2 * mtbf_s)
        return mtbf_s;
    double x = save_s / (2 * mtbf_s);
    return sqrt(2 * save_s * mtbf_s) * (1 + sqrt(x) / 3 + x / 9) - save_s;
}

double checkpoint_interval(const struct scenario *scenario, const struct checkpointing *checkpoint,
                           const struct pod_kind *kind, int chips)
{
    if (!checkpoint->automatic)
        return checkpoint->every_s;
    double rate = 0;
    for (size_t i = 0; i < scenario->events.count; i++)
        rate += breaks_per_s(&scenario->pods, &scenario->events.items[i], kind, chips);
    return rate > 0 ? dalys_interval(checkpoint->save_s, 1 / rate) : INFINITY;
}
